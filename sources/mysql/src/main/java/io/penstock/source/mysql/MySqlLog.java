package io.penstock.source.mysql;

import static java.util.Objects.requireNonNull;

import io.penstock.jdbc.option.Selection;
import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.stream.Log;
import io.penstock.source.mysql.debezium.EngineLogReader;
import io.penstock.source.mysql.direct.DirectLogReader;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.Gtids;
import io.penstock.source.mysql.log.LogFailures;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.log.LogReader;
import io.penstock.source.mysql.log.Place;
import io.penstock.source.mysql.log.ReaderKind;
import io.penstock.source.mysql.log.StartPosition;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.GtidIndex;
import io.penstock.source.mysql.server.LogChecks;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.stream.CatalogComparison;
import io.penstock.source.mysql.stream.Follower;
import io.penstock.source.mysql.stream.StatementReader;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The binary log, as the shared source needs it. */
final class MySqlLog implements Log<TableDefinition, LogPosition, Place> {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlLog.class);

    private final Endpoint endpoint;
    private final ReaderKind reader;
    private final Function<Place, Follower> followers;
    private final Optional<StartPosition> start;
    private final CatalogComparison comparison;
    private boolean idle;
    private @Nullable Place resumed;
    private @Nullable LogPosition mark;
    private @Nullable Follower follower;

    private MySqlLog(
            Endpoint endpoint, ReaderKind reader, Function<Place, Follower> followers, Optional<StartPosition> start) {
        this.endpoint = endpoint;
        this.reader = reader;
        this.followers = followers;
        this.start = start;
        comparison = new CatalogComparison(endpoint);
    }

    static MySqlLog of(
            Endpoint endpoint,
            Session session,
            ReaderKind reader,
            Selection selection,
            RowDecoder.Style style,
            Optional<StartPosition> start)
            throws SQLException {
        Catalog catalog = new Catalog(session);
        StatementReader statements =
                new StatementReader(catalog.collations(), catalog.foldsNames(), session.isMariaDb());
        return new MySqlLog(
                endpoint,
                reader,
                from -> new Follower(connect(reader, endpoint, from.bookmark(), selection), from, statements, style),
                start);
    }

    private static LogReader connect(ReaderKind reader, Endpoint endpoint, Bookmark from, Selection selection) {
        return switch (reader) {
            case DIRECT -> new DirectLogReader(endpoint, from, selection);
            case DEBEZIUM -> new EngineLogReader(endpoint, from, selection);
        };
    }

    @Override
    public boolean checkServer(Connection connection, List<TableName> tables, Findings findings) throws SQLException {
        Session session = new Session(connection);
        boolean visible = new LogChecks(session, reader, findings).check(tables);
        if (visible && start.orElse(null) instanceof StartPosition.InFile file) {
            new BinaryLog(session)
                    .gap(file.position())
                    .ifPresent(gap -> findings.add(
                            Finding.fault(gap).remedy("Correct start-position, or leave it out and take a snapshot.")));
        } else if (visible && start.orElse(null) instanceof StartPosition.After after && findings.isThorough()) {
            try {
                new GtidIndex(session).after(after.transactions());
            } catch (PenstockException e) {
                findings.add(Finding.fault(e));
            }
        }
        return visible;
    }

    @Override
    public Place start(boolean afterGap) throws SQLException {
        try (Session session = Session.open(endpoint)) {
            BinaryLog log = new BinaryLog(session);
            GtidIndex index = new GtidIndex(session);
            GtidIndex.Point end = index.end();
            GtidIndex.Point point = end;
            if (start.orElse(null) instanceof StartPosition.InFile file) {
                point = index.at(file.position());
            } else if (start.orElse(null) instanceof StartPosition.After after) {
                point = index.after(after.transactions());
            }
            return new Place(
                    log.identity(),
                    Bookmark.at(point.position()),
                    point.gtids(),
                    start.isPresent() ? end.position() : null,
                    new Catalog(session).databases());
        }
    }

    @Override
    public Optional<PenstockException> gap(Place saved) throws SQLException {
        try (Session session = Session.open(endpoint)) {
            BinaryLog log = new BinaryLog(session);
            String server = log.identity();
            if (server.equals(saved.server())) {
                return log.gap(saved.bookmark().start());
            }
            try {
                resumed = moved(saved, server, new GtidIndex(session));
                return Optional.empty();
            } catch (PenstockException e) {
                return Optional.of(
                        PenstockException.external("The saved position is in the log of the server " + saved.server()
                                        + ", but " + endpoint + " is the server " + server + ". " + e.getMessage())
                                .remedy("Point url at the first server. Or: " + LogFailures.RELOAD_ALL));
            }
        }
    }

    /** The same place in the log of a server that has taken over. */
    private static Place moved(Place saved, String server, GtidIndex index) throws SQLException {
        Gtids done = Gtids.parse(saved.gtids());
        if (!done.isExact() || saved.gtids().isEmpty()) {
            throw PenstockException.external(
                    "Only GTIDs can tell the same place there, and the first server did not give them all");
        }
        if (!saved.bookmark().isBetweenTransactions() || saved.definedAt() != null) {
            throw PenstockException.external(
                    "The position is inside a transaction, or not yet far from start-position");
        }
        return new Place(server, Bookmark.at(index.after(done).position()), saved.gtids(), null, saved.databases());
    }

    @Override
    public DatabasePosition<TableDefinition, LogPosition, Place> resume(
            DatabasePosition<TableDefinition, LogPosition, Place> saved) {
        if (resumed == null) {
            return saved;
        }
        LOG.info("{} is another server now. Going on by GTID, from {} in its log.", endpoint, resumed);
        Inventory<TableDefinition, LogPosition> inventory = saved.inventory();
        // A cut in the first server's log means nothing in this one.
        return saved.at(resumed)
                .with(Inventory.of(
                        inventory.selection(),
                        inventory.tables().stream()
                                .map(table -> table.coverage().segments().isEmpty() ? table : table.reloading())
                                .toList()));
    }

    @Override
    public void mark() throws SQLException {
        try (Session session = Session.open(endpoint)) {
            mark = new BinaryLog(session).end();
        }
    }

    @Override
    public boolean hasReachedMark(Place place) {
        return isPast(place, requireNonNull(mark)) && comparison.isSettled();
    }

    @Override
    public boolean isPast(Place place, LogPosition cut) {
        return !place.bookmark().start().isBefore(cut);
    }

    @Override
    public Advance<TableDefinition, LogPosition, Place> advance(
            DatabasePosition<TableDefinition, LogPosition, Place> position) throws InterruptedException {
        Place place = requireNonNull(position.bookmark());
        comparison.follow(position.inventory());
        comparison.requireNoDifference(place);
        if (comparison.isDue(idle)) {
            try {
                comparison.compare();
            } catch (SQLException e) {
                throw ServerFailures.explain(endpoint, e);
            }
            return Advance.to(position);
        }
        if (follower == null) {
            follower = followers.apply(place);
        }
        Advance<TableDefinition, LogPosition, Place> advance = follower.advance(position);
        comparison.follow(advance.position().inventory());
        idle = advance.position().equals(position);
        return advance;
    }

    @Override
    public Amount backlog(Connection connection, Place place) throws SQLException {
        return new Amount(
                new BinaryLog(new Session(connection))
                        .bytesAfter(place.bookmark().start()),
                Amount.Unit.BYTES);
    }

    @Override
    public Duration silence() {
        return follower == null ? Duration.ZERO : follower.silence();
    }

    @Override
    public void close() {
        if (follower != null) {
            follower.close();
        }
    }
}
