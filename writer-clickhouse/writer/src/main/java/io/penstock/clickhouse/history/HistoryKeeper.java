package io.penstock.clickhouse.history;

import com.google.common.math.LongMath;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.payload.DeleteStatements;
import io.penstock.clickhouse.payload.HistoryCatchUpStep;
import io.penstock.clickhouse.payload.HistoryPlan;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.payload.VersionsStep;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.clickhouse.view.StepSession;
import io.penstock.spi.PenstockException;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the steps of histories, and creates and alters their tables as those need. Safe to use from several threads. */
public final class HistoryKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryKeeper.class);

    /** The server holds a key or a hash of each row that one statement compares in memory. */
    private static final long ROWS_PER_PASS = 5_000_000;

    /** A history, and the columns that it was last seen to take. */
    private record Prepared(HistoryDesign design, List<TargetColumn> columns) {}

    private final ClickHouseCatalog tables;
    private final Map<TableId, Prepared> prepared = new ConcurrentHashMap<>();

    public HistoryKeeper(QueryRunner queries) {
        tables = new ClickHouseCatalog(queries);
    }

    /** Fails if a history's names are those of anything but its own view and table. */
    public static void requireFreeNames(HistoryPlan plan, ClickHouseCatalog tables) {
        boolean isTaken = plan.view().equals(plan.table())
                || tables.commentOf(plan.view())
                        .filter(comment -> !ViewMark.HISTORY.isOf(plan.table(), comment))
                        .isPresent()
                || tables.describe(plan.versions())
                        .filter(found -> !holdsVersions(found))
                        .isPresent();
        if (isTaken) {
            throw taken(plan);
        }
    }

    private static boolean holdsVersions(TargetTable table) {
        return table.definition().columns().contains(HistoryDesign.KEY);
    }

    private static PenstockException taken(HistoryPlan plan) {
        return PenstockException.config("history names " + plan.view() + " for " + plan.table()
                        + ", but something else has that name or "
                        + plan.versions().name())
                .remedy("Choose a name with a * in it that nothing else has, or drop what has the name.");
    }

    /** After a failure, the tables are looked at again. */
    public void run(VersionsStep step, StepSession session) {
        HistoryPlan plan = step.history();
        Prepared known = prepared.remove(plan.view());
        HistoryDesign design = known != null
                        && known.design().plan().equals(plan)
                        && known.columns().equals(step.columns())
                ? known.design()
                : prepare(plan, step.columns(), session);
        session.insert(
                plan.versions(),
                HistoryDesign.insertedColumns(step.columns()),
                design.versionsIn(step.versions().select(), step.columns()),
                step.versions());
        prepared.put(plan.view(), new Prepared(design, step.columns()));
    }

    /** A history that has to be created takes in every row, whatever the step asks for. */
    public void run(HistoryCatchUpStep step, StepSession session) {
        HistoryPlan plan = step.history();
        prepared.remove(plan.view());
        Optional<TargetTable> table = step.isDropped() ? Optional.empty() : tables.describe(plan.table());
        List<TargetColumn> columns = table.map(found -> HistoryDesign.columnsOf(plan, found.definition()))
                .orElse(List.of());
        boolean existed = tables.exists(plan.versions());
        if (step.isDropped()
                ? !existed
                : !columns.stream().map(TargetColumn::name).toList().containsAll(plan.key())) {
            return;
        }
        HistoryDesign design = prepare(plan, columns, session);
        for (String condition : existed ? step.conditions() : List.of("1")) {
            compare(step, design, table, condition, session);
        }
    }

    private void compare(
            HistoryCatchUpStep step,
            HistoryDesign design,
            Optional<TargetTable> table,
            String condition,
            StepSession session) {
        TargetTable versions = tables.describe(step.history().versions()).orElseThrow();
        TargetTable[] compared =
                Stream.concat(Stream.of(versions), table.stream()).toArray(TargetTable[]::new);
        StatementStep.syncing(compared).forEach(session::run);
        long rows = Stream.of(compared)
                .map(each -> session.run(
                        StatementStep.of("SELECT count() FROM " + each.id().sql() + " WHERE " + condition)
                                .with(DeleteStatements.LONG_LIST_SETTINGS)
                                .ofKind(StatementStep.Kind.LONG)))
                .mapToLong(count -> new ByteSource(count).readSigned(Long.BYTES))
                .max()
                .orElseThrow();
        long passes = LongMath.divide(rows, ROWS_PER_PASS, RoundingMode.UP);
        for (long pass = 0; pass < passes; pass++) {
            HistoryDesign.Scope scope = new HistoryDesign.Scope(condition, pass, passes);
            session.run(StatementStep.copy(
                    versions.id(),
                    HistoryDesign.insertedColumns(design.kept()),
                    design.deletedRows(step, table, scope)));
            table.ifPresent(found -> session.run(StatementStep.copy(
                    versions.id(),
                    HistoryDesign.insertedColumns(HistoryDesign.columnsOf(step.history(), found.definition())),
                    design.changedRows(step, found, scope))));
        }
    }

    /** Makes the history take rows with some columns. */
    private HistoryDesign prepare(HistoryPlan plan, List<TargetColumn> columns, StepSession session) {
        if (!tables.exists(plan.versions())) {
            TargetTable table = tables.describe(plan.table())
                    .orElseThrow(() -> PenstockException.external(plan.table() + " does not exist"));
            session.run(StatementStep.of(HistoryDesign.holding(plan, columns).createVersions(table.definition())));
            LOG.info("Created the history {} of {}", plan.view(), plan.table());
        }
        HistoryDesign found = describe(plan);
        List<String> actions = new VersionColumns(found.kept())
                .toHold(columns, (column, type) -> tables.fits(plan.versions(), column, type));
        actions.forEach(action -> session.run(alteration(plan, action)));
        HistoryDesign design = actions.isEmpty() ? found : describe(plan);
        Optional<String> comment = tables.commentOf(plan.view());
        if (comment.filter(text -> !ViewMark.HISTORY.isIn(text)).isPresent()) {
            LOG.warn(
                    "The history of {} is in {} and has no view, since the name {} is taken",
                    plan.table(),
                    plan.versions(),
                    plan.view());
        } else if (!comment.equals(Optional.of(design.comment()))) {
            session.run(StatementStep.of(design.createView()));
        }
        return design;
    }

    private HistoryDesign describe(HistoryPlan plan) {
        return HistoryDesign.ofExisting(
                plan,
                tables.describe(plan.versions())
                        .filter(HistoryKeeper::holdsVersions)
                        .orElseThrow(() -> taken(plan))
                        .definition());
    }

    static StatementStep alteration(HistoryPlan plan, String action) {
        return StatementStep.of("ALTER TABLE " + plan.versions().sql() + plan.onCluster() + " " + action)
                .ofKind(StatementStep.Kind.LONG);
    }
}
