package io.penstock.source.mysql.snapshot;

import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.type.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Starts scans. A position that is merely queried beside a snapshot is off by the commits in flight, so a second
 * session keeps writers off the table for the moment in which the snapshot starts and the position is read.
 */
final class Scanner implements AutoCloseable {
    private static final int LOCK_WAIT_SECONDS = 1;

    private final RowDecoder.Style style;
    private final Session guard;
    private final Session reader;
    private final Catalog catalog;

    Scanner(Endpoint endpoint, RowDecoder.Style style) throws SQLException {
        this.style = style;
        guard = Session.open(endpoint);
        try {
            reader = Session.open(endpoint);
        } catch (SQLException e) {
            guard.close();
            throw e;
        }
        catalog = new Catalog(guard);
    }

    LogPosition endOfLog() throws SQLException {
        return new BinaryLog(guard).end();
    }

    /**
     * Starts a scan; empty if the table is not there.
     *
     * @param insist whether to take a write lock. A read lock yields to every writer, so that it is never granted on a
     *     table whose transactions overlap. A write lock gets its turn, but holds up readers too.
     */
    Optional<TableScan> start(TableName table, boolean insist) throws SQLException {
        for (Session session : List.of(guard, reader)) {
            session.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
        }
        reader.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        try {
            return style.changing() ? startLocked(table, insist) : startUnlocked(table);
        } catch (SQLException e) {
            if (e.getErrorCode() == ServerFailures.NO_SUCH_TABLE
                    || e.getErrorCode() == ServerFailures.NO_SUCH_DATABASE) {
                return Optional.empty();
            }
            throw e;
        } finally {
            guard.execute("UNLOCK TABLES");
        }
    }

    private Optional<TableScan> startLocked(TableName table, boolean insist) throws SQLException {
        boolean exclusive = insist
                && catalog.storage(table).filter(Catalog.Storage::hasSnapshots).isPresent();
        guard.execute("LOCK TABLES " + Session.quote(table) + (exclusive ? " WRITE" : " READ"));
        Optional<Catalog.Storage> storage = catalog.storage(table);
        if (storage.isEmpty()) {
            return Optional.empty();
        }
        reader.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        LogPosition position = endOfLog();
        RowDecoder decoder = new RowDecoder(catalog.definition(table), style);
        if (!exclusive) {
            return Optional.of(new TableScan(reader, decoder, position));
        }
        guard.execute("UNLOCK TABLES");
        return Optional.of(verified(new TableScan(reader, decoder, position), storage.get()));
    }

    private Optional<TableScan> startUnlocked(TableName table) throws SQLException {
        Optional<Catalog.Storage> storage = catalog.storage(table);
        if (storage.isEmpty()) {
            return Optional.empty();
        }
        RowDecoder decoder = new RowDecoder(catalog.definition(table), style);
        return Optional.of(verified(new TableScan(reader, decoder, null), storage.get()));
    }

    /** An open scan keeps DDL off its table, but some may have come just before. */
    private TableScan verified(TableScan scan, Catalog.Storage storage) throws SQLException {
        TableName name = scan.table().name();
        if (!catalog.storage(name).equals(Optional.of(storage))
                || !catalog.definition(name).equals(scan.table())) {
            throw new SQLException(name + " changed as its copy began", "HY000", ServerFailures.DEFINITION_CHANGED);
        }
        return scan;
    }

    /** Ends the transaction of a scan that has been read to its end. */
    void finish() throws SQLException {
        reader.execute("COMMIT");
    }

    @Override
    public void close() {
        reader.abort();
        guard.close();
    }
}
