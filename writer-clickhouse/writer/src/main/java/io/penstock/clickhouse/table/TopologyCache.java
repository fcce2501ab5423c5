package io.penstock.clickhouse.table;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerReach;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.option.Settings;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Learns how the servers stand to each other, once for each database and cluster. Safe to use from several threads. */
public final class TopologyCache {
    private final QueryRunner queries;
    private final Map<String, Boolean> databases = new ConcurrentHashMap<>();
    private final Map<String, Boolean> clusters = new ConcurrentHashMap<>();

    public TopologyCache(QueryRunner queries) {
        this.queries = queries;
    }

    /** Whether a database passes its tables' definitions to its replicas. Such a one refuses ON CLUSTER. */
    public boolean replicatesDefinitions(String database) {
        return queries.call(node -> node.profile().isCloud())
                || databases.computeIfAbsent(
                        database,
                        name -> queries.hasRows("system.databases WHERE engine IN ('Replicated', 'Shared') AND name = "
                                + SqlText.literal(name)));
    }

    public TablePlacement placementIn(String database, Settings settings) {
        return new TablePlacement(definitionsIn(database, TableOptions.cluster(settings)), reach());
    }

    private TablePlacement.Definitions definitionsIn(String database, Optional<String> cluster) {
        if (replicatesDefinitions(database) || cluster.filter(this::hasReplicas).isPresent()) {
            return TablePlacement.Definitions.GO_TO_REPLICAS;
        }
        return cluster.isPresent() ? TablePlacement.Definitions.GO_TO_SHARDS : TablePlacement.Definitions.STAY_LOCAL;
    }

    private boolean hasReplicas(String cluster) {
        return clusters.computeIfAbsent(
                cluster,
                name -> queries.hasRows("system.clusters WHERE replica_num > 1 AND cluster = "
                        + SqlText.literal(new ClickHouseCatalog(queries).expandMacros(name))));
    }

    private ServerReach.Extent reach() {
        return queries.call(queries.server().reach()::extent);
    }

    /** Fails if the servers would each get some of an insert's rows. A Distributed table places them itself, and so those of its views. */
    public void requireSameRowsEverywhere(ReceivingTables receiving) {
        if (receiving.table().sharding().isPresent()) {
            return;
        }
        for (ReceivingTable each : receiving.all()) {
            if (each.table().sharding().isEmpty() && !each.discardsRows()) {
                requireSameRowsEverywhere(
                        each.storage(), each.table().definition().engineName());
            }
        }
    }

    /** The same for one table that is not Distributed. */
    public void requireSameRowsEverywhere(TableId id, EngineName engine) {
        new TablePlacement(TablePlacement.Definitions.STAY_LOCAL, reach())
                .obstacleToWriting(id, engine)
                .ifPresent(obstacle -> {
                    throw obstacle;
                });
        if (!engine.usesKeeper()) {
            queries.server()
                    .reach()
                    .relyOnOneServer(
                            () -> TablePlacement.notReplicated(id, engine).stoppingPipeline());
        }
    }
}
