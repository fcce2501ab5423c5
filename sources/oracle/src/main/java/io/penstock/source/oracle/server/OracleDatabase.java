package io.penstock.source.oracle.server;

import static java.util.stream.Collectors.joining;

import io.penstock.jdbc.read.Cursor;
import io.penstock.jdbc.read.Database;
import io.penstock.jdbc.read.Query;
import io.penstock.jdbc.read.TableReader;
import io.penstock.jdbc.read.View;
import io.penstock.source.oracle.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Findings;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Reads tables by flashback queries. A cut is an SCN, and holds all that was committed at or before it. */
public final class OracleDatabase implements Database<TableDefinition, Long> {
    private static final Duration PAUSE = Duration.ofSeconds(1);

    /** How the log is followed. */
    public enum Following {
        NOT_AT_ALL,
        FROM_NOW,
        /** From a {@code start-position}, at which the tables may have had other columns than now. */
        FROM_EARLIER
    }

    private final Endpoint endpoint;
    private final Following following;
    private final Map<Connection, Long> cuts = Collections.synchronizedMap(new WeakHashMap<>());

    public OracleDatabase(Endpoint endpoint, Following following) {
        this.endpoint = endpoint;
        this.following = following;
    }

    @Override
    public Connection connect() throws SQLException {
        return endpoint.connect();
    }

    @Override
    public List<TableName> tables(Connection connection) throws SQLException {
        return new Catalog(connection).tables();
    }

    /** With no lock: a definition holds at an SCN if it reads the same before and after it. */
    @Override
    public View<TableDefinition, Long> describe(Connection connection, TableName table) throws SQLException {
        Catalog catalog = new Catalog(connection);
        while (true) {
            Optional<TableDefinition> before = find(catalog, table);
            Long cut = following == Following.FROM_NOW ? RedoLog.now(connection) : null;
            if (cut == null || find(catalog, table).equals(before)) {
                return before.map(definition ->
                                following == Following.FROM_EARLIER ? definition.unnumbered() : definition)
                        .<View<TableDefinition, Long>>map(definition -> new View.Open<>(definition, cut))
                        .orElse(new View.Missing<>(cut));
            }
        }
    }

    private Optional<TableDefinition> find(Catalog catalog, TableName table) throws SQLException {
        return catalog.exists(table) ? Optional.of(definition(catalog, table)) : Optional.empty();
    }

    private TableDefinition definition(Catalog catalog, TableName table) throws SQLException {
        Findings findings = new Findings(Findings.Occasion.START);
        TableDefinition definition = definition(catalog, table, findings);
        findings.enforce();
        return definition;
    }

    private TableDefinition definition(Catalog catalog, TableName table, Findings findings) throws SQLException {
        TableDefinition definition = catalog.definition(table);
        if (following != Following.NOT_AT_ALL) {
            catalog.checkMinable(definition, findings);
        }
        return definition;
    }

    @Override
    public Optional<TableDefinition> examine(Connection connection, TableName table, boolean copied, Findings findings)
            throws SQLException {
        Catalog catalog = new Catalog(connection);
        if (!catalog.exists(table)) {
            return Optional.empty();
        }
        Grants grants = new Grants(connection, endpoint.user(), findings);
        if (copied) {
            grants.checkPolicies(table);
        }
        if (copied && findings.isThorough()) {
            grants.checkCopying(table);
        }
        return Optional.of(definition(catalog, table, findings));
    }

    /**
     * The lock keeps DDL out while the SCN and the definition are read, and lets every other statement pass. DDL that comes
     * later makes the readers' queries fail, so no rows are read under a definition that is not theirs.
     */
    @Override
    public View<TableDefinition, Long> begin(TableName table, Connection control, List<Connection> readers)
            throws SQLException {
        Catalog catalog = new Catalog(control);
        long before = RedoLog.now(control);
        if (!catalog.exists(table)) {
            return new View.Missing<>(following == Following.NOT_AT_ALL ? null : before);
        }
        Findings findings = new Findings(Findings.Occasion.START);
        new Grants(control, endpoint.user(), findings).checkPolicies(table);
        findings.enforce();
        try {
            Sql.execute(control, "LOCK TABLE " + Sql.table(table) + " IN ROW SHARE MODE WAIT " + PAUSE.toSeconds());
            long cut = RedoLog.now(control);
            TableDefinition definition = definition(catalog, table);
            List<String> partitions = catalog.partitions(table);
            // For a few seconds after DDL, a table cannot be read at an SCN.
            Sql.execute(control, "SELECT 1 FROM " + Sql.table(table) + " AS OF SCN " + cut + " WHERE ROWNUM = 1");
            control.rollback();
            readers.forEach(reader -> cuts.put(reader, cut));
            return new View.Open<>(definition, following == Following.NOT_AT_ALL ? null : cut, partitions, true);
        } catch (SQLException e) {
            if (!ServerFailures.BUSY.contains(e.getErrorCode())
                    && !ServerFailures.OUTDATED.contains(e.getErrorCode())) {
                throw e;
            }
            control.rollback();
            LockSupport.parkNanos(PAUSE.toNanos());
            return new View.Busy<>();
        }
    }

    @Override
    public void end(Connection reader) {
        cuts.remove(reader);
    }

    @Override
    public long estimateRows(Connection connection, TableName table) throws SQLException {
        return Sql.list(
                        connection,
                        "SELECT num_rows FROM all_tables WHERE owner = ? AND table_name = ?",
                        row -> row.getLong(1),
                        table.namespace(),
                        table.name())
                .stream()
                .findFirst()
                .orElse(0L);
    }

    @Override
    public TableReader reader(TableDefinition definition) {
        return new OracleTableReader(
                definition, following != Following.NOT_AT_ALL, connection -> Optional.ofNullable(cuts.get(connection)));
    }

    /** The other tables that a TRUNCATE ... CASCADE of a table reaches. */
    public Set<TableName> dependents(TableName table) {
        try (Connection connection = connect()) {
            return new Catalog(connection).dependents(table);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Some columns of one row as they were at an SCN; empty if no row had that key. */
    public Optional<Row> lookUp(
            Connection connection, TableDefinition table, List<Object> key, List<String> columns, long scn)
            throws SQLException {
        TableReader reader = new OracleTableReader(table, true, unused -> Optional.of(scn));
        String where = IntStream.range(0, key.size())
                .mapToObj(i -> reader.quote(table.key().get(i)) + " = "
                        + reader.literal(table.key().get(i), key.get(i)))
                .collect(joining(" AND ", " WHERE ", ""));
        Cursor cursor = reader.select(connection, new Query(columns, "", where, 2));
        Row found = null;
        for (Row row = cursor.next(); row != null; row = cursor.next()) {
            found = row;
        }
        return Optional.ofNullable(found);
    }

    @Override
    public PenstockException explain(SQLException failure) {
        // Of a view of the catalog, that it does not exist means that a privilege is missing.
        return ServerFailures.OUTDATED.contains(failure.getErrorCode())
                        && failure.getErrorCode() != ServerFailures.NO_SUCH_TABLE
                ? PenstockException.transientFailure("A table can no longer be read as it was: "
                                + String.valueOf(failure.getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse(""))
                        .remedy("Keep DDL away while it is copied, or raise UNDO_RETENTION.")
                        .because(failure)
                : ServerFailures.explain(endpoint, failure);
    }
}
