package io.penstock.clickhouse.table;

import io.penstock.clickhouse.client.ServerNode;
import io.penstock.clickhouse.config.BookkeepingColumn;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An existing table, as the server describes it.
 *
 * @param identity differs between two tables that held the name at different times
 * @param definition for a Distributed table, its own columns with its local table's engine and clauses
 * @param views the materialized views that inserts feed
 * @param hasExtras whether it has something that the definition leaves out: a codec, index, constraint or the like
 * @param averageRowBytes the uncompressed size of a stored row; 0 when unknown
 * @param mark the {@link CreationMark} in its comment; empty if it has none
 */
public record TargetTable(
        TableId id,
        String identity,
        TableDefinition definition,
        Optional<Sharding> sharding,
        List<TableId> views,
        boolean hasExtras,
        long averageRowBytes,
        String mark) {
    /** A table with no mark. */
    public TargetTable(
            TableId id,
            String identity,
            TableDefinition definition,
            Optional<Sharding> sharding,
            List<TableId> views,
            boolean hasExtras,
            long averageRowBytes) {
        this(id, identity, definition, sharding, views, hasExtras, averageRowBytes, "");
    }

    /** Whether Penstock designed it. Release 0.1.0 left no mark, so its tables are known by their deduplication window. */
    public boolean isDesignedByPenstock() {
        return sharding.isEmpty()
                && (!mark.isEmpty()
                        || TableDesigner.DEDUPLICATION_WINDOW.equals(
                                definition.settings().get(Deduplication.windowSetting(definition.engineName()))));
    }

    /** Whether Penstock designed it, and a table made from its definition would lack nothing. */
    public boolean canBeRedesigned() {
        return isDesignedByPenstock() && !hasExtras && obstacleToCopy().isEmpty();
    }

    /** What a Distributed table says of the tables behind it. The key is empty where it has none. */
    public record Sharding(String cluster, TableId local, String key, int shards) {
        /** Whether the same row can go to another shard each time that it is sent. */
        public boolean isRandom() {
            return SqlExpressions.isVolatile(key);
        }
    }

    /** The table that holds the rows: this one, or a Distributed table's local one. */
    public TableId storage() {
        return sharding.map(Sharding::local).orElse(id);
    }

    /** The expressions that decide where a row lies: its sorting, partition and sharding keys. */
    public List<String> placing() {
        List<String> placing = new ArrayList<>(definition.placing());
        sharding.ifPresent(each -> placing.add(each.key()));
        return placing;
    }

    /** Whether a row that is sent twice is sure to lie in one place. */
    public boolean placesRepeatsAlike() {
        return !placesByVolatileDefault() && sharding.filter(Sharding::isRandom).isEmpty();
    }

    /** Whether the server may make up a row's place anew each time. A default may draw on any other, so one that varies casts doubt on all. */
    public boolean placesByVolatileDefault() {
        Set<String> placers = definition.columnsIn(placing());
        boolean serverPlaces = definition.columns().stream()
                .anyMatch(column -> placers.contains(column.name()) && column.kind() != TargetColumn.Kind.PLAIN);
        return serverPlaces && definition.hasVolatileDefault();
    }

    /** An empty table that was made like this one. */
    public TargetTable copyAs(TableId other) {
        return new TargetTable(other, "", definition, Optional.empty(), List.of(), hasExtras, averageRowBytes, mark);
    }

    /** Why no second table can be made like this one, if there is a reason. */
    public Optional<String> obstacleToCopy() {
        if (sharding.isPresent()) {
            return Optional.of("it is Distributed");
        }
        boolean fixedPath = definition.engineName().usesKeeper()
                && definition.engine().arguments().stream()
                        .limit(1)
                        .anyMatch(path -> path.startsWith("'") && !path.contains("{uuid}"));
        return fixedPath ? Optional.of("its path in Keeper has no {uuid}, so a copy would share it") : Optional.empty();
    }

    /** The statement after which a replica has all that was written to any other; empty for a table that cannot lag. */
    public Optional<String> syncStatement() {
        String onCluster = sharding.map(each -> "ON CLUSTER " + SqlText.literal(each.cluster()) + " ")
                .orElse("");
        return definition.engineName().isReplicated()
                ? Optional.of("SYSTEM SYNC REPLICA " + onCluster + storage().sql() + " LIGHTWEIGHT")
                : Optional.empty();
    }

    /** The FROM clause's part that shows each row once, in its latest state. Query it with {@link #LATEST_SETTINGS}. */
    public String latestRows(String condition) {
        Map<BookkeepingColumn, String> roles = definition.bookkeeping();
        return id.sql() + (definition.family().keepsLatestRow() ? " FINAL" : "") + " WHERE " + condition
                + (roles.containsKey(BookkeepingColumn.SIGN)
                        ? " AND " + SqlText.identifier(roles.get(BookkeepingColumn.SIGN)) + " = 1"
                        : "")
                + (roles.containsKey(BookkeepingColumn.DELETED)
                        ? " AND " + SqlText.identifier(roles.get(BookkeepingColumn.DELETED)) + " = 0"
                        : "");
    }

    /** A row that moved to another partition is cancelled in its old one, and FINAL gets that right only within each. */
    public static final Map<String, String> LATEST_SETTINGS = ServerNode.with(
            SyncedReader.COMPLETE_RESULTS,
            Map.of(
                    "do_not_merge_across_partitions_select_final",
                    "1",
                    "use_skip_indexes_if_final",
                    "0",
                    "select_sequential_consistency",
                    "1"));
}
