package io.penstock.source.mysql.snapshot;

import io.penstock.jdbc.read.SnapshotView;
import io.penstock.source.mysql.log.BinlogOffset;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.MySqlCatalog;
import io.penstock.source.mysql.server.MySqlFailures;
import io.penstock.source.mysql.server.MySqlSession;
import io.penstock.source.mysql.table.MySqlTable;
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
final class ConsistentSnapshotStarter {
    private static final int LOCK_WAIT_SECONDS = 1;
    private static final int LONGEST_SILENCE_SECONDS = 5;
    private static final int ATTEMPTS_AT_ONE_POSITION = 10;

    private final TableName table;
    private final MySqlSession guard;
    private final List<MySqlSession> readers;
    private final MySqlCatalog catalog;

    ConsistentSnapshotStarter(TableName table, MySqlSession guard, List<MySqlSession> readers) {
        this.table = table;
        this.guard = guard;
        this.readers = readers;
        catalog = new MySqlCatalog(guard);
    }

    /**
     * Empty if the table is not there. After a failure, the sessions may still hold locks.
     *
     * @param insist whether to take a write lock. A read lock yields to every writer, so that it is never granted on a table
     *     whose transactions overlap. A write lock gets its turn, but holds up readers too.
     */
    Optional<SnapshotView<MySqlTable, BinlogOffset>> begin(boolean positioned, boolean insist) throws SQLException {
        guard.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
        for (MySqlSession reader : readers) {
            reader.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
            reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        }
        Optional<MySqlCatalog.Storage> storage = catalog.storage(table);
        if (storage.isEmpty()) {
            return Optional.empty();
        }
        SnapshotView.Open<MySqlTable, BinlogOffset> view;
        if (positioned && !storage.get().hasSnapshots()) {
            storage.get().requireLogged(table);
            readers.get(0).execute("LOCK TABLES " + MySqlSession.quote(table) + " READ");
            view = view(new BinaryLog(guard).end(), false);
        } else {
            view = positioned && !guard.isMariaDb() ? underLock(insist) : withoutLock(positioned);
        }
        // The readers now keep DDL off the table, but some may have come just before.
        if (!catalog.storage(table).equals(storage)
                || !catalog.definition(table).equals(view.definition())) {
            throw new SQLException(table + " changed as its copy began", "HY000", MySqlFailures.DEFINITION_CHANGED);
        }
        return Optional.of(view);
    }

    /** If this process freezes or is cut off meanwhile, the server ends the guard's session, and the table's writers go on. */
    private SnapshotView.Open<MySqlTable, BinlogOffset> underLock(boolean exclusive) throws SQLException {
        guard.execute("SET SESSION wait_timeout = " + LONGEST_SILENCE_SECONDS);
        guard.execute("LOCK TABLES " + MySqlSession.quote(table) + (exclusive ? " WRITE" : " READ"));
        startSnapshots();
        SnapshotView.Open<MySqlTable, BinlogOffset> view = view(new BinaryLog(guard).end(), true);
        if (exclusive) {
            guard.execute("UNLOCK TABLES");
        }
        for (MySqlSession reader : readers) {
            pin(reader);
        }
        guard.execute("UNLOCK TABLES");
        guard.execute("SET SESSION wait_timeout = DEFAULT");
        return view;
    }

    private SnapshotView.Open<MySqlTable, BinlogOffset> withoutLock(boolean positioned) throws SQLException {
        guard.execute("START TRANSACTION");
        pin(guard);
        List<BinlogOffset> positions = new ArrayList<>();
        int attempts = 0;
        do {
            startSnapshots();
            positions.clear();
            for (MySqlSession reader : positioned ? readers : List.<MySqlSession>of()) {
                positions.add(new BinaryLog(reader).ofSnapshot());
            }
        } while (Set.copyOf(positions).size() > 1 && ++attempts < ATTEMPTS_AT_ONE_POSITION);
        for (MySqlSession reader : readers) {
            pin(reader);
        }
        guard.execute("COMMIT");
        return view(positioned ? positions.get(0) : null, Set.copyOf(positions).size() <= 1);
    }

    private void startSnapshots() throws SQLException {
        for (MySqlSession reader : readers) {
            reader.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        }
    }

    /** A transaction that has read a table keeps DDL off it. */
    private void pin(MySqlSession session) throws SQLException {
        session.query("SELECT 1 FROM " + MySqlSession.quote(table) + " LIMIT 1");
    }

    private SnapshotView.Open<MySqlTable, BinlogOffset> view(@Nullable BinlogOffset position, boolean shared)
            throws SQLException {
        return new SnapshotView.Open<>(catalog.definition(table), position, catalog.partitions(table), shared);
    }
}
