package io.penstock.clickhouse.store;

import io.penstock.clickhouse.check.GrantChecks;
import io.penstock.clickhouse.client.ErrorCode;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerNode;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.send.InsertSettings;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.SyncedReader;
import io.penstock.clickhouse.table.TablePlacement;
import io.penstock.clickhouse.table.TopologyCache;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Findings;
import io.penstock.spi.option.Settings;
import io.penstock.spi.store.StateLock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One pipeline's rows in the state database. A read sees every insert that was answered before it began, on any replica: most replicas have an
 * insert before it is answered, and the one that is read syncs first. No read or change is retried here. Safe to use from any thread.
 */
final class StateDatabase implements AutoCloseable {
    private static final String PRIVILEGES = "CREATE DATABASE, CREATE TABLE, SELECT, INSERT, ALTER DELETE";

    private final QueryRunner queries;
    private final String database;
    private final Settings target;
    private final Map<StateTable, EngineName> engines = new ConcurrentHashMap<>();
    private volatile boolean isCreated;

    StateDatabase(QueryRunner queries, String database, Settings target) {
        this.queries = queries;
        this.database = database;
        this.target = target;
    }

    String pipeline() {
        return queries.context().pipeline();
    }

    String location() {
        return "clickhouse:" + database + "/" + pipeline();
    }

    <T> T retry(Supplier<T> call) {
        return queries.context().retry(call);
    }

    /** Creates what is missing. It fails if the servers that requests can reach would not all have the same state. */
    void create() {
        if (isCreated) {
            return;
        }
        TopologyCache topology = new TopologyCache(queries);
        ClickHouseCatalog catalog = new ClickHouseCatalog(queries);
        String onCluster = topology.replicatesDefinitions(database) ? "" : TableOptions.onCluster(target);
        for (StateTable table : StateTable.values()) {
            Optional<EngineName> existing = explained(() -> queries.call(node -> engineOf(table, node)));
            EngineName engine = checkedEngine(table, existing, topology);
            if (existing.isEmpty()) {
                explained(() -> {
                    catalog.createDatabase(database, onCluster);
                    return queries.query(table.creation(database, onCluster, engine), Map.of());
                });
            }
            topology.requireSameRowsEverywhere(table.in(database), engine);
        }
        isCreated = true;
    }

    private EngineName checkedEngine(StateTable table, Optional<EngineName> existing, TopologyCache topology) {
        TablePlacement placement = topology.placementIn(database, target);
        EngineName engine = existing.orElseGet(() -> table.engine(placement));
        (existing.isPresent()
                        ? placement.obstacleToWriting(table.in(database), engine)
                        : placement.obstacleToCreating(table.in(database), engine))
                .ifPresent(obstacle -> {
                    throw obstacle;
                });
        return engine;
    }

    /** What would keep {@link #create} and the changes after it from working. */
    void check(Findings findings) {
        TopologyCache topology = new TopologyCache(queries);
        GrantChecks grants = new GrantChecks(queries);
        if (!new ClickHouseCatalog(queries).hasDatabase(database)) {
            grants.need(StateTable.LEASES.in(database), "CREATE DATABASE");
        }
        for (StateTable table : StateTable.values()) {
            Optional<EngineName> existing = queries.call(node -> engineOf(table, node));
            if (existing.isEmpty()) {
                grants.need(table.in(database), "CREATE TABLE");
            }
            grants.need(table.in(database), "SELECT", "INSERT", "ALTER DELETE");
            if (checkedEngine(table, existing, topology).isReplicated()) {
                grants.need(table.in(database), "SYSTEM SYNC REPLICA");
            }
        }
        grants.missingGrants(queries.column("SELECT currentUser()").get(0)).forEach(findings::add);
    }

    private Optional<EngineName> engineOf(StateTable table, ServerNode node) {
        if (!engines.containsKey(table)) {
            QueryRunner.rows(
                            "SELECT engine FROM system.tables WHERE "
                                    + table.in(database).condition("name"),
                            sql -> node.query(sql, Map.of()))
                    .forEach(row -> engines.put(table, EngineName.of(row.get(0))));
        }
        return Optional.ofNullable(engines.get(table));
    }

    /**
     * Selects from the pipeline's rows, in RowBinary. There are none where no pipeline has run yet.
     *
     * @param rest follows the condition on the pipeline
     */
    ByteSource select(String columns, StateTable table, String rest) {
        TableId id = table.in(database);
        String sql = "SELECT " + columns + " FROM " + id.sql() + " WHERE pipeline = " + SqlText.literal(pipeline())
                + " " + rest;
        try {
            return new ByteSource(call(node -> SyncedReader.after(
                    engineOf(table, node).filter(EngineName::isReplicated).stream()
                            .map(engine -> "SYSTEM SYNC REPLICA " + id.sql() + " LIGHTWEIGHT")
                            .toList(),
                    node,
                    latest -> node.query(sql, latest))));
        } catch (PenstockException e) {
            if (!isCreated && (ErrorCode.UNKNOWN_TABLE.caused(e) || ErrorCode.UNKNOWN_DATABASE.caused(e))) {
                return new ByteSource(new byte[0]);
            }
            throw e;
        }
    }

    /** A row with the pipeline's name in it, to which the other columns are to be added. */
    ByteSink newRow() {
        ByteSink row = new ByteSink(Byte.MAX_VALUE);
        row.writeString(pipeline());
        return row;
    }

    void insert(StateTable table, List<String> columns, StateLock.Content rows) {
        insert(table, columns, rows, UUID.randomUUID().toString());
    }

    /** Of the inserts with one token, the table of leases mostly keeps only the first. */
    void insert(StateTable table, List<String> columns, StateLock.Content rows, String token) {
        Map<String, String> settings = ServerNode.with(InsertSettings.ALL, Map.of("insert_deduplication_token", token));
        List<String> all =
                Stream.concat(Stream.of("pipeline"), columns.stream()).toList();
        call(node -> {
            node.insert(table.in(database), all, rows, settings);
            return true;
        });
    }

    /** The key is the rest of the partition's, after the pipeline, as SQL. */
    void dropPartition(StateTable table, String key) {
        String sql = "ALTER TABLE " + table.in(database).sql() + " DROP PARTITION (" + SqlText.literal(pipeline())
                + ", " + key + ")";
        call(node -> node.query(sql, Map.of()));
    }

    private <T> T call(Function<ServerNode, T> call) {
        return explained(() -> queries.server().call(call));
    }

    /** No table of the pipeline is to blame for a failure here. */
    private <T> T explained(Supplier<T> work) {
        try {
            return work.get();
        } catch (PenstockException e) {
            if (ErrorCode.ACCESS_DENIED.caused(e)) {
                e.remedy("The state takes " + PRIVILEGES + " on the database " + database
                        + ". 'penstock check FILE' prints the grant.");
            }
            throw e.at(location()).stoppingPipeline();
        }
    }

    @Override
    public void close() {
        queries.server().close();
    }
}
