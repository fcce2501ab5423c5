package io.penstock.clickhouse.history;

import static java.util.stream.Collectors.joining;

import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.OwnColumnNames;
import io.penstock.clickhouse.payload.HistoryCatchUpStep;
import io.penstock.clickhouse.payload.HistoryPlan;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.table.KeptDeletes;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.spi.event.Operation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The SQL of one history: a table that only gets versions added, and the view that gives each its period. It needs no server.
 *
 * @param kept the columns of that table which hold the source's values
 */
public record HistoryDesign(HistoryPlan plan, List<TargetColumn> kept) {
    static final TargetColumn KEY = TargetColumn.plain("__penstock_key", ColumnType.parse("String"));
    static final TargetColumn SEQUENCE = TargetColumn.plain("__penstock_sequence", ColumnType.parse("UInt64"));
    static final TargetColumn TIME = TargetColumn.plain("__penstock_time", ColumnType.parse("DateTime64(6, 'UTC')"));
    static final TargetColumn OPERATION =
            TargetColumn.plain("__penstock_operation", ColumnType.parse("LowCardinality(String)"));

    private static final List<TargetColumn> OWN = List.of(KEY, SEQUENCE, TIME, OPERATION);
    private static final String IS_DELETE = OPERATION.name() + " = " + SqlText.literal(Operation.DELETE.name());

    /** The design of a new history. */
    public static HistoryDesign of(HistoryPlan plan, TableDefinition table) {
        return holding(plan, columnsOf(plan, table));
    }

    static HistoryDesign ofExisting(HistoryPlan plan, TableDefinition versions) {
        return new HistoryDesign(
                plan,
                versions.columns().stream()
                        .filter(column -> !OWN.contains(column))
                        .toList());
    }

    /** The columns of a table whose values a history keeps. */
    static List<TargetColumn> columnsOf(HistoryPlan plan, TableDefinition table) {
        return table.columns().stream()
                .filter(column -> column.isOrdinary() && !plan.leftOut().contains(column.name()))
                .toList();
    }

    static HistoryDesign holding(HistoryPlan plan, List<TargetColumn> columns) {
        return new HistoryDesign(
                plan, columns.stream().map(HistoryDesign::asKept).toList());
    }

    /** A version from before a column was added, or after it was dropped, has NULL there. */
    static TargetColumn asKept(TargetColumn column) {
        ColumnType type = column.type().text().startsWith("LowCardinality(")
                ? column.type()
                : ColumnType.parse(column.type().base().toString());
        return TargetColumn.plain(column.name(), type.withNullable(true));
    }

    /** A version that lands twice has one key and number, so the engine keeps one. */
    public String createVersions(TableDefinition table) {
        return table.companion(
                        EngineFamily.REPLACING,
                        Stream.concat(OWN.stream(), kept.stream()).toList(),
                        List.of(KEY.name(), SEQUENCE.name()),
                        Map.of())
                .create(plan.versions(), plan.onCluster());
    }

    public String createView() {
        return "CREATE OR REPLACE VIEW " + plan.view().sql() + plan.onCluster() + " AS (" + viewQuery() + ") COMMENT "
                + SqlText.literal(comment());
    }

    String comment() {
        return ViewMark.HISTORY.comment(
                plan.table(),
                SqlText.fingerprint(kept.stream().map(TargetColumn::sql).toList()));
    }

    /**
     * Each version begins at least a nanosecond before the next of its row. So the times alone give their order, and at a transaction's own time
     * its last version holds.
     */
    private String viewQuery() {
        String newestFirst = " OVER (PARTITION BY " + KEY.name() + " ORDER BY " + SEQUENCE.name()
                + " DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)";
        String numbered = "SELECT *, toInt64(row_number()" + newestFirst + ") AS __penstock_age FROM "
                + plan.versions().sql() + " FINAL";
        String timed = "SELECT *, fromUnixTimestamp64Nano(min(toUnixTimestamp64Micro(" + TIME.name()
                + ") * 1000 + __penstock_age)" + newestFirst + " - __penstock_age, 'UTC') AS __penstock_from FROM ("
                + numbered + ")";
        return "SELECT " + SqlText.identifiers(namesOf(kept)) + ", __penstock_from AS " + freeName("_valid_from")
                + ", if(" + IS_DELETE + ", __penstock_from, lagInFrame(toNullable(__penstock_from))" + newestFirst
                + ") AS " + freeName("_valid_to")
                + ", " + OPERATION.name() + " AS " + freeName("_operation") + " FROM (" + timed + ")";
    }

    private String freeName(String usual) {
        return SqlText.identifier(OwnColumnNames.free(usual, namesOf(kept)::contains));
    }

    private static List<String> namesOf(List<TargetColumn> columns) {
        return columns.stream().map(TargetColumn::name).toList();
    }

    /** Those that an insert of some of the source's columns names. */
    static List<String> insertedColumns(List<TargetColumn> columns) {
        return namesOf(Stream.concat(OWN.stream(), columns.stream()).toList());
    }

    /** As text, a key stays the same when its column is renamed, or an integer widened. */
    private String keyOfRow() {
        return "toString(tuple(" + SqlText.identifiers(plan.key()) + "))";
    }

    /** The versions in a query's rows, which have all of Penstock's columns but the key. */
    String versionsIn(String rows, List<TargetColumn> columns) {
        return "SELECT " + keyOfRow() + ", "
                + SqlText.identifiers(insertedColumns(columns).subList(1, OWN.size() + columns.size())) + " FROM ("
                + rows + ")";
    }

    /** A version for each live row of a table whose values are not those of its key's last one. */
    String changedRows(HistoryCatchUpStep step, TargetTable table, Scope scope) {
        List<TargetColumn> columns = columnsOf(plan, table.definition());
        String values = columns.stream().map(this::comparable).collect(joining(", "));
        Function<String, String> digest = key -> "sipHash128(formatRow('RowBinary', " + key + ", " + values + "))";
        return "SELECT " + keyOfRow() + stamps(step, Operation.SNAPSHOT) + SqlText.identifiers(namesOf(columns))
                + " FROM " + liveRows(table, scope) + " AND " + digest.apply(keyOfRow()) + " NOT IN (SELECT "
                + digest.apply(KEY.name()) + " FROM " + currentVersions(scope) + ")";
    }

    /** A JSON value has no one binary form. */
    private String comparable(TargetColumn column) {
        ColumnType type = kept.stream()
                .filter(each -> each.name().equals(column.name()))
                .findFirst()
                .orElseThrow()
                .type();
        String value = "CAST(" + SqlText.identifier(column.name()) + ", " + SqlText.literal(type.text()) + ")";
        return type.holdsJson() ? "toString(" + value + ")" : value;
    }

    /** A delete for each current version whose key has no live row. With no table, none has. */
    String deletedRows(HistoryCatchUpStep step, Optional<TargetTable> table, Scope scope) {
        return "SELECT " + KEY.name() + stamps(step, Operation.DELETE) + SqlText.identifiers(namesOf(kept)) + " FROM "
                + currentVersions(scope)
                + table.map(found -> " AND " + KEY.name() + " NOT IN (SELECT " + keyOfRow() + " FROM "
                                + liveRows(found, scope) + ")")
                        .orElse("");
    }

    private static String stamps(HistoryCatchUpStep step, Operation operation) {
        return ", " + step.sequence() + ", " + SqlText.moment(Instant.EPOCH.plus(step.micros(), ChronoUnit.MICROS))
                + ", " + SqlText.literal(operation.name()) + ", ";
    }

    private String liveRows(TargetTable table, Scope scope) {
        return table.latestRows(
                scope.of(keyOfRow()) + " AND " + KeptDeletes.isLive(table.definition(), plan.keepsDeletes()));
    }

    private String currentVersions(Scope scope) {
        String key = KEY.name();
        String from = plan.versions().sql() + " WHERE " + scope.of(key);
        return from + " AND NOT " + IS_DELETE + " AND (" + key + ", " + SEQUENCE.name() + ") IN (SELECT " + key
                + ", max(" + SEQUENCE.name() + ") FROM " + from + " GROUP BY " + key + ")";
    }

    /** The rows that one statement compares: one share of those that meet a condition. */
    record Scope(String condition, long pass, long passes) {
        String of(String key) {
            return passes == 1 ? condition : condition + " AND cityHash64(" + key + ") % " + passes + " = " + pass;
        }
    }
}
