package io.penstock.clickhouse.owner;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.penstock.clickhouse.client.ErrorCode;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerNode;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.SyncSettings;
import io.penstock.clickhouse.table.TopologyCache;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table of owners that each target database has. It lies there so that it needs no grant of its own, and goes when they go. */
public final class OwnerTable {
    public static final String NAME = TableId.INTERNAL_PREFIX + "pipelines";

    private static final List<String> COLUMNS = List.of(
            "pipeline_id",
            "part",
            "pipeline",
            "location",
            "progress",
            "checkpoint",
            "table",
            "identity",
            "mode",
            "source_namespace",
            "source_table",
            "stage");

    /** A load balancer may send the creation to one server, and the insert to another. */
    private static final int MOST_CREATIONS = 5;

    private final QueryRunner queries;
    private final TableId table;

    OwnerTable(QueryRunner queries, String database) {
        this.queries = queries;
        this.table = new TableId(database, NAME);
    }

    /** The databases in which the user can see such a table. */
    static List<String> databases(QueryRunner queries) {
        return queries.column("SELECT database FROM system.tables WHERE name = " + SqlText.literal(NAME));
    }

    /** Those that also have a Distributed table, which may write to a table in any other. */
    static List<String> databasesWithDistributedTables(QueryRunner queries) {
        return queries.column("SELECT database FROM system.tables WHERE name = " + SqlText.literal(NAME)
                + " AND database IN (SELECT database FROM system.tables WHERE engine = 'Distributed')");
    }

    TableId id() {
        return table;
    }

    /** The latest row of each claim and owner; none if there is no table yet. */
    List<OwnerRecord> readAll() {
        return read(" FINAL");
    }

    /** An owner's rows of progress from the given number on, those that a merge will replace included. */
    List<OwnerRecord> readProgress(OwnerRecord owner, long from) {
        return read(" WHERE pipeline_id = " + SqlText.literal(owner.id()) + " AND part = "
                + SqlText.literal(owner.part()) + " AND table = '' AND progress >= " + from);
    }

    private List<OwnerRecord> read(String rest) {
        String columns = COLUMNS.stream()
                .map(name -> "toString(" + SqlText.identifier(name) + ")")
                .collect(joining(", "));
        try {
            return QueryRunner.rows(
                            "SELECT " + columns + " FROM " + table.sql() + rest,
                            sql -> queries.query(sql, Map.of("use_query_cache", "0")))
                    .stream()
                    .map(OwnerTable::parse)
                    .toList();
        } catch (PenstockException e) {
            if (ErrorCode.UNKNOWN_TABLE.caused(e) || ErrorCode.UNKNOWN_DATABASE.caused(e)) {
                return List.of();
            }
            throw e;
        }
    }

    private static OwnerRecord parse(List<String> row) {
        return new OwnerRecord(
                row.get(0),
                row.get(1),
                row.get(2),
                row.get(3),
                new PipelineProgress(Long.parseLong(row.get(4)), row.get(5), Integer.parseInt(row.get(11))),
                Optional.of(row.get(6))
                        .filter(name -> !name.isEmpty())
                        .map(name -> new TableClaim(
                                name,
                                row.get(7),
                                TableClaim.Mode.valueOf(row.get(8)),
                                new TableName(row.get(9), row.get(10)))));
    }

    private static String values(OwnerRecord record) {
        Stream<String> claim = record.claim()
                .map(each -> Stream.of(
                        each.table(),
                        each.identity(),
                        each.mode().name(),
                        each.source().namespace(),
                        each.source().name()))
                .orElseGet(() -> Stream.of("", "", "", "", ""));
        Stream<String> owner = Stream.of(
                record.id(),
                record.part(),
                record.pipeline(),
                record.location(),
                Long.toString(record.progress().number()),
                record.progress().checkpoint());
        return Streams.concat(
                        owner,
                        claim,
                        Stream.of(Integer.toString(record.progress().stage())))
                .map(SqlText::literal)
                .collect(joining(", ", "(", ")"));
    }

    void write(List<OwnerRecord> records) {
        write(records, UUID.randomUUID().toString());
    }

    /** Of all the writes with one token, the server keeps the first. Nothing is written in a database that is gone. */
    void write(List<OwnerRecord> records, String token) {
        String insert = "INSERT INTO " + table.sql() + " (" + SqlText.identifiers(COLUMNS) + ") VALUES "
                + records.stream().map(OwnerTable::values).collect(joining(", "));
        Map<String, String> settings = ServerNode.with(
                Deduplication.ENABLED, Map.of("async_insert", "0", "insert_deduplication_token", token));
        for (int creations = 0; !records.isEmpty(); creations++) {
            try {
                queries.change(insert, settings);
                return;
            } catch (PenstockException e) {
                if (ErrorCode.UNKNOWN_DATABASE.caused(e)) {
                    return;
                }
                if (!ErrorCode.UNKNOWN_TABLE.caused(e) || creations == MOST_CREATIONS) {
                    throw e.at("recording the pipeline in " + table);
                }
                IntStream.rangeClosed(0, creations).forEach(unused -> create());
            }
        }
    }

    private void create() {
        EngineName plain = EngineName.of(EngineFamily.REPLACING);
        EngineName engine =
                new TopologyCache(queries).replicatesDefinitions(table.database()) ? plain.replicated() : plain;
        String statement = "CREATE TABLE IF NOT EXISTS " + table.sql()
                + COLUMNS.stream()
                        .map(name -> SqlText.identifier(name)
                                + (Set.of("progress", "stage").contains(name) ? " UInt64" : " String"))
                        .collect(joining(", ", " (", ", recorded_at DateTime DEFAULT now())"))
                + " ENGINE = " + engine + "(progress) ORDER BY (pipeline_id, part, table) SETTINGS "
                + Deduplication.windowSetting(engine) + " = 1000, old_parts_lifetime = 30"
                + (engine.usesKeeper()
                        ? ""
                        : ", " + SyncSettings.asSql(SyncSettings.settingsFor(engine).keySet().stream()));
        try {
            queries.change(statement, Map.of());
        } catch (PenstockException e) {
            throw ErrorCode.ACCESS_DENIED.caused(e)
                    ? e.remedy(
                            "Grant that privilege, or have someone create the table in which pipelines record their tables: "
                                    + statement)
                    : e;
        }
    }
}
