package io.penstock.clickhouse.rollup;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Striped;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.payload.CommitToken;
import io.penstock.clickhouse.payload.InputBlock;
import io.penstock.clickhouse.payload.RollupStep;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.clickhouse.view.StepSession;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.WriterContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs {@link RollupStep}s. A rollup that fails is suspended, and its table goes on. Safe to use from several threads. */
public final class RollupKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(RollupKeeper.class);

    /** The differences of one step. */
    private record Prepared(TableId table, RowDifferences.Batch batch) {}

    private final List<Rollup> rollups;
    private final QueryRunner queries;
    private final ClickHouseCatalog tables;
    private final Map<CommitToken, Prepared> prepared = new ConcurrentHashMap<>();

    /** The designs that the views are known to have, by the step that each is right for. */
    private final Map<RollupStep, RollupDesign> built = new ConcurrentHashMap<>();

    private final Map<TableId, RollupBuild> builds = new ConcurrentHashMap<>();
    private final RollupSuspensions suspensions;

    /** A step that is applied aside may meet one of a checkpoint. */
    private final Striped<Lock> turns = Striped.lazyWeakLock(1 << 10);

    public RollupKeeper(List<Rollup> rollups, QueryRunner queries, WriterContext context) {
        this.rollups = rollups;
        this.queries = queries;
        tables = new ClickHouseCatalog(queries);
        suspensions = new RollupSuspensions(context);
    }

    List<Rollup> rollups() {
        return rollups;
    }

    /** Holds the differences that a commit is to add. */
    void hold(CommitToken commit, TableId table, RowDifferences.Batch batch) {
        prepared.put(commit, new Prepared(table, batch));
    }

    /** Says that a table has not taken its rows as they were prepared. */
    public void doubt(TableId table) {
        prepared.values().removeIf(each -> each.table().equals(table));
    }

    boolean isSuspended(TableId view) {
        return suspensions.has(view);
    }

    boolean isBuilding(TableId view) {
        return builds.containsKey(view);
    }

    boolean hasWork() {
        return !builds.isEmpty() || suspensions.hasRetryDue();
    }

    /** The suspended views that are to be tried again now. */
    Set<TableId> takeRetriesDue() {
        return Set.copyOf(Sets.difference(suspensions.takeRetriesDue(), builds.keySet()));
    }

    /** A step may be from a run with other settings. If its rollup is gone from them, a later step drops the view. */
    public void run(RollupStep step, CommitToken commit, StepSession session) {
        Optional<RowDifferences.Batch> batch =
                Optional.ofNullable(prepared.remove(commit)).map(Prepared::batch);
        Lock turn = turns.get(step.view());
        turn.lock();
        try {
            step.table()
                    .ifPresentOrElse(
                            table -> rollups.stream()
                                    .filter(rollup ->
                                            rollup.viewBeside(table.id()).equals(step.view()))
                                    .forEach(rollup -> keep(rollup, step, batch, session)),
                            () -> drop(step, session));
        } finally {
            turn.unlock();
        }
    }

    private void keep(Rollup rollup, RollupStep step, Optional<RowDifferences.Batch> batch, StepSession session) {
        TableId view = step.view();
        if (batch.isPresent() && suspensions.has(view) && !isBuilding(view)) {
            return;
        }
        try {
            RollupBuild build = builds.get(view);
            boolean isAdded = batch.isPresent()
                    && (build == null ? add(batch.get(), rollup, step, session) : build.add(batch.get(), session));
            if (!isAdded) {
                build = start(rollup, step);
            }
            if (build != null && build.advance(session)) {
                show(build.design(), step, session);
            }
        } catch (PenstockException e) {
            requireOwnFault(e);
            suspend(rollup, step, e, session);
        }
    }

    private RollupBuild start(Rollup rollup, RollupStep step) {
        if (tables.commentOf(step.view())
                .filter(text -> !ViewMark.ROLLUP.isIn(text))
                .isPresent()) {
            throw PenstockException.config("Something else has its name")
                    .remedy("Choose another name, or drop what has it.");
        }
        RollupBuild build = new RollupBuild(plan(rollup, step), step.onCluster(), queries);
        forgetDesignOf(step.view());
        builds.put(step.view(), build);
        return build;
    }

    /** A failure of the server or of the pipeline is no rollup's. */
    private static void requireOwnFault(PenstockException failure) {
        if (failure.stopsPipeline()
                || failure.kind() == PenstockException.Kind.TRANSIENT
                || failure.kind() == PenstockException.Kind.BUG) {
            throw failure;
        }
    }

    private RollupDesign plan(Rollup rollup, RollupStep step) {
        RollupStep.RollupTable fed = step.table().orElseThrow();
        TargetTable table =
                tables.describe(fed.id()).orElseThrow(() -> PenstockException.external(fed.id() + " does not exist"));
        return new RollupPlanner(queries).plan(rollup, table, fed.keeping(), fed.keepsDeletes());
    }

    /** Returns false if the rollup is not as the differences expect, or has refused them. */
    private boolean add(RowDifferences.Batch batch, Rollup rollup, RollupStep step, StepSession session) {
        RollupDesign design = built.get(step);
        if (design == null || !batch.table().equals(Optional.of(design.table().definition()))) {
            design = plan(rollup, step);
            if (!design.isBuiltIn(tables) || tables.exists(design.nextSums())) {
                return false;
            }
            forget(step.view());
            built.put(step, design);
        }
        try {
            for (InputBlock block : batch.blocks()) {
                session.insert(design.sums(), design.columnNames(), design.differencesOf(block.select(), "1"), block);
            }
            return true;
        } catch (PenstockException e) {
            requireOwnFault(e);
            LOG.debug("The rollup {} refused its differences: {}", step.view(), e.getMessage());
            return false;
        }
    }

    private void show(RollupDesign design, RollupStep step, StepSession session) {
        if (!tables.commentOf(step.view()).equals(Optional.of(design.comment()))) {
            session.run(StatementStep.of(design.createView(step.onCluster())));
            LOG.info("Built the rollup {} from {}", step.view(), design.table().id());
        }
        dropSums(step, session, sums -> !sums.equals(design.sums()));
        forget(step.view());
        built.put(step, design);
    }

    private void forgetDesignOf(TableId view) {
        built.keySet().removeIf(step -> step.view().equals(view));
    }

    private void forget(TableId view) {
        forgetDesignOf(view);
        builds.remove(view);
        suspensions.lift(view);
    }

    /** If the view cannot be made to say so, the commit fails, since it would show old numbers. */
    private void suspend(Rollup rollup, RollupStep step, PenstockException failure, StepSession session) {
        String reason = failure.getMessage();
        if (!suspensions.isFor(step.view(), reason)) {
            LOG.warn(
                    "The rollup {} is suspended, and its table goes on. {}. {}",
                    step.view(),
                    reason,
                    failure.remedy().orElse(""));
        }
        if (tables.commentOf(step.view()).map(ViewMark.ROLLUP::isIn).orElse(true)) {
            session.run(StatementStep.of(
                    RollupViews.suspension(rollup, step.table().orElseThrow().id(), step.onCluster(), reason)));
        }
        suspensions.add(step.view(), failure);
        forgetDesignOf(step.view());
        builds.remove(step.view());
    }

    private void drop(RollupStep step, StepSession session) {
        if (tables.commentOf(step.view()).filter(ViewMark.ROLLUP::isIn).isPresent()) {
            LOG.warn(
                    "Dropping the rollup {}, since the pipeline no longer has it, or the table that it is from",
                    step.view());
            session.run(StatementStep.of("DROP VIEW IF EXISTS " + step.view().sql() + step.onCluster()));
        }
        dropSums(step, session, sums -> true);
        forgetDesignOf(step.view());
        builds.remove(step.view());
        suspensions.remove(step.view());
    }

    private void dropSums(RollupStep step, StepSession session, Predicate<TableId> unwanted) {
        queries.column(RollupViews.sumsOf(step.view())).stream()
                .map(name -> new TableId(step.view().database(), name))
                .filter(unwanted)
                .forEach(sums -> session.run(BarrierScript.drop(sums, step.onCluster())));
    }
}
