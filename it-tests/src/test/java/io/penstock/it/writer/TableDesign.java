package io.penstock.it.writer;

import io.penstock.it.fixture.ClickHouseServer;
import java.util.List;

/**
 * One way in which users lay out a target. In its statements, {@code $} stands for the database and {@code %W} for a window or none.
 *
 * @param stored the tables that hold rows
 * @param contents queries whose results differ if any row is lost or repeated
 */
record TableDesign(
        String name, boolean takesChanges, List<String> statements, List<String> stored, List<String> contents) {
    private static final String ITEMS = "CREATE TABLE $.items (" + WriterCase.ITEM_COLUMNS;
    private static final String ROWS = "SELECT id, name, qty, count() FROM $.items GROUP BY ALL";
    private static final String SUMS = "SELECT id, sum(qty) AS total FROM $.%s GROUP BY id HAVING total != 0";
    private static final String SUMMING_VIEW =
            "CREATE MATERIALIZED VIEW $.to_sums TO $.sums AS SELECT id, ifNull(qty, 0) AS qty FROM $.items";
    private static final String SUMMING_TABLE =
            "CREATE TABLE $.sums (id Int32, qty Int64) ENGINE = SummingMergeTree ORDER BY id %W";
    private static final String COLLAPSING =
            ITEMS + ", _sign Int8) ENGINE = CollapsingMergeTree(_sign) PARTITION BY id % 2 ORDER BY id %W";
    private static final String SIGNS =
            "SELECT id, name, qty, sum(_sign) AS live FROM $.items GROUP BY ALL HAVING live != 0";

    static final List<TableDesign> ALL = List.of(
            of("append", ITEMS + ") ENGINE = MergeTree ORDER BY () %W", ROWS),
            of("partitioned", ITEMS + ") ENGINE = MergeTree PARTITION BY id % 3 ORDER BY id %W", ROWS),
            of(
                    "stamped",
                    ITEMS
                            + ", seen DateTime64 DEFAULT now64()) ENGINE = MergeTree PARTITION BY toYear(seen) ORDER BY seen %W",
                    ROWS),
            of(
                    "summing",
                    ITEMS + ") ENGINE = SummingMergeTree PARTITION BY id % 2 ORDER BY id %W",
                    SUMS.formatted("items")),
            of(
                    "float sums",
                    "CREATE TABLE $.items (id Int32, name Nullable(String), qty Float32) ENGINE = SummingMergeTree ORDER BY id %W",
                    SUMS.formatted("items")),
            of(
                    "aggregating",
                    "CREATE TABLE $.items (id Int32, name SimpleAggregateFunction(any, Nullable(String)), qty SimpleAggregateFunction(sum, Int64))"
                            + " ENGINE = AggregatingMergeTree ORDER BY id %W",
                    SUMS.formatted("items")),
            new TableDesign("collapsing", true, List.of(COLLAPSING), List.of("items"), List.of(SIGNS)),
            new TableDesign("log", false, List.of(ITEMS + ") ENGINE = Log"), List.of(), List.of(ROWS)),
            new TableDesign("stripe log", false, List.of(ITEMS + ") ENGINE = StripeLog"), List.of(), List.of(ROWS)),
            new TableDesign("tiny log", false, List.of(ITEMS + ") ENGINE = TinyLog"), List.of(), List.of(ROWS)),
            new TableDesign(
                    "chain of views",
                    false,
                    List.of(
                            ITEMS + ") ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id %W",
                            SUMMING_TABLE,
                            SUMMING_VIEW,
                            "CREATE TABLE $.states (id Int32, n AggregateFunction(count), u AggregateFunction(uniq, Int64)) ENGINE = AggregatingMergeTree ORDER BY id %W",
                            "CREATE MATERIALIZED VIEW $.to_states TO $.states AS SELECT s.id % 5 AS id, countState() AS n, uniqState(qty) AS u FROM $.sums AS s GROUP BY id"),
                    List.of("items", "sums", "states"),
                    List.of(
                            ROWS,
                            SUMS.formatted("sums"),
                            "SELECT id, countMerge(n), uniqMerge(u) FROM $.states GROUP BY id")),
            new TableDesign(
                    "null table",
                    false,
                    List.of(ITEMS + ") ENGINE = Null", SUMMING_TABLE, SUMMING_VIEW),
                    List.of("sums"),
                    List.of(SUMS.formatted("sums"))),
            new TableDesign(
                    "replacing with a log of changes",
                    true,
                    List.of(
                            ITEMS
                                    + ", _version UInt64, _deleted UInt8) ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id %W",
                            "CREATE TABLE $.history (id Int32, qty Nullable(Int32), seen DateTime64) ENGINE = MergeTree ORDER BY id %W",
                            "CREATE MATERIALIZED VIEW $.to_history TO $.history AS SELECT id, qty, now64() AS seen FROM $.items"),
                    List.of("items", "history"),
                    List.of(
                            "SELECT id, name, qty FROM $.items FINAL",
                            "SELECT id, qty, count() FROM $.history GROUP BY ALL")),
            new TableDesign(
                    "collapsing with sums",
                    true,
                    List.of(COLLAPSING, SUMMING_TABLE, SUMMING_VIEW.replace("0) AS", "0) * _sign AS")),
                    List.of("items", "sums"),
                    List.of(SIGNS, SUMS.formatted("sums"))),
            new TableDesign(
                    "merge with sums",
                    true,
                    List.of(ITEMS + ") ENGINE = MergeTree ORDER BY id %W", SUMMING_TABLE, SUMMING_VIEW),
                    List.of("items", "sums"),
                    List.of(ROWS, SUMS.formatted("sums"))));

    private static TableDesign of(String name, String statement, String contents) {
        return new TableDesign(name, false, List.of(statement), List.of("items"), List.of(contents));
    }

    void create(ClickHouseServer server, String database, boolean hasWindow) {
        statements.forEach(statement ->
                server.execute(statement.replace("$", database).replace("%W", hasWindow ? WriterCase.WINDOW : "")));
    }

    List<List<String>> read(ClickHouseServer server, String database) {
        return contents.stream()
                .map(query -> server.lines("SELECT * FROM (" + query.replace("$", database) + ") ORDER BY ALL"))
                .toList();
    }
}
