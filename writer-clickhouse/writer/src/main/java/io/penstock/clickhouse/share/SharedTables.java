package io.penstock.clickhouse.share;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.CreationMark;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Grows tables that other writers grow too. It changes no value, so it acts at once and not through a commit. */
public final class SharedTables {

    private final QueryRunner queries;
    private final ClickHouseCatalog tables;
    private final Map<TableName, Map<String, Object>> backfills = new HashMap<>();

    public SharedTables(QueryRunner queries, ClickHouseCatalog tables) {
        this.queries = queries;
        this.tables = tables;
    }

    /** Notes what a change says of new columns, for each table that its source is yet to meet. */
    public void expect(SchemaChange change) {
        backfills
                .computeIfAbsent(change.schema().name(), name -> new HashMap<>())
                .putAll(change.backfills());
    }

    /** The table to create in place of the one that a single writer would. */
    TableDefinition define(TableDefinition table, TableSchema schema, Settings settings) {
        return growth(schema, settings).withDefaults(table);
    }

    private SharedTableGrowth growth(TableSchema schema, Settings settings) {
        return new SharedTableGrowth(
                schema,
                backfills.getOrDefault(schema.name(), Map.of()),
                settings,
                TableOptions.codecs(queries.info().codecs(), settings));
    }

    /** The columns whose types were worked out from records: they or their table bear the mark. Any other is the user's choice, and stays. */
    Set<String> grownColumns(TableId id) {
        return Set.copyOf(queries.column("SELECT name FROM system.columns WHERE " + id.condition("table")
                + " AND (comment = " + SqlText.literal(CreationMark.SHARED) + " OR "
                + SqlText.literal(CreationMark.SHARED)
                + " IN (SELECT comment FROM system.tables WHERE " + id.condition("name") + "))"));
    }

    /**
     * The table once the schema fits it, as far as the settings allow.
     *
     * @param ignoredChanges as {@link ColumnMapping#of} takes them; new columns that are to be ignored are added
     */
    TargetTable fit(TableSchema schema, TargetTable table, Settings settings, Map<String, String> ignoredChanges) {
        if (table.sharding().isPresent()
                || settings.get(TableOptions.MATCH_COLUMNS) == TableOptions.MatchColumns.POSITION) {
            return table;
        }
        SharedTableGrowth growth = growth(schema, settings);
        Map<TargetColumn, String> missing = growth.missing(table.definition());
        if (settings.get(TableOptions.ON_SCHEMA_CHANGE) == TableOptions.OnSchemaChange.IGNORE) {
            missing.values().forEach(source -> ignoredChanges.put(source, ""));
            return table;
        }
        missing.keySet()
                .forEach(column -> alter(
                        table.id(),
                        "ADD COLUMN IF NOT EXISTS " + column.sql() + " COMMENT " + SqlText.literal(CreationMark.SHARED),
                        settings));
        TargetTable now = missing.isEmpty() ? table : reread(table.id());
        while (true) {
            List<SharedTableGrowth.Widening> widenings =
                    growth.widenings(now.definition(), ColumnMapping.of(schema, now, settings, ignoredChanges));
            Set<String> grown = widenings.isEmpty() ? Set.of() : grownColumns(now.id());
            Optional<SharedTableGrowth.Widening> next = widenings.stream()
                    .filter(each -> grown.contains(each.column().name()))
                    .filter(each -> tables.fits(table.id(), each.column(), each.type()))
                    .findFirst();
            if (next.isEmpty()) {
                return now;
            }
            now = widen(now.id(), next.get(), settings);
        }
    }

    TargetTable widen(TableId id, SharedTableGrowth.Widening widening, Settings settings) {
        try {
            alter(id, widening.sql(), settings);
        } catch (PenstockException e) {
            // Otherwise another writer came first, and the next round starts from what that one made.
            if (reread(id).definition().columns().contains(widening.column())) {
                throw e;
            }
        }
        return reread(id);
    }

    private void alter(TableId id, String action, Settings settings) {
        String statement = "ALTER TABLE " + id.sql() + TableOptions.onCluster(settings) + " " + action;
        if (settings.get(TableOptions.ON_SCHEMA_CHANGE) == TableOptions.OnSchemaChange.STOP) {
            throw PenstockException.external("The records no longer fit " + id + ", and on-schema-change = stop")
                    .remedy("Set it to apply or ignore, or run: " + statement);
        }
        tables.alter(id, action, TableOptions.onCluster(settings));
    }

    private TargetTable reread(TableId id) {
        return tables.describe(id)
                .orElseThrow(() -> PenstockException.external(id + " was dropped while it was being altered"));
    }
}
