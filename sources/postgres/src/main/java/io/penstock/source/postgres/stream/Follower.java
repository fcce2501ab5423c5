package io.penstock.source.postgres.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Held;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.stream.Batches;
import io.penstock.source.postgres.catalog.Catalog;
import io.penstock.source.postgres.catalog.CatalogTable;
import io.penstock.source.postgres.catalog.Reading;
import io.penstock.source.postgres.log.Bookmark;
import io.penstock.source.postgres.log.Cut;
import io.penstock.source.postgres.log.LogEntry;
import io.penstock.source.postgres.log.LogReader;
import io.penstock.source.postgres.server.Lsn;
import io.penstock.source.postgres.server.Session;
import io.penstock.source.postgres.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.type.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the entries of one connection into events. */
final class Follower {
    private static final Duration PATIENCE = Duration.ofMillis(100);
    private static final int POLL_BYTES = 1 << 20;
    private static final Origin LOG = Origin.of("LSN");

    private final LogReader reader;
    private final Session session;
    private final Reading reading;
    private final Deque<LogEntry> entries = new ArrayDeque<>();
    private final Map<Long, LogEntry.Relation> relations = new HashMap<>();

    /** The tables whose latest {@link LogEntry.Relation} has been squared with their definitions. */
    private final Map<Long, Images> squared = new HashMap<>();

    private final Map<Long, TableName> names = new HashMap<>();
    private @Nullable Inventory<TableDefinition, Cut> named;
    private LogEntry.@Nullable Begin transaction;
    private Origin origin = LOG;
    private long actions;
    private Bookmark bookmark;

    Follower(LogReader reader, Session session, Reading reading, Bookmark from) {
        this.reader = reader;
        this.session = session;
        this.reading = reading;
        bookmark = from;
    }

    /** Some changes, or else one step that must stand alone. */
    Advance<TableDefinition, Cut, Bookmark> advance(DatabasePosition<TableDefinition, Cut, Bookmark> position)
            throws SQLException, InterruptedException {
        if (entries.isEmpty()) {
            entries.addAll(reader.read(PATIENCE));
        }
        bookmark = requireNonNull(position.bookmark());
        Inventory<TableDefinition, Cut> inventory = position.inventory();
        index(inventory);
        Batches<TableDefinition, Cut> batches = new Batches<>(inventory);
        long bytes = 0;
        for (; !entries.isEmpty() && bytes < POLL_BYTES; entries.remove()) {
            if (!(entries.element() instanceof LogEntry.Action action)) {
                note(entries.element());
                continue;
            }
            TableDefinition table = isRepeated() ? null : followed(inventory, action.table());
            if (table != null) {
                Images images = squared.get(table.oid());
                if (images == null || !isSame(images.table(), table) || !(action instanceof LogEntry.Write write)) {
                    return batches.changes() > 0
                            ? batches.to(position.at(bookmark))
                            : standAlone(position.at(bookmark), table, action);
                }
                batches.add(images.schema(), change(images, write), this::holds);
                bytes += write.bytes();
            }
            pass();
        }
        return batches.to(position.at(bookmark));
    }

    @SuppressWarnings("ReferenceEquality") // Asked for each row, and a copy only costs one more look at the catalog.
    private static boolean isSame(Object one, @Nullable Object other) {
        return one == other;
    }

    /** Once a table has been copied under a new name, its old one lingers until the next survey. The catalog says which counts. */
    private void index(Inventory<TableDefinition, Cut> inventory) throws SQLException {
        if (isSame(inventory, named)) {
            return;
        }
        named = inventory;
        names.clear();
        for (TableState<TableDefinition, Cut> state : inventory.tables()) {
            TableDefinition table = state.definition();
            if (table != null
                    && names.putIfAbsent(table.oid(), table.name()) != null
                    && Objects.equals(new Catalog(session, reading).names().get(table.name()), table.oid())) {
                names.put(table.oid(), table.name());
            }
        }
    }

    private void note(LogEntry entry) {
        if (entry instanceof LogEntry.Begin begin) {
            transaction = begin;
            origin = LOG.withTransaction(Integer.toUnsignedString(begin.id())).withTime(begin.time());
            actions = 0;
        } else if (entry instanceof LogEntry.Relation relation) {
            relations.put(relation.table(), relation);
            squared.remove(relation.table());
        } else {
            bookmark = bookmark.movedTo(((LogEntry.Progress) entry).lsn(), 0, transaction);
        }
    }

    /** Whether the next action was passed before this connection began, which it did at the start of a transaction. */
    private boolean isRepeated() {
        return actions < bookmark.passed()
                && bookmark.lsn().equals(requireNonNull(transaction).commit());
    }

    private void pass() {
        if (!isRepeated()) {
            bookmark = bookmark.movedTo(requireNonNull(transaction).commit(), actions + 1, transaction);
        }
        actions++;
    }

    private boolean holds(Cut cut) {
        return cut.holds(requireNonNull(transaction));
    }

    private @Nullable TableDefinition followed(Inventory<TableDefinition, Cut> inventory, long oid) {
        TableName name = names.get(oid);
        return name == null ? null : inventory.followed(name, this::holds).orElse(null);
    }

    private Change change(Images images, LogEntry.Write write) {
        Lsn commit = requireNonNull(transaction).commit();
        try {
            return images.change(write).from(origin, commit.value());
        } catch (PenstockException e) {
            throw e.at(images.table().name() + " at LSN " + commit);
        }
    }

    /** Squares a table's definition with the log, which leaves the action for later, or else takes a truncation. */
    private Advance<TableDefinition, Cut, Bookmark> standAlone(
            DatabasePosition<TableDefinition, Cut, Bookmark> position, TableDefinition table, LogEntry.Action action)
            throws SQLException {
        LogEntry.Relation relation = requireNonNull(relations.get(table.oid()));
        Redefinition step =
                session.atomically(() -> redefinition(table, relation)).orElse(null);
        if (step != null && step.event().isEmpty() && action instanceof LogEntry.Write) {
            squared.put(table.oid(), new Images(step.after(), relation));
            return Survey.redefine(position, step);
        }
        if (step == null || position.inventory().held(table.name(), this::holds) == Held.SOME) {
            return Advance.to(position.with(
                    position.inventory().table(table.name()).orElseThrow().reloadingSteadily()));
        }
        if (action instanceof LogEntry.Write) {
            return Survey.redefine(position, step);
        }
        entries.remove();
        pass();
        // Its new columns are told later, when the targets have no old rows whose values could be in doubt.
        TableDefinition emptied =
                table.withFiles(step.withCurrentFiles().after().files(), table.toast());
        return Advance.by(
                new Truncate(emptied.schema(true)),
                position.at(bookmark).with(position.inventory().redefining(table.name(), emptied)));
    }

    /** Empty if the table was altered and then dropped, so that all that is left to do is to look for another of its name. */
    private Optional<Redefinition> redefinition(TableDefinition table, LogEntry.Relation relation) throws SQLException {
        Catalog catalog = new Catalog(session, reading);
        Optional<CatalogTable> current = catalog.table(table.oid());
        int writer = requireNonNull(transaction).id();
        if (current.isEmpty()) {
            CatalogTable asKnown = CatalogTable.of(table, Map.of());
            return Redefinition.toLogged(table, relation, writer, asKnown, catalog)
                    .filter(step -> step.event().isEmpty());
        }
        return Optional.of(Redefinition.toLogged(table, relation, writer, current.get(), catalog)
                .filter(step -> step.event().isEmpty()
                        || !bookmark.precedesDefinitions(
                                requireNonNull(transaction).commit()))
                .orElseThrow(() -> PenstockException.external("The columns of " + table.name()
                                + " have changed in a way that the log and the catalog do not settle")
                        .at(table.name() + " at LSN "
                                + requireNonNull(transaction).commit())
                        .remedy("Run penstock resync FILE " + table.name() + ".")));
    }
}
