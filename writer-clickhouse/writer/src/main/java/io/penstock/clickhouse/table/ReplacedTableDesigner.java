package io.penstock.clickhouse.table;

import io.penstock.clickhouse.config.LoadStrategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Files that replace a table choose its columns again, if Penstock chose those that it has. */
public final class ReplacedTableDesigner {
    private ReplacedTableDesigner() {}

    /** Whether the table's columns bind no source. A materialized view or a change by hand makes them the user's. */
    public static boolean applies(TargetTable table, Settings settings) {
        return TableOptions.hasStrategy(settings, LoadStrategy.REPLACE)
                && settings.get(TableOptions.ON_SCHEMA_CHANGE) == TableOptions.OnSchemaChange.APPLY
                && settings.get(TableOptions.MATCH_COLUMNS) != TableOptions.MatchColumns.POSITION
                && table.canBeRedesigned()
                && table.views().isEmpty()
                && CreationMark.vouchesFor(table);
    }

    /**
     * The table that a load is to fill, unless it is like the present one. It keeps its engine and clauses, and the columns that those use.
     */
    public static Optional<TableDefinition> redesign(
            TargetTable table,
            TableSchema schema,
            SnapshotBoundary.Scope scope,
            Settings settings,
            ServerLookups server) {
        if (scope != SnapshotBoundary.Scope.ADDITION || schema.columns().isEmpty() || !applies(table, settings)) {
            return Optional.empty();
        }
        TableDefinition old = table.definition();
        Set<String> pinned = new HashSet<>(old.columnsIn(
                old.clauses().values().stream().flatMap(List::stream).toList()));
        pinned.addAll(old.bookkeeping().values());
        Set<String> byUser =
                settings.find(TableOptions.COLUMN_TYPES).orElse(Map.of()).keySet();
        Map<String, TargetColumn> columns = new LinkedHashMap<>();
        for (TargetColumn column : TableDesigner.define(schema, settings).columns()) {
            columns.put(
                    column.name(),
                    byUser.contains(column.name()) ? column.withType(server.spell(column.type())) : column);
        }
        old.columns().stream()
                .filter(column -> pinned.contains(column.name()))
                .forEach(column -> columns.put(column.name(), column));
        return Optional.of(List.copyOf(columns.values()))
                .filter(chosen -> !chosen.equals(old.columns()))
                .map(chosen -> DottedArrays.separated(old.withColumns(chosen), server.separatesDottedArrays()));
    }
}
