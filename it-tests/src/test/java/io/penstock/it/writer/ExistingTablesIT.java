package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SnapshotBoundary;
import java.time.Instant;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExistingTablesIT extends WriterCase {
    private void create(String more, String engine) {
        execute("CREATE TABLE $.items (" + ITEM_COLUMNS + more + ") ENGINE = " + engine);
    }

    @Test
    void aTableThatStriimMadeIsTakenOverAboveItsHighestVersion() {
        create(
                ", __STRIIM_VERSION UInt64, __STRIIM_ISDELETED UInt8",
                "ReplacingMergeTree(__STRIIM_VERSION, __STRIIM_ISDELETED) ORDER BY id");
        execute("INSERT INTO $.items VALUES (1, 'a', 1, 18000000000000000000, 0), (2, 'b', 2, 7, 0)");
        try (Writing writing = writing()) {
            writing.land(ITEMS, Change.update(key(1), item(1, "new", 1)))
                    .restart()
                    .land(ITEMS, Change.delete(key(2)), Change.update(key(1), item(1, "newer", 1)));
        }

        assertThat(items("items FINAL")).containsExactly("1|newer|1");
    }

    @Test
    void anInsertOfAKeyThatATakenOverCollapsingTableHoldsCancelsTheOldRow() {
        create(", __STRIIM_SIGN Int8", "CollapsingMergeTree(__STRIIM_SIGN) ORDER BY id" + WINDOW);
        execute("INSERT INTO $.items VALUES (1, 'a', 10, 1)");
        try (Writing writing = writing()) {
            writing.land(ITEMS, insert(1, "again", 3), Change.delete(item(9, "never stored", 100)));
        }

        assertThat(lines("SELECT sum(qty * __STRIIM_SIGN), sum(__STRIIM_SIGN) FROM $.items"))
                .containsExactly("3|1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Int16", "UInt64", "DateTime('Asia/Kolkata')", "Decimal(9, 0)"})
    void aLongListOfKeysThatAreSpeltAsNumbersFindsJustItsRows(String type) {
        execute(
                "CREATE TABLE $.items (id " + type + ", name Nullable(String), qty Nullable(Int32)) ORDER BY id",
                "INSERT INTO $.items SELECT number, 'a', number FROM numbers(1000)");
        LongFunction<Object> id = type.startsWith("DateTime") ? Instant::ofEpochSecond : Long::valueOf;

        try (Writing writing = writing("mode", "merge")) {
            writing.land(
                    ITEMS,
                    LongStream.range(1, 1000)
                            .mapToObj(number -> Row.builder(3).set(0, id.apply(number)))
                            .map(row ->
                                    Change.update(row.build(), row.set(1, "b").build()))
                            .toArray(Change[]::new));
        }

        assertThat(lines("SELECT name, count(), sum(qty) FROM $.items GROUP BY name ORDER BY name"))
                .containsExactly("a|1|0", "b|999|499500");
    }

    @Test
    void theSameRowInsertedDeletedAndInsertedAgainIsLive() {
        try (Writing writing = writing("engine", "CollapsingMergeTree")) {
            writing.land(ITEMS, insert(1, "a", 1))
                    .land(ITEMS, Change.delete(item(1, "a", 1)))
                    .land(ITEMS, insert(1, "a", 1));
        }

        assertThat(lines("SELECT id, sum(_sign) FROM $.items GROUP BY id")).containsExactly("1|1");
        execute("OPTIMIZE TABLE $.items FINAL");
        assertThat(items("items FINAL")).containsExactly("1|a|1");
    }

    @Test
    void aMismatchShowsBothSidesOfEveryDifferenceAndTheRemedyResumes() {
        create("", "MergeTree ORDER BY id" + WINDOW);
        Writing writing = writing(
                "engine", "SummingMergeTree", "order-by", List.of("id, qty"), "partition-by", List.of("id % 2"));

        assertThat(configError(() -> writing.land(FILE, insert(1, "a", 1))))
                .contains(
                        "engine is MergeTree in the table, but SummingMergeTree in the file",
                        "order-by is id in the table",
                        "partition-by is not set in the table");
        try (Writing mended = writing.restartedWith(
                "engine", "merge_tree", "order-by", List.of("(`id`)"), "partition-by", List.of("tuple()"))) {
            mended.land(FILE, insert(1, "a", 1));
        }
        assertThat(items("items")).containsExactly("1|a|1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SummingMergeTree ORDER BY id" + WINDOW,
                "AggregatingMergeTree ORDER BY id" + WINDOW + ", allow_dimensions_outside_sorting_key = 1",
                "Log",
                "TinyLog",
                "StripeLog"
            })
    void anUpdateStopsOnAnInsertOnlyEngineAndLandsOnceTheTableIsReplaced(String engine) {
        create("", engine);
        Change update =
                Change.update(key(1), key(1).toBuilder().set(2, 5L).build()).from(Origin.of("binlog.000001 at"), 77);
        try (Writing writing = writing()) {
            writing.land(ITEMS, insert(1, "a", 1));
            assertThat(dataError(() -> writing.land(ITEMS, update)))
                    .contains(
                            database + ".items",
                            engine.split(" ")[0],
                            "an update",
                            "binlog.000001 at 77, key id = 1",
                            "ReplacingMergeTree");

            execute(
                    "CREATE TABLE $.next (" + ITEM_COLUMNS
                            + ", v UInt64, d UInt8) ENGINE = ReplacingMergeTree(v, d) ORDER BY id",
                    "INSERT INTO $.next SELECT *, 50, 0 FROM $.items",
                    "EXCHANGE TABLES $.items AND $.next");
            writing.restart().land(ITEMS, update);
        }

        assertThat(items("items FINAL")).containsExactly("1|a|5");
    }

    @Test
    void aSummingTableAndItsViewNeedNoWindow() {
        create("", "SummingMergeTree ORDER BY id");
        execute(
                "CREATE MATERIALIZED VIEW $.totals ENGINE = SummingMergeTree ORDER BY id AS SELECT id, qty FROM $.items");
        try (Writing writing = writing()) {
            writing.write(FILE, insert(1, "a", 1))
                    .flush(true)
                    .write(FILE, insert(1, "a", 1))
                    .flush(true);
        }

        assertThat(items("items FINAL")).containsExactly("1|a|2");
        assertThat(lines("SELECT id, sum(qty) FROM $.totals GROUP BY id")).containsExactly("1|2");
    }

    @Test
    void aTableThatWasDroppedIsNotCreatedAgainWithoutItsRows() {
        try (Writing writing = writing()) {
            writing.land(FILE, insert(1, "a", 1));
            execute("DROP TABLE $.items");
            assertThat(externalError(() -> writing.restart().write(FILE, insert(2, "b", 2))))
                    .contains("is gone", "penstock reset");
            create("", "MergeTree ORDER BY id");
            writing.restart().land(FILE, insert(2, "b", 2));
        }

        assertThat(items("items")).containsExactly("2|b|2");
    }

    @Test
    void anEmptyTableInThePlaceOfAMirrorStopsItUntilItIsLoadedAgain() {
        try (Writing writing = writing()) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            execute("CREATE TABLE $.next AS $.items", "EXCHANGE TABLES $.items AND $.next");
            assertThat(externalError(() -> writing.restart().write(ITEMS, insert(2, "b", 2))))
                    .contains("empty table", "penstock resync");
            writing.restart()
                    .boundary(ITEMS, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.REPLACEMENT)
                    .write(ITEMS, Change.snapshot(item(1, "a", 1)), Change.snapshot(item(2, "b", 2)))
                    .boundary(ITEMS, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.REPLACEMENT);
        }

        assertThat(items("items FINAL")).containsExactly("1|a|1", "2|b|2");
    }

    @Test
    void aViewGetsASnapshotThatIsAppendedAndNeverOneThatBeginsAgain() {
        create("", "MergeTree ORDER BY id");
        execute("CREATE MATERIALIZED VIEW $.totals ENGINE = SummingMergeTree ORDER BY () AS SELECT qty FROM $.items");
        try (Writing writing = writing("strategy", "append")) {
            writing.boundary(COPY, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.WHOLE_TABLE)
                    .land(COPY, Change.snapshot(item(1, "a", 1)));
            Runnable again = () -> writing.restart()
                    .boundary(COPY, SnapshotBoundary.Phase.RESTARTED, SnapshotBoundary.Scope.WHOLE_TABLE);
            assertThat(externalError(again)).contains("would then get its rows twice");
            execute("TRUNCATE TABLE $.items", "TRUNCATE TABLE $.totals");
            again.run();
            writing.write(COPY, Change.snapshot(item(1, "a", 1)))
                    .boundary(COPY, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.WHOLE_TABLE)
                    .snapshot(COPY, item(2, "b", 10));
        }

        assertThat(lines("SELECT sum(qty) FROM $.totals")).containsExactly("11");
    }

    @Test
    void anAggregatingTableIsFedThroughSimpleFunctionsAndEphemeralColumns() {
        execute(
                "CREATE TABLE $.items (id Int32, name Nullable(String) EPHEMERAL, qty SimpleAggregateFunction(max, Nullable(Int32)),"
                        + " names AggregateFunction(uniqExact, String) DEFAULT initializeAggregation('uniqExactState', ifNull(name, '')))"
                        + " ENGINE = AggregatingMergeTree ORDER BY id" + WINDOW);
        try (Writing writing = writing()) {
            writing.write(FILE, insert(1, "a", 3), insert(1, "b", 9))
                    .flush(true)
                    .land(FILE, insert(1, "a", 4));
        }

        assertThat(lines("SELECT id, qty, finalizeAggregation(names) FROM $.items FINAL"))
                .containsExactly("1|9|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "ReplacingMergeTree(v, d)", "CollapsingMergeTree(s)", "CoalescingMergeTree"})
    void columnsThatTheServerFillsKeepTheirValuesWhenARowIsRebuilt(String engine) {
        execute(
                "CREATE TABLE $.items (id Int32, name Nullable(String) EPHEMERAL, qty Nullable(Int32) DEFAULT 7, born UUID DEFAULT generateUUIDv4(),"
                        + " letters Nullable(UInt64) DEFAULT length(name), loud Nullable(String) MATERIALIZED upper(name), next Int64 MATERIALIZED id + 1,"
                        + " twice ALIAS qty * 2, v UInt64, d UInt8, s Int8) ENGINE = " + engine + " ORDER BY id"
                        + WINDOW);
        String table = "$.items" + (engine.equals("MergeTree") ? "" : " FINAL");
        try (Writing writing = writing()) {
            writing.land(ITEMS, insert(1, "abc", null), insert(2, "x", 2));
            assertThat(lines("SELECT qty FROM " + table + " WHERE id = 1")).containsExactly("null");
            List<String> born = lines("SELECT born FROM " + table + " ORDER BY id");

            writing.write(
                            ITEMS,
                            Change.update(key(1), key(5).toBuilder().set(2, 4L).build()),
                            Change.update(key(2), item(2, "wxyz", 2)))
                    .flush(true);

            assertThat(lines("SELECT id, qty, born, letters, loud, next, twice FROM " + table + " ORDER BY id"))
                    .containsExactly("2|2|" + born.get(1) + "|4|WXYZ|3|4", "5|4|" + born.get(0) + "|3|ABC|6|8");
        }
    }

    @Test
    void aSourceColumnWithNoTargetColumnStopsUnlessItIsExcluded() {
        execute(
                "CREATE TABLE $.items (ID Int32, name Nullable(String) MATERIALIZED 'own') ENGINE = MergeTree ORDER BY ID"
                        + WINDOW);
        Writing writing = writing();

        assertThat(configError(() -> writing.land(FILE, insert(1, "a", 1))))
                .contains("no column for 'qty'", "exclude-columns");
        try (Writing mended = writing.restartedWith("exclude-columns", List.of("qty"))) {
            mended.land(FILE, insert(1, "a", 1));
        }
        assertThat(lines("SELECT ID, name FROM $.items")).containsExactly("1|own");
    }

    @Test
    void columnsCanMatchByPosition() {
        execute(
                "CREATE TABLE $.items (a Int64, computed Int8 MATERIALIZED 1, b String, c Decimal(5, 1)) ENGINE = MergeTree ORDER BY a"
                        + WINDOW);
        try (Writing writing = writing("match-columns", "position")) {
            writing.land(FILE, insert(1, "x", 2));
        }

        assertThat(lines("SELECT * FROM $.items")).containsExactly("1|x|2");
    }

    @Test
    void aTombstoneLivesAsLongAsItsRow() {
        create(
                ", made Date DEFAULT today(), v UInt64, d UInt8",
                "ReplacingMergeTree(v, d) ORDER BY id TTL made + INTERVAL 1 YEAR");
        execute("INSERT INTO $.items VALUES (1, 'a', 1, '2100-01-01', 1, 0)");
        try (Writing writing = writing()) {
            writing.land(ITEMS, Change.delete(key(1)));
        }

        assertThat(lines("SELECT made FROM $.items WHERE d = 1")).containsExactly("2100-01-01");
    }

    @Test
    void aPartialUpdateOfARowThatIsNotStoredStops() {
        try (Writing writing = writing()) {
            assertThat(dataError(() -> writing.land(
                            ITEMS,
                            Change.update(key(1), key(1).toBuilder().set(2, 5L).build()))))
                    .contains("[name]", "[id] = 1");
        }
    }

    @Test
    void aCoalescingTableGetsOnlyTheColumnsThatChanged() {
        try (Writing writing = writing("engine", "CoalescingMergeTree")) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            execute("SYSTEM STOP MERGES $.items");
            writing.land(ITEMS, Change.update(item(1, "a", 1), item(1, "a", 2)));
        }

        assertThat(items("items")).containsExactly("1|a|1", "1|null|2");
        assertThat(items("items FINAL")).containsExactly("1|a|2");
    }

    @Test
    void aChangingSourceThatIsSentToAnotherTableStopsUntilItsRowsAreThere() {
        Writing first = writing().snapshot(ITEMS, item(1, "a", 1));
        try (Writing moved = first.restartedWith("tables", List.of(Writing.settings("from", "*", "to", "goods")))) {
            assertThat(configError(() -> moved.land(ITEMS, insert(2, "b", 2))))
                    .contains(database + ".items", database + ".goods", "rename");

            execute("RENAME TABLE $.items TO $.goods");
            moved.restart().land(ITEMS, insert(2, "b", 2), Change.update(key(1), item(1, "A", 1)));
        }

        assertThat(items("goods FINAL")).containsExactly("1|A|1", "2|b|2");
    }

    @Test
    void aTableThatVanishedUnderAChangingSourceStops() {
        try (Writing writing = writing()) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            execute("DROP TABLE $.items SYNC");

            assertThat(externalError(() -> writing.restart().land(ITEMS, insert(2, "b", 2))))
                    .contains("is gone", "penstock resync");
        }
    }

    @Test
    void aColumnThatAUserAddsWhileThePipelineRunsKeepsItsValues() throws InterruptedException {
        try (Writing writing = writing()) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            execute(
                    "ALTER TABLE $.items ADD COLUMN remark String",
                    "ALTER TABLE $.items UPDATE remark = 'mine' WHERE 1 SETTINGS mutations_sync = 2");
            Thread.sleep(1_000);
            writing.land(ITEMS, Change.update(item(1, "a", 1), item(1, "b", 1)));
        }

        assertThat(lines("SELECT name, remark FROM $.items FINAL")).containsExactly("b|mine");
    }

    @Test
    void randomShardingIsRefusedOverReplacingAndExactOverMergeTree() {
        for (ClickHouseServer node : List.of(server, ClickHouseServer.secondShard())) {
            node.execute(
                    "CREATE DATABASE IF NOT EXISTS " + database,
                    "CREATE TABLE " + database + ".latest (" + ITEM_COLUMNS
                            + ") ENGINE = ReplacingMergeTree ORDER BY id",
                    "CREATE TABLE " + database + ".log (" + ITEM_COLUMNS + ") ENGINE = MergeTree ORDER BY id" + WINDOW);
        }
        String distributed = "CREATE OR REPLACE TABLE $.items AS $.%1$s ENGINE = Distributed("
                + ClickHouseServer.CLUSTER + ", $, %1$s, rand())";
        execute(distributed.replace("%1$s", "latest"));
        try (Writing writing = writing()) {
            assertThat(configError(() -> writing.land(ITEMS, insert(1, "a", 1))))
                    .contains("sharded by rand()");
        }

        execute(distributed.replace("%1$s", "log"));
        try (Writing writing = writing()) {
            IntStream.range(0, 8)
                    .forEach(id -> writing.write(FILE, insert(id, "a", 1)).flush(true));
        }
        assertThat(lines("SELECT id FROM $.items ORDER BY id")).containsExactly("0", "1", "2", "3", "4", "5", "6", "7");
    }
}
