package io.penstock.jdbc.snapshot;

import io.penstock.jdbc.option.Interruption;
import io.penstock.jdbc.read.Database;
import io.penstock.jdbc.read.KeyOrder;
import io.penstock.jdbc.read.TableReader;
import io.penstock.jdbc.read.View;
import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.Coverage;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Range;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.state.TableState.Stage;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.event.SnapshotBoundary.Scope;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the tables that need a copy through their stages, one event at a time. */
public final class Copier<D, C, B> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
    private static final int ATTEMPTS_PER_WARNING = 30;
    private static final int ATTEMPTS_BEFORE_WARNING = 5;

    /** A table that the readers see at a cut. */
    private record Sight<D, C>(View.Open<D, C> view, TableReader reader, long beganNanos) {
        TableSchema schema() {
            return reader.schema();
        }
    }

    private final Database<D, C> database;
    private final Tuning tuning;
    private final Readers<D, C> readers;
    private @Nullable Sight<D, C> sight;
    private @Nullable Pass pass;
    private boolean renewing;
    private int busyAttempts;

    public Copier(Database<D, C> database, Settings settings) {
        this.database = database;
        tuning = Tuning.of(settings);
        readers = new Readers<>(database, tuning.parallelism());
    }

    /** The next step of a table's copy. It has no event and does not move while the server keeps it waiting. */
    public Advance<D, C, B> advance(DatabasePosition<D, C, B> position, TableState<D, C> table)
            throws InterruptedException {
        try {
            if (sight == null) {
                return open(position, table);
            }
            return pass == null ? announce(sight, position, table) : read(sight, pass, position, table);
        } catch (SQLException e) {
            throw database.explain(e).at("the snapshot of " + table.name());
        }
    }

    private Advance<D, C, B> open(DatabasePosition<D, C, B> position, TableState<D, C> table) throws SQLException {
        View<D, C> view = readers.begin(table.name());
        if (view instanceof View.Busy) {
            if (++busyAttempts % ATTEMPTS_PER_WARNING == ATTEMPTS_BEFORE_WARNING) {
                LOG.warn("Waiting to copy {}: a long transaction or a schema change holds a lock on it", table.name());
            }
            return Advance.to(position);
        }
        busyAttempts = 0;
        if (view instanceof View.Open<D, C> open) {
            sight = new Sight<>(open, database.reader(open.definition()), System.nanoTime());
            return announce(sight, position, table);
        }
        renewing = false;
        Coverage<C> gone = Coverage.whole(((View.Missing<D, C>) view).cut());
        DatabasePosition<D, C, B> after =
                position.with(TableState.<D, C>of(table.name(), Stage.MISSING).at(Stage.MISSING, gone));
        D known = table.definition();
        return known == null ? Advance.to(after) : Advance.by(SchemaChange.drop(schemaOf(known)), after);
    }

    private Advance<D, C, B> announce(Sight<D, C> open, DatabasePosition<D, C, B> position, TableState<D, C> table) {
        D known = table.definition();
        D definition = open.view().definition();
        if (known != null
                && table.scope() != Scope.REPLACEMENT
                && !schemaOf(known).equals(open.schema())) {
            return Advance.to(position.with(table.reloading()));
        }
        if (table.stage() == Stage.NEW) {
            return Advance.by(
                    SchemaChange.create(open.schema()),
                    position.with(table.with(definition).at(Stage.AWAITED, Coverage.none())));
        }
        List<String> ordered = KeyOrder.of(open.reader()).columns();
        if (table.stage() == Stage.COPYING && definition.equals(known) && canResume(table, ordered)) {
            if (!renewing) {
                LOG.info("Resuming the copy of {}", table.name());
            }
            start(open, table.coverage());
            return Advance.to(position);
        }
        Phase phase = table.stage() == Stage.COPYING ? Phase.RESTARTED : Phase.STARTED;
        Scope scope = phase == Phase.STARTED || table.scope() == Scope.REPLACEMENT
                ? table.scope()
                : scopeOfRestart(open.schema());
        TableState<D, C> copying = table.with(definition).as(scope).at(Stage.COPYING, Coverage.splitBy(ordered));
        start(open, copying.coverage());
        SnapshotBoundary boundary = SnapshotBoundary.of(open.schema(), phase, scope);
        return Advance.by(known == null ? boundary : boundary.withPrevious(schemaOf(known)), position.with(copying));
    }

    private boolean canResume(TableState<D, C> table, List<String> ordered) {
        return (renewing || tuning.interruption() == Interruption.RESUME)
                && isDivisible(table)
                && table.coverage().columns().equals(ordered);
    }

    /** Whether the rest of a copy may be read at another cut. */
    private boolean isDivisible(TableState<D, C> table) {
        return !table.steady()
                && !table.coverage().torn()
                && !table.coverage().columns().isEmpty();
    }

    private Scope scopeOfRestart(TableSchema table) {
        if (tuning.interruption() != Interruption.KEEP) {
            return tuning.interruption() == Interruption.REPLACE ? Scope.REPLACEMENT : Scope.WHOLE_TABLE;
        }
        if (table.key().isEmpty()) {
            throw PenstockException.config(
                            table.name() + " has no primary key, so the rows of its interrupted copy cannot be kept")
                    .remedy("Set snapshot.on-interruption to truncate or replace.");
        }
        LOG.warn(
                "Copying {} again over the rows that were kept. Any that the source has deleted since will stay until verify --repair.",
                table.name());
        return Scope.OVERLAY;
    }

    private void start(Sight<D, C> open, Coverage<C> done) {
        KeyOrder order = KeyOrder.of(open.reader());
        List<Connection> connections =
                open.view().shared() ? readers.all() : readers.all().subList(0, 1);
        List<Range> gaps = done.gaps(Comparator.comparing(order::toKey, KeyOrder::compare));
        pass = new Pass(
                open.reader(),
                new Shares(open.reader(), gaps, open.view().partitions(), tuning, connections.size() > 1),
                connections);
        renewing = false;
    }

    private Advance<D, C, B> read(
            Sight<D, C> open, Pass running, DatabasePosition<D, C, B> position, TableState<D, C> table)
            throws SQLException, InterruptedException {
        if (running.isFinished()) {
            return finish(open, position, table);
        }
        Pass.Piece piece = running.next();
        if (piece == null || (piece.rows().isEmpty() && piece.covered() == null)) {
            return Advance.to(position);
        }
        Range covered = piece.covered();
        Coverage<C> coverage = covered == null
                ? table.coverage()
                : table.coverage().with(covered, open.view().cut());
        TableState<D, C> further = table.at(Stage.COPYING, coverage.withTorn(running.isTorn()));
        if (isDivisible(further)
                && System.nanoTime() - open.beganNanos()
                        > tuning.maxTransactionAge().toNanos()) {
            close();
            renewing = true;
        }
        return piece.rows().isEmpty()
                ? Advance.to(position.with(further))
                : Advance.by(ChangeBatch.of(open.schema(), piece.rows()), position.with(further));
    }

    private Advance<D, C, B> finish(Sight<D, C> open, DatabasePosition<D, C, B> position, TableState<D, C> table)
            throws SQLException {
        readers.end();
        pass = null;
        sight = null;
        C cut = open.view().cut();
        Coverage<C> coverage =
                cut == null || table.coverage().columns().isEmpty() ? Coverage.whole(cut) : table.coverage();
        return Advance.by(
                SnapshotBoundary.of(open.schema(), Phase.FINISHED, table.scope()),
                position.with(table.at(Stage.LOADED, coverage)));
    }

    /** How long the copy has waited for its next rows. A server that says that the table is locked has answered. */
    public Duration silence() {
        return pass == null ? Duration.ZERO : pass.silence();
    }

    private TableSchema schemaOf(D definition) {
        return database.reader(definition).schema();
    }

    /** Gives up the connections. A later copy makes new ones. */
    @Override
    public void close() {
        if (pass != null) {
            pass.cancel();
            readers.abort();
        }
        readers.close();
        pass = null;
        sight = null;
    }
}
