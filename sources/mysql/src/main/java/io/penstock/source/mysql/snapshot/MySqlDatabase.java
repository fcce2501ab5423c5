package io.penstock.source.mysql.snapshot;

import io.penstock.jdbc.read.Database;
import io.penstock.jdbc.read.TableReader;
import io.penstock.jdbc.read.View;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.Grants;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Findings;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** MySQL's tables, as the shared snapshot needs them. */
public final class MySqlDatabase implements Database<TableDefinition, LogPosition> {
    private static final Set<Integer> CONTENTION =
            Set.of(ServerFailures.LOCK_TIMEOUT, ServerFailures.DEADLOCK, ServerFailures.DEFINITION_CHANGED);
    private static final int ATTEMPTS_PER_WRITE_LOCK = 5;

    private final Endpoint endpoint;
    private final RowDecoder.Style style;
    private final boolean startsNow;
    private int failedAttempts;

    /** If the stream starts now, a table that is not copied is taken up where the log ends as it is described. */
    public MySqlDatabase(Endpoint endpoint, RowDecoder.Style style, boolean startsNow) {
        this.endpoint = endpoint;
        this.style = style;
        this.startsNow = startsNow;
    }

    @Override
    public Connection connect() throws SQLException {
        return Session.open(endpoint).connection();
    }

    @Override
    public List<TableName> tables(Connection connection) throws SQLException {
        return new Catalog(new Session(connection)).tables();
    }

    @Override
    public View<TableDefinition, LogPosition> describe(Connection connection, TableName table) throws SQLException {
        Session session = new Session(connection);
        Catalog catalog = new Catalog(session);
        try {
            TableDefinition definition = catalog.definition(table);
            if (!startsNow) {
                return new View.Open<>(definition, null);
            }
            // A definition holds at a position if it reads the same before and after it.
            LogPosition position = new BinaryLog(session).end();
            return definition.equals(catalog.definition(table))
                    ? new View.Open<>(definition, position)
                    : describe(connection, table);
        } catch (SQLException e) {
            if (!isMissing(e)) {
                throw e;
            }
            return new View.Missing<>(null);
        }
    }

    @Override
    public View<TableDefinition, LogPosition> begin(TableName table, Connection control, List<Connection> readers)
            throws SQLException {
        Session guard = new Session(control);
        // If the table turns out to be gone, nothing that the log says of it up to here can matter.
        LogPosition before = style.changing() ? new BinaryLog(guard).end() : null;
        boolean insist = failedAttempts % ATTEMPTS_PER_WRITE_LOCK == 1;
        try {
            Optional<View<TableDefinition, LogPosition>> view = new ViewStart(
                            table, guard, readers.stream().map(Session::new).toList())
                    .begin(style.changing(), insist);
            failedAttempts = 0;
            return view.orElse(new View.Missing<>(before));
        } catch (SQLException e) {
            if (isMissing(e)) {
                return new View.Missing<>(before);
            }
            // A read-only replica grants no write lock, which leaves the next try at a read lock.
            if (!CONTENTION.contains(e.getErrorCode()) && !(insist && e.getErrorCode() == ServerFailures.READ_ONLY)) {
                throw e;
            }
            failedAttempts++;
            return new View.Busy<>();
        }
    }

    @Override
    public Optional<TableDefinition> examine(Connection connection, TableName table, boolean copied, Findings findings)
            throws SQLException {
        Session session = new Session(connection);
        Catalog catalog = new Catalog(session);
        Grants grants = new Grants(session, findings);
        boolean readable = !copied || grants.checkSelect(table);
        Optional<Catalog.Storage> storage = style.changing() ? catalog.storage(table) : Optional.empty();
        storage.ifPresent(found -> found.requireLogged(table));
        if (copied
                && style.changing()
                && (!session.isMariaDb()
                        || storage.filter(found -> !found.hasSnapshots()).isPresent())) {
            grants.checkLock(table.namespace());
        }
        try {
            return Optional.of(catalog.definition(table));
        } catch (SQLException e) {
            if (readable && !isMissing(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == ServerFailures.NO_SUCH_TABLE
                || failure.getErrorCode() == ServerFailures.NO_SUCH_DATABASE;
    }

    @Override
    public void end(Connection reader) throws SQLException {
        Session session = new Session(reader);
        session.execute("COMMIT");
        session.execute("UNLOCK TABLES");
    }

    @Override
    public long estimateRows(Connection connection, TableName table) throws SQLException {
        Session session = new Session(connection);
        // MySQL would otherwise give statistics that are up to a day old. MariaDB reads this as a comment.
        session.execute("/*!80003 SET SESSION information_schema_stats_expiry = 0 */");
        return Long.parseLong(session.query(
                        "SELECT COALESCE(MAX(table_rows), 0) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        table.namespace(),
                        table.name())
                .get(0)
                .get(0));
    }

    @Override
    public TableReader reader(TableDefinition definition) {
        return new MySqlTableReader(definition, style);
    }

    @Override
    public PenstockException explain(SQLException failure) {
        return ServerFailures.explain(endpoint, failure);
    }
}
