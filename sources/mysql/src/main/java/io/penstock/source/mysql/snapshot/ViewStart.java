package io.penstock.source.mysql.snapshot;

import io.penstock.jdbc.read.View;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.type.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes some sessions see a table at one known position. A position that is merely queried beside a snapshot is off by the
 * commits in flight. MariaDB tells a snapshot's own position; on MySQL a guard keeps writers off the table for the moment
 * in which the snapshots start and the position is read.
 */
final class ViewStart {
    private static final int LOCK_WAIT_SECONDS = 1;
    private static final int ATTEMPTS_AT_ONE_POSITION = 10;

    private final TableName table;
    private final Session guard;
    private final List<Session> readers;
    private final Catalog catalog;

    ViewStart(TableName table, Session guard, List<Session> readers) {
        this.table = table;
        this.guard = guard;
        this.readers = readers;
        catalog = new Catalog(guard);
    }

    /**
     * Empty if the table is not there. After a failure, the sessions may still hold locks.
     *
     * @param insist whether to take a write lock. A read lock yields to every writer, so that it is never granted on a table
     *     whose transactions overlap. A write lock gets its turn, but holds up readers too.
     */
    Optional<View<TableDefinition, LogPosition>> begin(boolean positioned, boolean insist) throws SQLException {
        guard.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
        for (Session reader : readers) {
            reader.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
            reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        }
        Optional<Catalog.Storage> storage = catalog.storage(table);
        if (storage.isEmpty()) {
            return Optional.empty();
        }
        View.Open<TableDefinition, LogPosition> view;
        if (positioned && !storage.get().hasSnapshots()) {
            storage.get().requireLogged(table);
            readers.get(0).execute("LOCK TABLES " + Session.quote(table) + " READ");
            view = view(new BinaryLog(guard).end(), false);
        } else {
            view = positioned && !guard.isMariaDb() ? underLock(insist) : withoutLock(positioned);
        }
        // The readers now keep DDL off the table, but some may have come just before.
        if (!catalog.storage(table).equals(storage)
                || !catalog.definition(table).equals(view.definition())) {
            throw new SQLException(table + " changed as its copy began", "HY000", ServerFailures.DEFINITION_CHANGED);
        }
        return Optional.of(view);
    }

    private View.Open<TableDefinition, LogPosition> underLock(boolean exclusive) throws SQLException {
        guard.execute("LOCK TABLES " + Session.quote(table) + (exclusive ? " WRITE" : " READ"));
        startSnapshots();
        View.Open<TableDefinition, LogPosition> view = view(new BinaryLog(guard).end(), true);
        if (exclusive) {
            guard.execute("UNLOCK TABLES");
        }
        for (Session reader : readers) {
            pin(reader);
        }
        guard.execute("UNLOCK TABLES");
        return view;
    }

    private View.Open<TableDefinition, LogPosition> withoutLock(boolean positioned) throws SQLException {
        guard.execute("START TRANSACTION");
        pin(guard);
        List<LogPosition> positions = new ArrayList<>();
        int attempts = 0;
        do {
            startSnapshots();
            positions.clear();
            for (Session reader : positioned ? readers : List.<Session>of()) {
                positions.add(new BinaryLog(reader).ofSnapshot());
            }
        } while (Set.copyOf(positions).size() > 1 && ++attempts < ATTEMPTS_AT_ONE_POSITION);
        for (Session reader : readers) {
            pin(reader);
        }
        guard.execute("COMMIT");
        return view(positioned ? positions.get(0) : null, Set.copyOf(positions).size() <= 1);
    }

    private void startSnapshots() throws SQLException {
        for (Session reader : readers) {
            reader.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        }
    }

    /** A transaction that has read a table keeps DDL off it. */
    private void pin(Session session) throws SQLException {
        session.query("SELECT 1 FROM " + Session.quote(table) + " LIMIT 1");
    }

    private View.Open<TableDefinition, LogPosition> view(@Nullable LogPosition position, boolean shared)
            throws SQLException {
        return new View.Open<>(catalog.definition(table), position, catalog.partitions(table), shared);
    }
}
