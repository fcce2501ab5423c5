package io.penstock.clickhouse.rollup;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.payload.DeleteTarget;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.TableClause;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.view.StepSession;
import java.util.Optional;

/**
 * Makes a rollup equal to its table. A small table is compared with the sums in one statement. A large one is added up into new sums, one range of
 * its sorting key at each checkpoint, so that the stream never waits for long. Those sums meanwhile take the differences of the ranges that they have.
 */
final class RollupBuild {
    private static final long ROWS_PER_RANGE = 2_000_000;

    private final RollupDesign design;
    private final String onCluster;
    private final QueryRunner queries;
    private final ClickHouseCatalog tables;
    private final Optional<TargetColumn> rangeColumn;

    /** The highest value that the new sums cover, as SQL. Empty before the first range. */
    private Optional<String> reached = Optional.empty();

    RollupBuild(RollupDesign design, String onCluster, QueryRunner queries) {
        this.design = design;
        this.onCluster = onCluster;
        this.queries = queries;
        tables = new ClickHouseCatalog(queries);
        rangeColumn = rangeColumnOf(design.table().definition())
                .filter(column -> queries.info().codecs().of(column.type()).isPresent());
    }

    /** The first column of the sorting key, if every value of it is either above a bound or not. */
    static Optional<TargetColumn> rangeColumnOf(TableDefinition table) {
        return table.clause(TableClause.ORDER_BY).stream()
                .findFirst()
                .flatMap(SqlExpressions::asColumn)
                .flatMap(table::column)
                .filter(column -> column.isOrdinary() && !SqlExpressions.isVolatile(column.expression()))
                .filter(column -> !column.type().text().matches("(?s).*(Nullable|Float).*"));
    }

    RollupDesign design() {
        return design;
    }

    /** Returns false if the differences cannot be added, since its first part has failed, they were worked out before this began, or the table has changed. */
    boolean add(RowDifferences.Batch batch, StepSession session) {
        if (reached.isEmpty()) {
            return false;
        }
        if (!batch.blocks().isEmpty()
                && !(batch.hasRangeColumn()
                        && batch.table().equals(Optional.of(design.table().definition())))) {
            return false;
        }
        String covered = rangeName() + " <= " + reached.get();
        batch.blocks()
                .forEach(block -> session.insert(
                        design.nextSums(), design.columnNames(), design.differencesOf(block.select(), covered), block));
        return true;
    }

    private String rangeName() {
        return SqlText.identifier(rangeColumn.orElseThrow().name());
    }

    /** Does the next part, once the table has had the checkpoint's rows. Returns whether that was the last. */
    boolean advance(StepSession session) {
        StatementStep.syncing(design.table()).forEach(session::run);
        String rest = reached.map(bound -> rangeName() + " > " + bound).orElse("1");
        Optional<String> end = rangeColumn.flatMap(column -> endOfRange(column, rest, session));
        if (reached.isEmpty() && end.isEmpty()) {
            compare(session);
            return true;
        }
        if (reached.isEmpty()) {
            begin(session);
        }
        session.run(StatementStep.copy(
                design.nextSums(),
                design.columnNames(),
                design.sumsOf(rest
                        + end.map(bound -> " AND " + rangeName() + " <= " + bound)
                                .orElse(""))));
        reached = end;
        if (end.isEmpty()) {
            publish(session);
        }
        return end.isEmpty();
    }

    private Optional<String> endOfRange(TargetColumn column, String rest, StepSession session) {
        ByteSource value = new ByteSource(session.run(StatementStep.of(
                        "SELECT " + rangeName() + " FROM " + design.table().id().sql() + " WHERE " + rest + " ORDER BY "
                                + rangeName() + " LIMIT 1 OFFSET " + ROWS_PER_RANGE)
                .ofKind(StatementStep.Kind.LONG)));
        return value.hasMore()
                ? queries.info().codecs().of(column.type()).map(codec -> codec.readLiteral(value))
                : Optional.empty();
    }

    private void compare(StepSession session) {
        if (!tables.exists(design.sums())) {
            session.run(StatementStep.of(design.createSums(design.sums(), onCluster)));
        }
        StatementStep.syncing(design.table().copyAs(design.sums())).forEach(session::run);
        session.run(StatementStep.copy(design.sums(), design.columnNames(), design.differencesFromTable()));
    }

    /** The new table is never gone for a moment, since it marks the old sums as out of date. */
    private void begin(StepSession session) {
        session.run(StatementStep.of(design.createSums(design.nextSums(), onCluster)));
        session.run(new DeleteTarget(design.nextSums().sql(), StatementStep.Nodes.CONNECTED).truncate());
    }

    private void publish(StepSession session) {
        String next = design.nextSums().sql();
        session.run(StatementStep.of(
                tables.exists(design.sums())
                        ? "EXCHANGE TABLES " + next + " AND " + design.sums().sql() + onCluster
                        : "RENAME TABLE " + next + " TO " + design.sums().sql() + onCluster));
    }
}
