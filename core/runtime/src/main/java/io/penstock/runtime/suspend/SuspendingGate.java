package io.penstock.runtime.suspend;

import io.penstock.runtime.cascade.CascadeLedger;
import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.checkpoint.PartIds;
import io.penstock.runtime.commit.SideCommits;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.spool.Spools;
import io.penstock.runtime.table.ChangeFlow;
import io.penstock.runtime.table.EventNames;
import io.penstock.runtime.table.TableEntry;
import io.penstock.runtime.table.TableFault;
import io.penstock.runtime.table.TableState;
import io.penstock.runtime.table.TableStateMachine;
import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.RepairObstacle;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Discards or keeps the events of the tables that are held back, as the {@link TableStateMachine} says, and reports failures to it. */
@Singleton
public final class SuspendingGate implements TableGate {
    private static final Logger LOG = LoggerFactory.getLogger(SuspendingGate.class);

    private final TableStateMachine tables;
    private final MirrorJudge judge;
    private final Spools spools;
    private final SideCommits aside;
    private final SlowBarriers slowBarriers;
    private final FileEdits edits;
    private final CascadeLedger cascades;
    private final Optional<Lease> lease;

    /** The rename or drop whose commits the next checkpoint holds. If one is refused, no table is left to tell whose it was. */
    private Optional<EventNames> nameChange = Optional.empty();

    @Inject
    SuspendingGate(
            TableStateMachine tables,
            MirrorJudge judge,
            Spools spools,
            SideCommits aside,
            SlowBarriers slowBarriers,
            FileEdits edits,
            CascadeLedger cascades,
            Optional<PipelineIdentity> identity) {
        this.lease = identity.flatMap(PipelineIdentity::lease);
        this.cascades = cascades;
        this.aside = aside;
        this.slowBarriers = slowBarriers;
        this.edits = edits;
        this.tables = tables;
        this.judge = judge;
        this.spools = spools;
    }

    /** The name that an event's table had until then. */
    public static TableName tableOf(Event event) {
        return EventNames.of(event).before();
    }

    private static boolean isRename(Event event) {
        return EventNames.of(event).isRename();
    }

    private ChangeFlow flowOf(Event event) {
        return tables.ledger().flowOf(tableOf(event));
    }

    @Override
    public void announce(Event barrier, Runnable work) {
        try {
            if (flowOf(barrier) == ChangeFlow.OPEN) {
                work.run();
            }
        } catch (PenstockException e) {
            // A processor with no state fails in the same way when the barrier is written, and it is dealt with then.
            if (!TableFault.canBe(e) || judge.feedsState(tableOf(barrier))) {
                throw e;
            }
        }
    }

    @Override
    public List<Event> admit(List<Event> events) {
        return events.stream().flatMap(event -> admit(event).stream()).toList();
    }

    private Optional<Event> admit(Event event) {
        Optional<TableName> held = EventNames.of(event).all().stream()
                .filter(name -> tables.ledger().flowOf(name).keeps())
                .findFirst();
        if (held.isPresent()) {
            keep(event, held.get());
            return Optional.empty();
        }
        return flowOf(event).discards()
                ? salvage(event, tables.ledger().find(tableOf(event)).orElseThrow())
                : Optional.of(event);
    }

    /** A rename ties the changes of both its names to one order. */
    private void keep(Event event, TableName held) {
        EventNames names = EventNames.of(event);
        if (names.endsName() || (event.isBarrier() && tables.ledger().groups().has(held))) {
            tables.ledger()
                    .group(
                            tables.ledger()
                                    .leaderFor(names.all())
                                    .filter(leader -> !judge.feedsState(names.before()))
                                    .orElseThrow(() -> cannotFollowRename(names, held)),
                            names);
        }
        spools.append(tables.leaderOf(held), event);
    }

    private PenstockException cannotFollowRename(EventNames names, TableName held) {
        return tables.ledger()
                .suspensionOf(held::equals)
                .orElseThrow()
                .remedy("The pipeline cannot go on without it, since " + names.before() + " was renamed to "
                        + names.after().orElseThrow() + ". Nothing is lost.")
                .stoppingPipeline();
    }

    /** What the targets get of an event while its table waits for a new copy: only the start of that copy, or the table's end. */
    private Optional<Event> salvage(Event event, TableEntry entry) {
        TableSchema delivered = entry.delivered();
        if (event instanceof SnapshotBoundary boundary && startsCopy(boundary, entry)) {
            SnapshotBoundary start = delivered == null ? boundary : boundary.withPrevious(delivered);
            return Optional.<Event>of(start).filter(unused -> attempt(start, () -> prepareCopy(start.schema(), entry)));
        }
        if (!(event instanceof SchemaChange change)) {
            return Optional.empty();
        }
        if (change.before().isEmpty()) {
            return Optional.of(event).filter(created -> entry.flow() == ChangeFlow.AWAITING_COPY);
        }
        TableSchema known = delivered == null ? change.before().get() : delivered;
        if (isRename(change)) {
            // The copy makes the table under its new name.
            tables.rename(entry.withDelivered(null), change.schema().name());
        } else if (change.after().isPresent()) {
            tables.discardedChangeOf(entry, known);
            return Optional.empty();
        }
        return Optional.<Event>of(SchemaChange.drop(known))
                .filter(drop -> !isRename(change) || entry.flow() != ChangeFlow.AWAITING_RESYNC);
    }

    private static boolean startsCopy(SnapshotBoundary boundary, TableEntry entry) {
        return entry.flow() == ChangeFlow.AWAITING_COPY
                && boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT
                && boundary.phase() != SnapshotBoundary.Phase.FINISHED;
    }

    /** The table may have been given a TTL, or the like, since its repair was decided. */
    private void prepareCopy(TableSchema schema, TableEntry entry) {
        judge.bind(schema);
        if (!entry.copyAllowed() && !tables.policy().mayRepair(judge.obstacleFor(schema.name()))) {
            throw PenstockException.external(schema.name() + " lacks changes, and needs a new copy")
                    .remedy("Run: penstock resync FILE TABLE")
                    .untracked();
        }
        if ((!entry.copyAllowed() || entry.state() == TableState.REPAIRING) && !entry.lacksOnlyCascades()) {
            judge.expectRepair(schema.name());
        }
    }

    @Override
    public boolean attempt(Event event, Runnable work) {
        try {
            work.run();
            return true;
        } catch (PenstockException e) {
            boolean ends =
                    event instanceof SchemaChange change && change.after().isEmpty();
            boolean ignoresPause = flowOf(event) == ChangeFlow.PAUSED;
            if (!TableFault.canBe(e) || ends || ignoresPause) {
                throw e.about(tableOf(event)).stoppingPipeline();
            }
            holdBack(event, e);
            return false;
        }
    }

    private void holdBack(Event event, PenstockException failure) {
        TableName table = tableOf(event);
        boolean wasSpooled = tables.ledger().isPublishing(table);
        if (!fail(new TableFault(table, failure, TableFault.Stage.WRITING)).discards()) {
            throw returnToCheckpoint(table);
        }
        TableEntry entry = tables.ledger().find(table).orElseThrow();
        if (isRename(event)) {
            tables.rename(entry.withDelivered(null), event.schema().name());
        } else if (event.isBarrier()) {
            // The rest of the spool has just been discarded, and noted a later schema.
            schemaBefore(event)
                    .ifPresent(
                            known -> tables.discardedChangeOf(wasSpooled ? entry.withDelivered(null) : entry, known));
        }
    }

    /** Repairs or suspends a table, and returns its new flow. It throws the failure if the run must end. */
    public ChangeFlow fail(TableFault fault) {
        return fail(fault, aside.of(tables.leaderOf(fault.table())));
    }

    /** As {@link #fail(TableFault)}, for a table that has unfinished commits. */
    public ChangeFlow fail(TableFault fault, List<Checkpoint.Pending> unfinished) {
        // What a former owner takes for a fault may be its successor's work.
        lease.ifPresent(Lease::confirm);
        if (tables.ledger().groups().membersWith(fault.table()).stream().anyMatch(judge::feedsState)) {
            throw fault.failure().stoppingPipeline();
        }
        ChangeFlow flow = tables.fail(
                fault,
                aside.haveSideEffects(unfinished)
                        ? Optional.of(new RepairObstacle("a new copy would not mend its views", true))
                        : judge.obstacleFor(fault.table()).or(() -> obstacleToSkipping(fault)));
        if (!flow.keeps()) {
            discardSpool(fault.table());
        }
        return flow;
    }

    /** A mirror with a history waits as any other table does, unless its changes are past keeping. */
    private Optional<RepairObstacle> obstacleToSkipping(TableFault fault) {
        boolean canKeep = !fault.failure().isUntracked()
                && fault.stage() != TableFault.Stage.READING
                && !tables.ledger().flowOf(fault.table()).discards();
        return Optional.of(new RepairObstacle("its target keeps earlier rows", false))
                .filter(unused -> canKeep && judge.needsEveryChange(fault.table()));
    }

    /**
     * Gives up a table's kept events and commits for a new copy, which must then start from the schema before the first of them. So it goes for all its
     * group.
     */
    public void discardSpool(TableName table) {
        TableName leader = tables.leaderOf(table);
        Set<TableName> unseen = new HashSet<>(tables.ledger().groups().membersWith(table));
        if (tables.ledger().groups().has(table)) {
            tables.abandonGroup(table);
        }
        try {
            while (!unseen.isEmpty()) {
                spools.peek(leader)
                        .ifPresentOrElse(
                                event -> {
                                    if (unseen.remove(tableOf(event))) {
                                        noteDiscarded(event);
                                    }
                                    spools.removePeeked(leader);
                                },
                                unseen::clear);
            }
        } catch (PenstockException e) {
            if (Retrier.isTransient(e)) {
                throw e;
            }
            LOG.warn("{}. A new copy of {} takes their place", e.getMessage(), table);
        }
        spools.discard(leader);
        aside.discard(leader);
    }

    private void noteDiscarded(Event event) {
        schemaBefore(event)
                .ifPresent(known -> tables.discardedChangeOf(
                        tables.ledger().find(tableOf(event)).orElseThrow(), known));
    }

    private static Optional<TableSchema> schemaBefore(Event event) {
        if (event instanceof SnapshotBoundary boundary) {
            return boundary.previous().or(() -> Optional.of(event.schema()));
        }
        return event instanceof SchemaChange change ? change.before() : Optional.of(event.schema());
    }

    public ReturnToCheckpoint returnToCheckpoint(TableName table) {
        tables.carry(table);
        return new ReturnToCheckpoint();
    }

    @Override
    public List<Checkpoint.Pending> delivered(Event event, List<Checkpoint.Pending> commits) {
        if (event instanceof SnapshotBoundary boundary) {
            tables.copied(boundary);
        }
        if (slowBarriers.setAside(event, commits)) {
            return List.of();
        }
        if (!commits.isEmpty()) {
            nameChange = Optional.of(EventNames.of(event)).filter(EventNames::endsName);
        }
        // What comes from a spool is old news, and its table stays suspended until the last of it.
        if (!flowOf(event).keeps() || (event.isBarrier() && tables.ledger().isPublishing(tableOf(event)))) {
            tables.delivered(event);
            if (event instanceof SchemaChange change && change.rewritesRows()) {
                repairEmpty(change.schema().name());
            }
        }
        return commits;
    }

    /** A target with no rows takes a rewrite as it is. But that may have brought rows, as a partition does, or let some through a filter. */
    private void repairEmpty(TableName table) {
        if (!judge.feedsState(table) && tables.policy().mayRepair(judge.obstacleFor(table))) {
            discardSpool(table);
            tables.copyAgain(table, "It was rewritten, and may have gained rows");
        }
    }

    @Override
    public Runnable saveInto(Map<String, SavedState> states) {
        tables.ledger().saveInto(states);
        edits.saveInto(states);
        cascades.saveInto(states);
        nameChange.ifPresent(names -> states.put(PartIds.NAME_CHANGE, names.save()));
        nameChange = Optional.empty();
        List<Runnable> whenApplied = List.of(spools.saveInto(states), aside.saveInto(states));
        return () -> whenApplied.forEach(Runnable::run);
    }
}
