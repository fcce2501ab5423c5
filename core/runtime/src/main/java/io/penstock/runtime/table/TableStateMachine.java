package io.penstock.runtime.table;

import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.config.CommandText;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.RepairObstacle;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves each table between its {@linkplain TableState states}. Sources and writers report facts, and this decides. It does no I/O, and is for the
 * pipeline thread alone. It outlives a {@linkplain #restore return to the last checkpoint}.
 */
public final class TableStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(TableStateMachine.class);

    private final FaultPolicy policy;
    private final CommandText commands;
    private final SuspensionRetries retries;
    private final InstantSource clock;
    private final Instant startedAt;
    private final SourceOrders orders = new SourceOrders();
    private volatile TableLedger ledger = new TableLedger(Optional.empty());

    /** The suspensions and repairs that were decided just before a return to the last checkpoint, which may not hold them. */
    private final Map<TableName, TableEntry> carried = new HashMap<>();

    public TableStateMachine(FaultPolicy policy, CommandText commands, InstantSource clock) {
        this.policy = policy;
        this.commands = commands;
        this.retries = new SuspensionRetries(clock);
        this.clock = clock;
        this.startedAt = clock.instant();
    }

    /** Goes on from a checkpoint. */
    public void restore(Optional<Checkpoint> last) {
        TableLedger restored = new TableLedger(last);
        carried.values().forEach(entry -> restored.put(afterReturn(entry, restored)));
        ledger = restored;
        orders.clear();
    }

    /** The targets have the schema that the checkpoint says, whatever was discarded since. */
    private static TableEntry afterReturn(TableEntry decided, TableLedger restored) {
        return restored.find(decided.name())
                .filter(entry -> entry.flow() != ChangeFlow.OPEN)
                .map(entry -> decided.withDelivered(entry.delivered()))
                .orElse(decided);
    }

    /** Keeps the decision on a table through the next {@link #restore}. */
    public void carry(TableName table) {
        ledger.find(leaderOf(table)).ifPresent(entry -> carried.put(entry.name(), entry));
    }

    public boolean isCarried(TableName table) {
        return carried.containsKey(leaderOf(table));
    }

    /** The table whose spool and side commits hold those of a table. */
    public TableName leaderOf(TableName table) {
        return ledger.groups().leaderOf(table);
    }

    public Instant startedAt() {
        return startedAt;
    }

    public TableLedger ledger() {
        return ledger;
    }

    public SourceOrders orders() {
        return orders;
    }

    public CommandText commands() {
        return commands;
    }

    public FaultPolicy policy() {
        return policy;
    }

    /** Enters the tables that the source names at its start. */
    public void expect(TableName table, boolean awaitsCopy) {
        if (ledger.find(table).isEmpty()) {
            ledger.put(TableEntry.of(table, awaitsCopy ? TableState.WAITING : policy.flowing()));
        }
    }

    /** Forgets the tables that the pipeline no longer loads. A source need not list a paused one of which it has read nothing. */
    public void retain(Set<TableName> loaded) {
        removeAll(entry -> entry.state() != TableState.DROPPED
                && entry.flow() != ChangeFlow.PAUSED
                && !entry.flow().keeps()
                && !loaded.contains(entry.name()));
    }

    private void removeAll(Predicate<TableEntry> condition) {
        ledger.where(condition).map(TableEntry::name).toList().forEach(this::remove);
    }

    public void copied(SnapshotBoundary boundary) {
        ledger.polled().copied(boundary, clock.instant());
    }

    /** Notes an event that the targets have taken. */
    public void delivered(Event event) {
        TableName table = event.schema().name();
        if (event.isBarrier()) {
            ledger.audits().disturb(table);
        }
        if (event instanceof SchemaChange change) {
            redefined(change);
            return;
        }
        TableEntry entry = ledger.find(table).orElse(null);
        if (event instanceof SnapshotBoundary boundary) {
            boundaryPassed(boundary, entry == null ? TableEntry.of(table, TableState.WAITING) : entry);
        } else if (entry == null || entry.state() == TableState.WAITING || entry.state() == TableState.DROPPED) {
            ledger.put(TableEntry.of(table, policy.flowing()));
        } else if (entry.flow() == ChangeFlow.OPEN && entry.delivered() != null) {
            ledger.put(entry.withDelivered(null));
        }
    }

    private void redefined(SchemaChange change) {
        TableName before = change.before().orElse(change.schema()).name();
        TableName after = change.schema().name();
        TableEntry entry = ledger.find(before)
                .filter(known -> known.state() != TableState.DROPPED)
                .orElseGet(() -> TableEntry.of(before, policy.flowing()));
        if (change.after().isEmpty()) {
            dropped(before);
            withdrawOrders(entry);
        } else if (!before.equals(after)) {
            rename(entry, after);
        } else if (change.before().isEmpty() && entry.flow().discards()) {
            resume(entry);
        } else {
            ledger.put(entry.withDelivered(change.before().orElse(null)));
        }
    }

    private void dropped(TableName table) {
        retries.succeeded(table);
        remove(table);
        ledger.put(TableEntry.of(table, TableState.DROPPED));
    }

    /** Gives each member of a table's group a state of its own again, unless the source no longer has it. */
    private void ungroup(TableName table, Consumer<TableName> live) {
        for (TableName member : ledger.groups().membersWith(table)) {
            Consumer<TableName> next = ledger.groups().isGone(member) ? this::dropped : live;
            ledger.groups().leave(member);
            next.accept(member);
        }
    }

    /** Notes that the changes which a group had kept are given up, so that each member needs a new copy. */
    public void abandonGroup(TableName table) {
        ungroup(
                table,
                member -> ledger.put(new TableEntry(
                        member,
                        TableState.SUSPENDED,
                        ChangeFlow.AWAITING_RESYNC,
                        null,
                        TableEntry.Cause.OTHER,
                        "Its changes were kept with those of " + table + ", and a resync discarded them",
                        commands.complete("Run: penstock resync FILE TABLE", member))));
    }

    /** Gives an entry the name that its table now has at the source. */
    public void rename(TableEntry entry, TableName name) {
        remove(entry.name());
        ledger.put(entry.named(name));
        withdrawOrders(entry);
        if (entry.flow() != ChangeFlow.OPEN) {
            orders.add(name, entry.flow());
        }
    }

    /** The source reads ahead, so an order for a name that is free again may have struck the next table to take it. */
    private void withdrawOrders(TableEntry entry) {
        if (entry.flow() != ChangeFlow.OPEN) {
            orders.add(entry.name(), ChangeFlow.OPEN);
        }
    }

    private void boundaryPassed(SnapshotBoundary boundary, TableEntry entry) {
        if (boundary.phase() == SnapshotBoundary.Phase.FINISHED) {
            ledger.audits().repaired(entry.name());
            resume(entry);
            return;
        }
        retries.began(entry.name());
        carried.remove(entry.name());

        if (boundary.isOfPolledTable() && entry.state() == TableState.POLLING) {
            return;
        }
        TableState copying =
                boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT ? TableState.REPAIRING : TableState.COPYING;
        // A suspended table stays so while it is tried, so that /health does not flap.
        ledger.put(new TableEntry(
                entry.name(),
                entry.isSuspended() ? entry.state() : copying,
                ChangeFlow.OPEN,
                null,
                entry.cause(),
                entry.reason(),
                entry.remedy()));
    }

    /** Notes that a table's changes must wait for commits that are applied aside. */
    public void publishing(TableName table) {
        TableEntry entry = ledger.find(table).orElseGet(() -> TableEntry.of(table, policy.flowing()));
        TableState state = entry.state() == flowing(table) ? entry.state() : TableState.REPAIRING;
        if (state == TableState.REPAIRING) {
            ledger.audits().repaired(table);
        }
        ledger.audits().disturb(table);
        ledger.put(new TableEntry(
                table, state, ChangeFlow.REPLAYING, entry.delivered(), entry.cause(), entry.reason(), ""));
    }

    /** Notes that a table is in order again, or for the first time. */
    public void resume(TableEntry entry) {
        if (!entry.reason().isEmpty()) {
            LOG.info(entry.isSuspended() ? "{} is no longer suspended" : "{} is repaired", entry.name());
        }
        retries.succeeded(entry.name());
        carried.remove(entry.name());
        ungroup(entry.name(), member -> ledger.put(TableEntry.of(member, flowing(member))));
    }

    private TableState flowing(TableName table) {
        return ledger.polled().has(table) ? TableState.POLLING : policy.flowing();
    }

    /**
     * Notes that the source has caught up, having heard all the orders. So has a paused table that is being tried. One that it sent no copy of is
     * no longer among its tables.
     */
    public void caughtUp() {
        removeAll(entry -> entry.flow() == ChangeFlow.AWAITING_COPY);
        ledger.where(entry ->
                        entry.flow() == ChangeFlow.OPEN && (entry.isSuspended() || entry.state() == TableState.WAITING))
                .toList()
                .forEach(this::resume);
    }

    /** Notes the schema that the targets keep, since a change to another is discarded. */
    public void discardedChangeOf(TableEntry entry, TableSchema schema) {
        if (entry.delivered() == null) {
            ledger.put(entry.withDelivered(schema));
        }
    }

    /**
     * Repairs or suspends a table, and returns its new flow. It throws the failure if the run must end, as it does when no other table flows.
     *
     * @param obstacle why the table is no mirror
     */
    public ChangeFlow fail(TableFault fault, Optional<RepairObstacle> obstacle) {
        TableName table = leaderOf(fault.table());
        PenstockException failure = fault.failure();
        TableEntry entry = ledger.find(table)
                .map(known -> (known.flow() == ChangeFlow.OPEN || known.isPublishing())
                                && fault.stage() != TableFault.Stage.COMMITTING
                        ? known.withDelivered(null)
                        : known)
                .orElseGet(() -> TableEntry.of(table, policy.flowing()));
        String remedy = commands.complete(
                policy.remedyFor(failure, obstacle), ledger.groups().liveNameFor(fault.table()));
        ChangeFlow flow = policy.decide(fault, obstacle, retries.keepsFailing(table, failure.getMessage()))
                .map(decided -> policy.continuing(entry.flow(), decided, obstacle))
                .filter(decided -> decided == ChangeFlow.AWAITING_COPY || ledger.flowsBeside(table))
                // What the source cannot read is no reason to give up what was kept before it.
                .filter(decided -> !entry.flow().keeps() || fault.stage() != TableFault.Stage.READING)
                .orElseThrow(() -> (remedy.isEmpty() ? failure : failure.remedy(remedy)).stoppingPipeline());
        retries.failed(table, failure.getMessage());
        ledger.audits().disturb(table);
        if (flow == ChangeFlow.AWAITING_COPY && !entry.isSuspended()) {
            LOG.info("Repairing {} by a new copy. {}", table, fault.describe());
            ledger.put(new TableEntry(
                    table, TableState.REPAIRING, flow, entry.delivered(), fault.cause(), fault.describe(), ""));
        } else {
            if (!entry.isSuspended() || !entry.reason().equals(fault.describe())) {
                LOG.warn("{} is suspended, and the other tables go on. {}. {}", table, fault.describe(), remedy);
            }
            ledger.put(new TableEntry(
                    table, TableState.SUSPENDED, flow, entry.delivered(), fault.cause(), fault.describe(), remedy));
        }

        if (!flow.keeps()) {
            orders.add(table, flow);
        }
        return flow;
    }

    /** Orders a new copy of a table that nothing is wrong with. One that is suspended gets its copy when it resumes. */
    public void copyAgain(TableName table, String reason) {
        copyAgain(table, TableEntry.Cause.OTHER, reason);
    }

    public void copyAgain(TableName table, TableEntry.Cause cause, String reason) {
        TableEntry entry = ledger.find(table).orElseThrow();
        if (!entry.flow().discards() && entry.state() != TableState.WAITING) {
            LOG.info("Repairing {} by a new copy. {}", table, reason);
            ledger.put(new TableEntry(table, TableState.REPAIRING, ChangeFlow.AWAITING_COPY, null, cause, reason, ""));
            orders.add(table, ChangeFlow.AWAITING_COPY);
        }
    }

    /** Counts the wait of the tables that ended the attempt before from now, however long it took to connect again. */
    public void postponeCarried() {
        carried.keySet().forEach(retries::postpone);
    }

    /**
     * Tries the suspended tables whose time has come. A table that has taken the pipeline back to its checkpoint may do so again, which would
     * interrupt every copy, so it waits for those.
     */
    public void retryDue(Predicate<TableEntry> isReady) {
        boolean copying = !carried.isEmpty()
                && ledger.where(entry -> entry.state() == TableState.COPYING || entry.state() == TableState.REPAIRING)
                        .findAny()
                        .isPresent();
        ledger.where(entry -> entry.flow().whenRetried() != entry.flow() && retries.isDue(entry.name()))
                .filter(entry -> leaderOf(entry.name()).equals(entry.name()))
                .filter(entry -> !entry.awaitsLeaveToSkipCascades())
                .filter(entry -> !isCarried(entry.name()) || (!copying && isReady.test(entry)))
                .toList()
                .forEach(entry -> {
                    carried.remove(entry.name());
                    retries.began(entry.name());
                    ledger.put(entry.with(entry.flow().whenRetried()));
                    if (!entry.flow().keeps()) {
                        orders.add(entry.name(), entry.flow().whenRetried());
                    }
                });
    }

    /** Has the tables that wait for {@code resync} repaired, if the pipeline file or their targets now allow it. */
    public void reconsider(Function<TableName, Optional<RepairObstacle>> obstacles) {
        ledger.where(entry -> entry.flow() == ChangeFlow.AWAITING_RESYNC && !isCarried(entry.name()))
                .filter(entry -> policy.mayRepair(obstacles.apply(entry.name())))
                .toList()
                .forEach(entry -> ledger.put(entry.with(ChangeFlow.SKIPPED)));
    }

    /** Lets those of some tables be tried again that a cascade has suspended. */
    public void skipCascadesOf(Predicate<TableName> tables) {
        ledger.where(entry -> entry.awaitsLeaveToSkipCascades() && tables.test(entry.name()))
                .toList()
                .forEach(entry -> ledger.put(entry.withCause(TableEntry.Cause.OTHER)));
    }

    /** Notes that a person has asked for new copies, which take the place of whatever was kept or skipped. */
    public void resync(Predicate<TableName> tables) {
        ledger.where(entry -> tables.test(entry.name()) && entry.flow() != ChangeFlow.OPEN)
                .toList()
                .forEach(entry -> {
                    carried.remove(entry.name());
                    ledger.put(entry.with(ChangeFlow.AWAITING_COPY).allowingCopy());
                });
    }

    /** Lets the copy that a table awaits go ahead, be the table a mirror or not. */
    public void allowCopy(TableName table) {
        ledger.find(table)
                .filter(entry -> entry.flow().discards())
                .map(TableEntry::allowingCopy)
                .ifPresent(ledger::put);
    }

    private void remove(TableName table) {
        ledger.remove(table);
        carried.remove(table);
    }
}
