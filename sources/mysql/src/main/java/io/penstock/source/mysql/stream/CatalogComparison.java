package io.penstock.source.mysql.stream;

import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.log.Place;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.table.TableDifference;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.TableName;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the definitions that were worked out from the log with the server's: all of them at the start, and each after any DDL on
 * its table. The catalog is ahead of the stream, so a difference counts only once the stream has come to where the catalog was
 * read, with no more DDL on that table.
 */
public final class CatalogComparison {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogComparison.class);

    /** While the stream is busy, the catalog is read no more often than this. */
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Difference(String words, LogPosition readBefore) {}

    private final Endpoint endpoint;

    /** Definitions go by identity, since DDL that was taken to change nothing must be checked too. */
    private final Set<TableDefinition> compared = Collections.newSetFromMap(new IdentityHashMap<>());

    private final IdentityHashMap<TableDefinition, Difference> differences = new IdentityHashMap<>();
    private List<TableDefinition> waiting = List.of();
    private @Nullable Inventory<TableDefinition, LogPosition> inventory;
    private long dueNanos = System.nanoTime();

    public CatalogComparison(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Notes the definitions that the stream has come to. */
    public void follow(Inventory<TableDefinition, LogPosition> latest) {
        if (!latest.equals(inventory)) {
            inventory = latest;
            Set<TableDefinition> tracked = Collections.newSetFromMap(new IdentityHashMap<>());
            latest.tables().stream()
                    .filter(table -> !table.needsCopy())
                    .map(TableState::definition)
                    .filter(Objects::nonNull)
                    .forEach(tracked::add);
            compared.retainAll(tracked);
            differences.keySet().retainAll(tracked);
            waiting =
                    tracked.stream().filter(table -> !compared.contains(table)).toList();
        }
    }

    /** Fails if a table is known to differ at a place that the stream has come to. */
    public void requireNoDifference(Place place) {
        differences.forEach((table, difference) -> {
            if (!place.bookmark().start().isBefore(difference.readBefore())) {
                throw PenstockException.external(table.name() + " is not as its schema changes in the binary log say: "
                                + difference.words())
                        .at(table.name() + " at " + place)
                        .remedy("Keep sql_log_bin ON for schema changes. Run penstock resync FILE " + table.name()
                                + ".");
            }
        });
    }

    /** Whether every table has been found as it is tracked. */
    public boolean isSettled() {
        return inventory != null && waiting.isEmpty() && differences.isEmpty();
    }

    public boolean isDue(boolean streamIsIdle) {
        return !waiting.isEmpty() && (streamIsIdle || System.nanoTime() - dueNanos >= 0);
    }

    /** Reads the catalog for the tables that wait. */
    public void compare() throws SQLException {
        try (Session session = Session.open(endpoint)) {
            for (TableDefinition table : waiting) {
                Optional<String> words =
                        read(session, table.name()).flatMap(actual -> TableDifference.between(table, actual));
                if (words.isPresent()) {
                    differences.put(table, new Difference(words.get(), new BinaryLog(session).end()));
                }
                compared.add(table);
            }
        }
        waiting = List.of();
        dueNanos = System.nanoTime() + INTERVAL_NANOS;
    }

    /** Empty if the table has since been dropped or become unreadable, which the stream has yet to meet, or is hidden from the user. */
    private Optional<TableDefinition> read(Session session, TableName table) throws SQLException {
        PenstockException failure;
        try {
            return Optional.of(new Catalog(session).definition(table));
        } catch (SQLException e) {
            failure = ServerFailures.explain(endpoint, e);
        } catch (PenstockException e) {
            failure = e;
        }
        if (failure.kind() == PenstockException.Kind.TRANSIENT) {
            throw failure;
        }
        LOG.debug("The columns of {} are not compared with the catalog: {}", table, failure.getMessage());
        return Optional.empty();
    }
}
