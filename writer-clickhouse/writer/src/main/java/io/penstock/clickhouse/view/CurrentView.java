package io.penstock.clickhouse.view;

import io.penstock.clickhouse.config.BookkeepingColumn;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.LoadStrategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.payload.ViewStep;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.BagColumns;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.KeptDeletes;
import io.penstock.clickhouse.table.OriginalValues;
import io.penstock.clickhouse.table.TableClause;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The view of one table's live rows, with none of Penstock's own columns. It needs no server. */
public record CurrentView(ViewStep plan, TargetTable table) {

    /** What the settings ask for. A log of changes has no live rows, and so no view. */
    public static Optional<ViewStep> planFor(TableId table, TableSchema source, Settings settings) {
        Stream<String> fed = Stream.concat(
                source.columns().stream()
                        .flatMap(column -> ColumnMapping.targetNames(column.name(), settings).stream()),
                settings.find(TableOptions.COLUMN_MAP).orElse(Map.of()).keySet().stream());
        return isLogOfChanges(source, settings)
                ? Optional.empty()
                : planFor(table, fed.distinct().toList(), KeptDeletes.apply(source, settings), settings);
    }

    static Optional<ViewStep> planFor(TableId table, List<String> fed, boolean keepsDeletes, Settings settings) {
        return TableOptions.viewOf(table, TableOptions.CURRENT_VIEW, settings)
                .map(view -> new ViewStep(table, view, fed, keepsDeletes, TableOptions.onCluster(settings)));
    }

    private static boolean isLogOfChanges(TableSchema source, Settings settings) {
        return source.isChanging() && TableOptions.hasMode(settings, TableOptions.Mode.APPEND);
    }

    public String statement() {
        return "CREATE OR REPLACE VIEW " + plan.view().sql() + plan.onCluster() + " AS (" + select() + ") COMMENT "
                + SqlText.literal(comment());
    }

    /** It changes whenever the view must. A view keeps the types that its columns had when it was made, so those count too. */
    String comment() {
        return ViewMark.CURRENT.comment(
                plan.table(),
                SqlText.fingerprint(List.of(
                        select() + shown().map(column -> column.type().text()).toList())));
    }

    private String select() {
        TableDefinition definition = table.definition();
        EngineFamily family = definition.family();
        List<String> conditions = new ArrayList<>();
        Map<BookkeepingColumn, String> roles = definition.bookkeeping();
        Optional.ofNullable(roles.get(BookkeepingColumn.SIGN))
                .ifPresent(sign -> conditions.add(SqlText.identifier(sign) + " = 1"));
        Optional.ofNullable(roles.get(BookkeepingColumn.DELETED))
                .ifPresent(deleted -> conditions.add(SqlText.identifier(deleted) + " = 0"));
        deletedAt().ifPresent(column -> conditions.add(SqlText.identifier(column) + " IS NULL"));
        if (keepsPeriods()) {
            conditions.add(SqlText.identifier(LoadStrategy.IS_CURRENT));
        }
        // A row that has moved is cancelled in its old partition, and FINAL gets that right only within each.
        boolean byPartition = family == EngineFamily.COLLAPSING
                && !definition.clause(TableClause.PARTITION_BY).isEmpty();
        return "SELECT " + SqlText.identifiers(shown().map(TargetColumn::name).toList()) + " FROM "
                + plan.table().sql()
                + (family.keepsLatestRow() || family.addsRowsUp() ? " FINAL" : "")
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions))
                + (byPartition ? " SETTINGS do_not_merge_across_partitions_select_final = 1" : "");
    }

    private Optional<String> deletedAt() {
        return KeptDeletes.columnIn(table.definition()).filter(column -> plan.keepsDeletes() && !isFed(column));
    }

    private boolean keepsPeriods() {
        return table.definition().column(LoadStrategy.IS_CURRENT).isPresent() && !isFed(LoadStrategy.IS_CURRENT);
    }

    private Stream<TargetColumn> shown() {
        TableDefinition definition = table.definition();
        Set<String> own = new HashSet<>(definition.bookkeeping().values());
        BagColumns.in(definition).ifPresent(bag -> own.addAll(bag.names()));
        OriginalValues.columnIn(definition).ifPresent(own::add);
        deletedAt().ifPresent(own::add);
        own.addAll(keepsPeriods() ? LoadStrategy.HISTORY_COLUMNS : List.of());
        return definition.columns().stream()
                .filter(column -> column.isOrdinary() && (!own.contains(column.name()) || isFed(column.name())));
    }

    private boolean isFed(String column) {
        return plan.fed().stream().anyMatch(column::equalsIgnoreCase);
    }
}
