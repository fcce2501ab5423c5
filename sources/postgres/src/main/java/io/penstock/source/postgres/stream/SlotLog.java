package io.penstock.source.postgres.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Held;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.stream.Log;
import io.penstock.source.postgres.catalog.Catalog;
import io.penstock.source.postgres.catalog.CatalogTable;
import io.penstock.source.postgres.catalog.Reading;
import io.penstock.source.postgres.debezium.SlotReader;
import io.penstock.source.postgres.log.Bookmark;
import io.penstock.source.postgres.log.Cut;
import io.penstock.source.postgres.log.LogReader;
import io.penstock.source.postgres.log.PublicationVersion;
import io.penstock.source.postgres.replication.Publication;
import io.penstock.source.postgres.replication.ServerChecks;
import io.penstock.source.postgres.replication.Slot;
import io.penstock.source.postgres.server.Endpoint;
import io.penstock.source.postgres.server.Lsn;
import io.penstock.source.postgres.server.ServerFailures;
import io.penstock.source.postgres.server.Session;
import io.penstock.source.postgres.server.Timeline;
import io.penstock.source.postgres.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.source.Amount;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes that a slot holds, with those of the catalog placed among them. */
public final class SlotLog implements Log<TableDefinition, Cut, Bookmark> {
    /** The catalog is read every few seconds, so this also ends a stream whose server has fallen silent. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private final Endpoint endpoint;
    private final Reading reading;

    private final Slot slot;
    private final Optional<Lsn> startPosition;
    private final Session session;
    private final Surveyor surveyor;
    private @Nullable LogReader reader;
    private @Nullable Follower follower;
    private Lsn mark = new Lsn(0);
    private boolean decodes;

    public SlotLog(
            Endpoint endpoint,
            Reading reading,
            Slot slot,
            Optional<Lsn> startPosition,
            PartitionChange onPartitionChange)
            throws SQLException {
        this.endpoint = endpoint;
        this.reading = reading;

        this.slot = slot;
        this.startPosition = startPosition;
        session = Session.open(endpoint);
        surveyor = new Surveyor(session, reading, onPartitionChange);
    }

    @Override
    public boolean checkServer(Connection connection, List<TableName> tables, Findings findings) throws SQLException {
        decodes = new ServerChecks(session, findings).check();
        return decodes;
    }

    @Override
    public void checkStart(List<TableName> names, boolean first, Findings findings) throws SQLException {
        if (findings.occasion() == Findings.Occasion.CHECK_WHILE_RUNNING) {
            return;
        }
        if (first || findings.isThorough()) {
            new ServerChecks(session, findings).checkRoom(slot);
        }
        Set<TableName> wanted = Set.copyOf(names);
        List<CatalogTable> tables = names.isEmpty()
                ? List.of()
                : session.atomically(() -> new Catalog(session, reading).tables(wanted::contains));
        if (!first || startPosition.isEmpty()) {
            new Publication(reading.publication()).check(session, tables, findings);
        }
        try {
            if (first && decodes && startPosition.isPresent()) {
                requireTakeOver(startPosition.get(), tables);
            } else if (first && decodes) {
                slot.requireFree(session);
            }
        } catch (PenstockException e) {
            findings.add(Finding.fault(e));
        }
    }

    @Override
    public Bookmark start(boolean afterGap) throws SQLException {
        Timeline timeline = Timeline.current(session);
        Publication publication = new Publication(reading.publication());
        if (startPosition.isPresent() && !afterGap) {
            return Bookmark.startingAt(
                    timeline,
                    startPosition.get(),
                    session.markLog(),
                    publication.version(session).orElse(null));
        }
        List<CatalogTable> tables = session.atomically(() -> new Catalog(session, reading).tables(reading.selection()));
        // The server cannot decode from a place at which the publication did not exist.
        boolean existed = publication.exists(session);
        session.atomically(() -> {
            publication.include(session, tables);
            return tables;
        });
        PublicationVersion version = publication.version(session).orElse(null);
        return Bookmark.startingAt(timeline, slot.secure(session, existed), null, version);
    }

    private void requireTakeOver(Lsn from, List<CatalogTable> tables) throws SQLException {
        List<String> unpublished = tables.stream()
                .map(CatalogTable::definition)
                .filter(table -> table.membership() == 0)
                .map(table -> table.name().toString())
                .toList();
        Optional<String> gap = slot.gap(session, from)
                .or(() -> unpublished.stream()
                        .findFirst()
                        .map(table ->
                                "the publication " + reading.publication() + " does not send all those of " + table));
        if (gap.isPresent()) {
            throw PenstockException.config("The changes since start-position " + from + " cannot be read: " + gap.get())
                    .remedy(
                            "Set slot and publication to those of the tool that reached this position, or remove start-position and mode to copy the tables.");
        }
    }

    @Override
    public Optional<PenstockException> gap(Bookmark saved) throws SQLException {
        Optional<String> gap = slot.gap(session, saved.lsn());
        if (gap.isEmpty()) {
            gap = lostInFailover(saved);
        }
        if (gap.isEmpty()) {
            Publication publication = new Publication(reading.publication());
            gap = publication.gap(publication.version(session), saved.publication());
        }
        return gap.map(saved::gap);
    }

    /** A slot may outlive a failover to a standby that lacked the last transactions, and then shows no gap itself. */
    private Optional<String> lostInFailover(Bookmark saved) throws SQLException {
        Timeline current = Timeline.current(session);
        if (current.equals(saved.timeline())) {
            return Optional.empty();
        }
        Optional<Lsn> fork = current.forkFrom(saved.timeline(), endpoint);
        return fork.isPresent() && !saved.isBeyond(fork.get())
                ? Optional.empty()
                : Optional.of("after a failover or a recovery, the server is on timeline " + current.id()
                        + ", which lacks what was read from timeline "
                        + saved.timeline().id()
                        + fork.map(place -> " after " + place).orElse(""));
    }

    /** A copy may be ahead of the bookmark, and so hold transactions that a failover has lost. */
    @Override
    public DatabasePosition<TableDefinition, Cut, Bookmark> resume(
            DatabasePosition<TableDefinition, Cut, Bookmark> saved) {
        Bookmark bookmark = requireNonNull(saved.bookmark());
        try {
            Timeline current = Timeline.current(session);
            Lsn fork = current.forkFrom(bookmark.timeline(), endpoint).orElse(null);
            if (fork == null) {
                return saved;
            }
            DatabasePosition<TableDefinition, Cut, Bookmark> position = saved.at(bookmark.on(current));
            for (TableState<TableDefinition, Cut> table : saved.inventory().tables()) {
                if (table.coverage().held(cut -> cut.end().isAfter(fork)) != Held.NONE) {
                    position = position.with(table.reloading());
                }
            }
            return position;
        } catch (SQLException e) {
            throw ServerFailures.explain(endpoint, e);
        }
    }

    @Override
    public void mark() throws SQLException {
        mark = session.markLog();
        surveyor.hasten();
    }

    @Override
    public boolean hasReachedMark(Bookmark bookmark) {
        return bookmark.hasReached(mark) && surveyor.isSettled();
    }

    @Override
    public boolean isPast(Bookmark bookmark, Cut cut) {
        return bookmark.hasReached(cut.end());
    }

    @Override
    public Advance<TableDefinition, Cut, Bookmark> advance(DatabasePosition<TableDefinition, Cut, Bookmark> position)
            throws InterruptedException {
        try {
            if (follower == null) {
                follower = follow(requireNonNull(position.bookmark()));
            }
            Optional<Advance<TableDefinition, Cut, Bookmark>> found = surveyor.advance(position);
            return found.isPresent() ? found.get() : follower.advance(position);
        } catch (SQLException e) {
            throw ServerFailures.explain(endpoint, e);
        }
    }

    /** The server would start later than it is asked to with no word, and a snapshot may have taken hours since the last check. */
    private Follower follow(Bookmark from) throws SQLException {
        session.limitSilence(LONGEST_SILENCE);
        Optional<PenstockException> gap = gap(from);
        if (gap.isPresent()) {
            throw gap.get();
        }
        reader = new HistoryCheck(
                from,
                slot.start(session),
                start -> new SlotReader(endpoint, slot.name(), reading.publication(), start));
        return new Follower(reader, session, reading, from);
    }

    @Override
    public Amount backlog(Connection connection, Bookmark bookmark) throws SQLException {
        Lsn end = Lsn.parse(new Session(connection).value("SELECT pg_current_wal_lsn()"));
        return new Amount(Math.max(0, end.value() - bookmark.lsn().value()), Amount.Unit.BYTES);
    }

    @Override
    public void acknowledge(Bookmark bookmark) {
        if (reader != null) {
            reader.confirm(bookmark.lsn());
        }
    }

    @Override
    public Duration silence() {
        return reader == null ? Duration.ZERO : reader.silence();
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
        session.close();
    }
}
