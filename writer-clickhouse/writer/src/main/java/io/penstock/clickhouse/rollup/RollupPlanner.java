package io.penstock.clickhouse.rollup;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.penstock.clickhouse.client.ErrorCode;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.LoadStrategy;
import io.penstock.clickhouse.config.Measure;
import io.penstock.clickhouse.config.NamedExpression;
import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.RowKeeping;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.clickhouse.view.InputRows;
import io.penstock.spi.PenstockException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the design of a rollup for a table as it is or will be, and refuses one that could not stay right. */
public record RollupPlanner(QueryRunner queries) {
    /** The refusals that need no server, and that no change of the source's columns would lift. */
    public static void requireFit(Rollup rollup, TargetTable table, RowKeeping keeping) {
        TableDefinition definition = table.definition();
        EngineFamily family = definition.family();
        if (definition.expiresRows()) {
            throw refusal(rollup, table, "its TTL removes rows unseen")
                    .remedy(
                            "Remove the TTL, or query the table's current-view. To keep sums of rows that are only added, use a materialized view.");
        }
        if (table.sharding().isPresent()) {
            throw refusal(rollup, table, "it is Distributed").remedy("Query the table's current-view.");
        }
        if (keeping == RowKeeping.LOG_OF_CHANGES
                || (keeping == RowKeeping.APPENDED
                        && LoadStrategy.HISTORY_COLUMNS.stream().noneMatch(definition::lacks))) {
            throw refusal(rollup, table, "it also has the earlier versions of its rows")
                    .remedy("Leave out mode = append or strategy = scd2, and set history to keep those.");
        }
        if (keeping != RowKeeping.BY_KEY && family != EngineFamily.MERGE_TREE && !family.isLog()) {
            throw refusal(rollup, table, "its engine, " + definition.engine().name() + ", merges or drops rows unseen")
                    .remedy("Use a MergeTree. If rows are to replace those with their key, set mode = merge.");
        }
        for (TargetColumn column : RollupDesign.inputsOf(rollup, definition)) {
            if (column.kind() == TargetColumn.Kind.EPHEMERAL) {
                throw refusal(rollup, table, "it needs the column " + column.name() + ", which is not stored")
                        .remedy("Use other columns.");
            }
            if (!column.isInsertable()) {
                requireRepeatable(rollup, table, column);
            }
        }
    }

    /** Refuses a rollup of a column that the server fills with what Penstock cannot know. */
    public static void requireFed(Rollup rollup, TargetTable table, Set<String> fed) {
        RollupDesign.inputsOf(rollup, table.definition()).stream()
                .filter(column -> !fed.contains(column.name()))
                .forEach(column -> requireRepeatable(rollup, table, column));
    }

    private static void requireRepeatable(Rollup rollup, TargetTable table, TargetColumn column) {
        if (SqlExpressions.isVolatile(column.expression())) {
            throw refusal(
                            rollup,
                            table,
                            "the server fills its column " + column.name() + " with " + column.expression())
                    .remedy("Feed the column, as with column-map and @metadata(time).");
        }
    }

    /** Fails if the rollup's name is that of anything but its own view. */
    public void requireFreeName(Rollup rollup, TableId table, WriterState writerState) {
        TableId view = rollup.viewBeside(table);
        ClickHouseCatalog tables = new ClickHouseCatalog(queries);
        boolean isTaken = view.equals(table)
                || tables.commentOf(view)
                        .filter(comment -> !ViewMark.ROLLUP.isOf(table, comment)
                                && !(ViewMark.ROLLUP.isIn(comment)
                                        && writerState.rollups().containsKey(view)))
                        .isPresent();
        if (isTaken) {
            throw PenstockException.config(
                            "The rollup of " + table + " cannot be named " + view + ", since something else is")
                    .remedy("Choose another name, or drop what has it.");
        }
    }

    public RollupDesign plan(Rollup rollup, TargetTable table, RowKeeping keeping, boolean keepsDeletes) {
        requireFit(rollup, table, keeping);
        requireDeterministic(rollup, table);
        Iterator<ColumnType> types = typesOf(rollup, table).iterator();
        List<ColumnType> groups =
                rollup.groups().stream().map(group -> asKey(types.next())).toList();
        List<MeasureSums> measures = new ArrayList<>();
        for (Measure measure : rollup.measures()) {
            MeasureSums sums = new MeasureSums(measure, measures.size() + 1, types.next());
            if (!sums.isPossible()) {
                throw refusal(
                                rollup,
                                table,
                                measure.argument() + " is a " + sums.type().base() + ", and no number")
                        .remedy("Convert it, as with toDecimal128OrNull.");
            }
            measures.add(sums);
        }
        return new RollupDesign(rollup, table, keepsDeletes, groups, measures);
    }

    /** A table takes LowCardinality only around text. */
    private static ColumnType asKey(ColumnType type) {
        return type.name().equals("String")
                ? type
                : ColumnType.parse(type.base().toString()).withNullable(type.isNullable());
    }

    /**
     * A user's function may call anything, and be redefined. Of its own, an older server does not say which are deterministic. A newer one counts {@code
     * arrayJoin} as none, though it makes the same rows each time.
     */
    private void requireDeterministic(Rollup rollup, TargetTable table) {
        Set<String> called = SqlExpressions.functions(String.join(", ", rollup.expressions()));
        if (called.isEmpty()) {
            return;
        }
        boolean isTold = queries.hasRows("system.columns WHERE " + new TableId("system", "functions").condition("table")
                + " AND name = 'deterministic'");
        String varies = isTold
                ? "ifNull(deterministic, 0) = 0 AND NOT is_aggregate AND name != 'arrayJoin'"
                : "origin != 'System'";
        String names = called.stream().map(SqlText::literal).collect(joining(", "));
        queries.column("SELECT name FROM system.functions WHERE name IN (" + names + ") AND " + varies)
                .forEach(function -> {
                    throw refusal(rollup, table, "the result of " + function + " may change while its row does not")
                            .remedy("Write out what it does, or use it in your query of the rollup.");
                });
    }

    /** Those of the groups, and then those of the measures' arguments. The server reads every expression for this. */
    private List<ColumnType> typesOf(Rollup rollup, TargetTable table) {
        Stream<String> expressions = Streams.concat(
                rollup.groups().stream().map(NamedExpression::sql),
                rollup.measures().stream().map(Measure::argument),
                rollup.measures().stream().map(measure -> "(" + measure.condition() + ") != 0"));
        List<TargetColumn> columns = Stream.concat(
                        RollupDesign.inputsOf(rollup, table.definition()).stream(), Stream.of(RollupDesign.SIGN))
                .toList();
        String query = Streams.mapWithIndex(expressions, (sql, index) -> "(" + sql + ") AS __expression" + index)
                        .collect(joining(", ", "SELECT ", ", "))
                + RollupDesign.SIGN.name() + " FROM null(" + InputRows.structureOf(columns) + ") WHERE ("
                + rollup.where() + ")";
        try {
            return queries.rows("DESCRIBE (" + query + ")").stream()
                    .map(row -> ColumnType.parse(row.get(1)))
                    .toList();
        } catch (PenstockException e) {
            throw ErrorCode.isRefusal(e) && e.kind() != PenstockException.Kind.TRANSIENT
                    ? PenstockException.config("The rollup " + rollup.name() + " does not fit " + table.id() + ". "
                                    + e.getMessage()
                                            .replaceFirst(
                                                    "(?s)\\.?:? (?:[Ii]n scope|in query|while processing)\\b.*", ""))
                            .remedy("Its columns are " + table.definition().storedColumns() + ".")
                            .because(e)
                    : e;
        }
    }

    private static PenstockException refusal(Rollup rollup, TargetTable table, String reason) {
        return PenstockException.config(
                "The rollup " + rollup.name() + " cannot be kept of " + table.id() + ", since " + reason);
    }
}
