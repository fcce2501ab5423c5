package io.penstock.source.mysql.snapshot;

import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.state.Advance;
import io.penstock.source.mysql.state.MySqlPosition;
import io.penstock.source.mysql.state.TableState;
import io.penstock.source.mysql.state.TableState.Stage;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the tables that need a copy through their stages, one event at a time. */
public final class Copier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
    private static final Set<Integer> CONTENTION =
            Set.of(ServerFailures.LOCK_TIMEOUT, ServerFailures.DEADLOCK, ServerFailures.DEFINITION_CHANGED);
    private static final int ATTEMPTS_PER_WRITE_LOCK = 5;
    private static final int ATTEMPTS_PER_WARNING = 30;

    private final Endpoint endpoint;
    private final RowDecoder.Style style;
    private @Nullable Scanner scanner;
    private @Nullable TableScan scan;
    private boolean started;
    private int failedAttempts;

    public Copier(Endpoint endpoint, RowDecoder.Style style) {
        this.endpoint = endpoint;
        this.style = style;
    }

    /** The next step of a table's copy. It has no event and does not move while the table is locked by others. */
    public Advance advance(MySqlPosition position, TableState table) {
        try {
            if (scanner == null) {
                scanner = new Scanner(endpoint, style);
            }
            if (scan == null) {
                return open(scanner, position, table);
            }
            return started ? read(scanner, scan, position) : announce(scan, position, table);
        } catch (SQLException e) {
            throw ServerFailures.explain(endpoint, e).at("the snapshot of " + table.name());
        }
    }

    private Advance open(Scanner sessions, MySqlPosition position, TableState table) throws SQLException {
        // If the table turns out to be gone, nothing that the log says of it up to here can matter.
        LogPosition before = style.changing() ? sessions.endOfLog() : null;
        boolean insist = failedAttempts % ATTEMPTS_PER_WRITE_LOCK == 1;
        try {
            scan = sessions.start(table.name(), insist).orElse(null);
        } catch (SQLException e) {
            // A read-only replica grants no write lock, which leaves the next try at a read lock.
            if (!CONTENTION.contains(e.getErrorCode()) && !(insist && e.getErrorCode() == ServerFailures.READ_ONLY)) {
                throw e;
            }
            if (++failedAttempts % ATTEMPTS_PER_WARNING == ATTEMPTS_PER_WRITE_LOCK) {
                LOG.warn("Waiting to copy {}: a long transaction or a schema change holds a lock on it", table.name());
            }
            close();
            return Advance.to(position);
        }
        failedAttempts = 0;
        if (scan != null) {
            return announce(scan, position, table);
        }
        MySqlPosition after = with(position, new TableState(table.name(), Stage.MISSING, null, before));
        return table.definition() == null ? Advance.to(after) : Advance.by(drop(table.definition()), after);
    }

    private Advance announce(TableScan open, MySqlPosition position, TableState table) {
        TableDefinition known = table.definition();
        if (known != null && !new RowDecoder(known, style).schema().equals(open.schema())) {
            return Advance.by(drop(known), with(position, TableState.of(table.name(), Stage.NEW)));
        }
        if (table.stage() == Stage.NEW) {
            return Advance.by(
                    SchemaChange.create(open.schema()),
                    with(position, TableState.of(open.table(), Stage.AWAITED, null)));
        }
        started = true;
        return Advance.by(
                boundary(open, table.stage() == Stage.COPYING ? Phase.RESTARTED : Phase.STARTED),
                with(position, TableState.of(open.table(), Stage.COPYING, null)));
    }

    private Advance read(Scanner sessions, TableScan open, MySqlPosition position) throws SQLException {
        List<Change> rows = open.next();
        if (!rows.isEmpty()) {
            return Advance.by(ChangeBatch.of(open.schema(), rows), position);
        }
        sessions.finish();
        scan = null;
        started = false;
        return Advance.by(
                boundary(open, Phase.FINISHED),
                with(position, TableState.of(open.table(), Stage.LOADED, open.position())));
    }

    private SchemaChange drop(TableDefinition table) {
        return SchemaChange.drop(new RowDecoder(table, style).schema());
    }

    private static SnapshotBoundary boundary(TableScan scan, Phase phase) {
        return SnapshotBoundary.of(scan.schema(), phase, SnapshotBoundary.Scope.WHOLE_TABLE);
    }

    private static MySqlPosition with(MySqlPosition position, TableState table) {
        return position.with(position.inventory().with(table));
    }

    /** Gives up the connections. A later copy makes new ones. */
    @Override
    public void close() {
        if (scanner != null) {
            scanner.close();
            scanner = null;
        }
    }
}
