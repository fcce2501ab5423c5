package io.penstock.runtime.source;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.context.PartContext;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.request.RequestPoller;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.runtime.table.ChangeFlow;
import io.penstock.runtime.table.SourceOrders;
import io.penstock.runtime.table.TableEntry;
import io.penstock.runtime.table.TableFault;
import io.penstock.runtime.table.TableStateMachine;
import io.penstock.runtime.target.TargetColumnLookup;
import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Findings;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceTables;
import io.penstock.spi.source.TableControl;
import io.penstock.spi.type.TableName;
import jakarta.inject.Inject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open instance of the source, which is opened anew after a failure, and for orders that it cannot take in its stride. One thread at a time uses it. */
final class SourceSession {
    private static final Logger LOG = LoggerFactory.getLogger(SourceSession.class);

    private final SourceOpener opener;
    private final TargetColumnLookup columns;
    private final MirrorVerdicts mirrors;
    private final RequestPoller requests;
    private final TableStateMachine tables;
    private final PartContext context;
    private final BacklogMeter backlog;

    /** The positions that the open instance gave. Only those can be acknowledged to it. */
    private final Deque<Position> unacknowledged = new ArrayDeque<>();

    /** The reloads that no position remembers yet. */
    private final Set<TableName> reloads = new HashSet<>();

    /** The polls that may not be over, which a new instance must be asked for too. */
    private final Map<TableName, Boolean> polls = new HashMap<>();

    private Set<TableName> skippedAtOpen = Set.of();
    private long ordersHeard;
    private @Nullable Source source;
    private Optional<TableControl> control = Optional.empty();
    private @Nullable Position last;

    @Inject
    SourceSession(
            SourceOpener opener,
            Optional<Checkpoint> last,
            TargetColumnLookup columns,
            MirrorVerdicts mirrors,
            RequestPoller requests,
            TableStateMachine tables,
            PipelineMonitor monitor) {
        this.opener = opener;
        this.context = opener.context(Checkpoint.statesOf(last));
        this.columns = columns;
        this.mirrors = mirrors;
        this.requests = requests;
        this.tables = tables;
        this.backlog = new BacklogMeter(monitor);
        tables.ledger()
                .where(entry -> entry.flow() == ChangeFlow.AWAITING_COPY)
                .forEach(entry -> reloads.add(entry.name()));
    }

    Retrier retrier() {
        return context.retrier();
    }

    MirrorVerdicts mirrors() {
        return mirrors;
    }

    BacklogMeter backlog() {
        return backlog;
    }

    /** The source, once it has heard all the orders so far. The checks are made if it has to be opened. */
    Source ready(Consumer<Findings> furtherChecks) {
        SourceOrders.Batch orders = tables.orders().take();
        ordersHeard = orders.count();
        orders.flows().forEach(this::pass);
        polls.putAll(orders.polls());
        if (source == null) {
            source = open(furtherChecks);
            polls.forEach(source::pollTable);
        } else {
            orders.polls().forEach(source::pollTable);
        }
        return source;
    }

    private void pass(TableName table, ChangeFlow flow) {
        if (flow == ChangeFlow.AWAITING_COPY) {
            reloads.add(table);
        } else {
            reloads.remove(table);
        }
        if (source == null || control.isEmpty() || !flow.discards()) {
            close();
        } else if (flow == ChangeFlow.AWAITING_COPY) {
            skippedAtOpen = Sets.difference(skippedAtOpen, Set.of(table)).immutableCopy();
            control.get().reload(table);
        } else {
            control.get().skip(table);
        }
    }

    private Source open(Consumer<Findings> furtherChecks) {
        confirmLease();
        Optional<Predicate<TableName>> resync = requests.resync();
        Predicate<TableName> reloaded = resync.orElse(table -> false).or(Set.copyOf(reloads)::contains);
        skippedAtOpen = tables.ledger()
                .where(entry -> entry.flow().skipsAtSource() && !reloaded.test(entry.name()))
                .map(TableEntry::name)
                .collect(toSet());
        Source opened = opener.open(
                latestContext(),
                columns::targetColumns,
                new TableInstructions(
                        reloaded,
                        skippedAtOpen::contains,
                        resync.isPresent(),
                        columns::keepsApart,
                        mirrors::isMirror,
                        columns::replacedColumns),
                furtherChecks);
        control = opened.tableControl();
        backlog.watch(opened);
        return opened;
    }

    /** A process that was frozen must leave the source to its successor. */
    private void confirmLease() {
        context.lease().ifPresent(Lease::confirm);
    }

    SourceTables openTables() {
        return opener.openTables(latestContext());
    }

    private PartContext latestContext() {
        return last == null ? context : context.from(Optional.of(SourceReader.save(last)));
    }

    /** Whether a position differs from the last that the source gave. */
    boolean isNew(Position position) {
        return last == null || !SourceReader.save(position).equals(SourceReader.save(last));
    }

    /** Notes a position that the source gave. */
    void reached(Position position) {
        last = position;
        unacknowledged.add(position);
        reloads.clear();
    }

    /** Notes that the source has done all that it was asked. */
    void caughtUp() {
        polls.clear();
    }

    long ordersHeard() {
        return ordersHeard;
    }

    boolean hasHeardAllOrders() {
        return ordersHeard == tables.orders().count();
    }

    /** Whether the other tables could go on after a failure. They cannot if the source blames tables that it was told to skip. */
    boolean blamesTables(PenstockException failure) {
        return TableFault.canBe(failure) && !skippedAtOpen.containsAll(failure.tables());
    }

    void acknowledge(@Nullable Position position) {
        if (source != null && position != null && unacknowledged.contains(position)) {
            Position passed;
            do {
                passed = unacknowledged.remove();
            } while (!passed.equals(position));
            confirmLease();
            source.acknowledge(position);
        }
    }

    /** The next {@link #ready} opens another instance. */
    void close() {
        Source closing = source;
        source = null;
        unacknowledged.clear();
        try {
            if (closing != null) {
                closing.close();
            }
        } catch (PenstockException e) {
            LOG.warn("The source did not close cleanly: {}", e.getMessage());
        }
    }
}
