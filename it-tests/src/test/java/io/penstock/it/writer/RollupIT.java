package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.it.fixture.FaultProxy;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sifted;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RollupIT extends WriterCase {
    private static final List<String> MEASURES = List.of("count() AS n", "sum(qty) AS total", "avg(qty) AS mean");
    private static final TableSchema WIDER =
            ITEMS.toBuilder().column(Column.nullable("extra", DataType.INT32)).build();

    static List<Settings> rollup(Object... keys) {
        return List.of(Writing.settings(keys).withFallback(Writing.settings("name", "sums", "from", "shop.items")));
    }

    private static List<Settings> byName() {
        return rollup("group-by", List.of("name"), "measures", MEASURES);
    }

    private List<String> sums() {
        return lines("SELECT * FROM $.sums ORDER BY ALL");
    }

    private static TableSchema withValue(DataType type) {
        return ITEMS.toBuilder()
                .columns(List.of(Column.notNull("id", DataType.INT32), Column.nullable("x", type)))
                .build();
    }

    @Test
    void itFollowsTheRulesOfSqlForNullAndShowsNoGroupThatHasEmptied() {
        List<String> measures = List.of(
                "COUNT(*) AS n",
                "count(qty) AS known",
                "sum(qty) AS qty",
                "avgIf(qty, qty > 2) AS big",
                "countIf(qty IS NULL) AS unknown");
        try (Writing writing =
                writing("rollups", rollup("group-by", List.of("name"), "where", "id != 9", "measures", measures))) {
            writing.snapshot(
                    ITEMS, item(1, "a", 1), item(2, "a", null), item(3, null, 5), item(4, "b", 2), item(9, "b", 9));
            assertThat(sums()).containsExactly("a|2|1|1|null|1", "b|1|1|2|null|0", "null|1|1|5|5|0");

            writing.land(ITEMS, Change.delete(key(1)), Change.update(item(4, "b", 2), item(4, null, 4)));
            assertThat(sums()).containsExactly("a|1|0|null|null|1", "null|2|2|9|4.5|0");
        }
    }

    @Test
    void withNoGroupsItHasOneRowEvenOfAnEmptyTable() {
        try (Writing writing = writing("rollups", rollup("measures", List.of("count()")))) {
            writing.land(ITEMS, insert(1, "a", 1), insert(2, "b", 2));
            writing.land(ITEMS, Change.delete(key(1)), Change.delete(key(7)));
            assertThat(lines("SELECT `count()` FROM $.sums")).containsExactly("1");
            writing.barrier(new Truncate(ITEMS));
            assertThat(sums()).containsExactly("0");
        }
    }

    @Test
    void integersAndDecimalsAreExactBeyondTheirOwnTypes() {
        TableSchema numbers = withValue(DataType.INT64).toBuilder()
                .column(Column.notNull("d", DataType.decimal(38, 2)))
                .build();
        BigDecimal most = new BigDecimal("9".repeat(36) + ".99");
        try (Writing writing = writing("rollups", rollup("measures", List.of("sum(x) AS x", "sum(d) AS d")))) {
            writing.snapshot(numbers, Row.of(1L, Long.MAX_VALUE, most));
            writing.land(numbers, Change.insert(Row.of(2L, Long.MAX_VALUE, most)));
        }
        assertThat(sums()).containsExactly("18446744073709551614|" + most.add(most));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e20, -1e300, Double.MAX_VALUE, 1e-300, Double.NaN, Double.NEGATIVE_INFINITY})
    void aFloatThatIsTakenAwayLeavesNoTrace(double passing) {
        TableSchema floats = withValue(DataType.FLOAT64);
        try (Writing writing = writing("rollups", rollup("measures", List.of("sum(x) AS x")))) {
            writing.snapshot(floats, Row.of(1L, passing));
            assertThat(lines("SELECT toString(x) = (SELECT toString(x) FROM $.items) FROM $.sums"))
                    .containsExactly("1");
            writing.land(
                    floats,
                    Change.insert(Row.of(2L, 0.1)),
                    Change.insert(Row.of(3L, passing)),
                    Change.insert(Row.of(4L, -0.0)));
            writing.land(floats, Change.delete(Row.of(1L, passing)), Change.delete(Row.of(3L, passing)));
        }
        assertThat(sums()).containsExactly("0.1");
    }

    @Test
    void oneThatIsAddedChangedOrRemovedIsSeenToWithNoEvent() {
        Writing writing = writing().snapshot(ITEMS, item(1, "a", 1), item(2, "a", 3));
        writing = writing.restartedWith("rollups", byName());
        assertThat(writing.writer().hasUpkeep()).isTrue();
        writing.flush();
        assertThat(writing.writer().hasUpkeep()).isFalse();
        assertThat(sums()).containsExactly("a|2|4|2");

        writing = writing.restartedWith(
                "rollups", rollup("group-by", List.of("qty > 1 AS many"), "measures", List.of("sum(id) AS ids")));
        writing.land(ITEMS, insert(3, "b", 5));
        assertThat(sums()).containsExactly("0|1", "1|5");
        assertThat(tables()).hasSize(3);

        writing.restartedWith("rollups", List.of()).flush().close();
        assertThat(tables()).containsExactly("items");
    }

    @Test
    void thatOfALargeTableIsBuiltBetweenTheFlushesOfTheStream() {
        Writing writing = writing().snapshot(ITEMS, item(-1, "low", 1));
        execute("INSERT INTO $.items (id, name, qty) SELECT number, 'many', 1 FROM numbers(6100000)");
        writing = writing.restartedWith("rollups", byName())
                .flush()
                .flush()
                .restart()
                .flush();

        int flushes = 0;
        for (; writing.writer().hasUpkeep(); flushes++) {
            assertThat(tables()).doesNotContain("sums");
            writing.land(
                    ITEMS,
                    Change.update(item(flushes, "many", 1), item(flushes, "low", 2)),
                    Change.delete(item(3_000_000 + flushes, "many", 1)),
                    insert(7_000_000 + flushes, "high", 3));
        }
        writing.close();

        assertThat(flushes).isEqualTo(3);
        assertThat(sums()).containsExactly("high|3|9|3", "low|4|7|1.75", "many|6099994|6099994|1");
        assertThat(tables()).hasSize(3);
    }

    @Test
    void aRestartOrAFlushAddsOnlyTheDifferences() {
        try (Writing writing = writing("rollups", byName())) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            execute("INSERT INTO $.items (id, name, qty) VALUES (7, 'unseen', 7)");
            writing.restart().flush().land(ITEMS, insert(2, "a", 3));
            assertThat(sums()).containsExactly("a|2|4|2");

            writing.writer().repair(ChangeBatch.of(ITEMS, List.of()), List.of());
            writing.flush();
            assertThat(sums()).containsExactly("a|2|4|2", "unseen|1|7|7");
        }
    }

    @Test
    void itIsSuspendedWhileAColumnThatItNeedsIsGone() {
        try (Writing writing = writing("rollups", rollup("measures", List.of("sum(extra) AS extra")))) {
            writing.snapshot(WIDER, Row.of(1L, "a", 1L, 5L)).barrier(SchemaChange.alter(WIDER, ITEMS));
            writing.land(ITEMS, insert(2, "b", 2));
            assertThat(items("items FINAL")).containsExactly("1|a|1", "2|b|2");
            assertThatThrownBy(this::sums).hasMessageContainingAll("is suspended", "extra");
            assertThatThrownBy(() -> lines("SELECT count() FROM $.sums")).hasMessageContaining("is suspended");
            assertThat(writing.context().reportedRollups().get(database + ".sums"))
                    .hasValueSatisfying(cause -> assertThat(cause).hasMessageContaining("extra"));

            writing.barrier(SchemaChange.alter(ITEMS, WIDER)).land(WIDER, Change.insert(Row.of(3L, "c", 3L, 8L)));
            assertThat(sums()).containsExactly("8");
            assertThat(writing.context().reportedRollups()).isEqualTo(Map.of(database + ".sums", Optional.empty()));
        }
    }

    @Test
    void oneThatIsDroppedIsNotReportedAsLive() {
        Writing before = writing("rollups", byName()).snapshot(ITEMS, item(1, "a", 1));
        try (Writing writing = before.restartedWith("rollups", List.of())) {
            writing.flush();

            assertThat(lines("EXISTS $.sums")).containsExactly("0");
            assertThat(writing.context().reportedRollups()).isEmpty();
        }
    }

    @Test
    void aRowOnWhichAnExpressionFailsSuspendsOnlyTheRollup() {
        try (Writing writing = writing("rollups", rollup("measures", List.of("sum(intDiv(10, qty)) AS tenths")))) {
            writing.snapshot(ITEMS, item(1, "a", 5)).land(ITEMS, insert(2, "b", 0));
            assertThatThrownBy(this::sums).hasMessageContainingAll("is suspended", "Division by zero");

            writing.land(ITEMS, Change.update(item(2, "b", 0), item(2, "b", 2)))
                    .restart()
                    .flush();
            assertThat(sums()).containsExactly("7");
        }
    }

    @Test
    void itFollowsANewCopyAndAWidenedColumn() {
        TableSchema amounts = withValue(DataType.UNBOUNDED_DECIMAL);
        try (Writing writing = writing(
                "rollups", rollup("measures", List.of("count() AS n", "countIf(toString(x) LIKE '1%') AS ones")))) {
            writing.snapshot(amounts, Row.of(1L, BigDecimal.ONE), Row.of(2L, BigDecimal.TEN));
            writing.boundary(amounts, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.REPLACEMENT)
                    .land(amounts, Change.snapshot(Row.of(1L, BigDecimal.ONE)));
            assertThat(sums()).containsExactly("2|2");
            writing.boundary(amounts, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.REPLACEMENT);
            assertThat(sums()).containsExactly("1|1");

            writing.land(
                    amounts,
                    Change.insert(Row.of(3L, BigDecimal.TEN)),
                    Change.insert(Row.of(4L, new BigDecimal("1e60"))));
            assertThat(sums()).containsExactly("3|3");
        }
    }

    @Test
    void itCountsWhatTheServerFillsIn() {
        execute(
                "CREATE TABLE $.items (id Int32, name Nullable(String), qty Int32 DEFAULT id * 10, half Int32 MATERIALIZED intDiv(qty, 2), odd ALIAS id % 2)"
                        + " ENGINE = MergeTree ORDER BY id" + WINDOW);
        try (Writing writing =
                writing("rollups", rollup("group-by", List.of("odd"), "measures", List.of("sum(half) AS halves")))) {
            writing.land(FILE, insert(1, "a", 4));
            writing.land(FILE, insert(2, "b", 6), Change.insert(key(3)));
        }
        assertThat(sums()).containsExactly("0|3", "1|17");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ReplacingMergeTree", "CollapsingMergeTree", "MergeTree"})
    void itFollowsATableWithNoKey(String engine) {
        TableSchema bag = ITEMS.toBuilder().key(List.of()).build();
        try (Writing writing = writing("engine", engine, "rollups", byName())) {
            writing.snapshot(bag, item(1, "a", 1), item(1, "a", 1), item(2, "b", 2));
            writing.land(
                    bag,
                    Change.delete(item(1, "a", 1)),
                    Change.update(item(2, "b", 2), item(2, "a", 5)),
                    insert(3, "c", 3),
                    Change.delete(item(3, "c", 3)));
        }
        assertThat(sums()).containsExactly("a|2|6|3");
    }

    @Test
    void aRowThatIsRefusedCountsOnlyOnceItIsSentAgain() {
        try (Writing writing = writing("rollups", byName())) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            List<List<Commit>> stages =
                    writing.write(ITEMS, insert(2, "a", 3), insert(3, "a", 50)).prepare();
            execute("ALTER TABLE $.items ADD CONSTRAINT small CHECK ifNull(qty, 0) < 10");
            Sifted sifted = writing.writer().sift(stages.get(0).get(0), false).orElseThrow();
            writing.commit(List.of(sifted.rest()), false);
            writing.commit(stages.get(1), false);
            assertThat(sums()).containsExactly("a|2|4|2");

            execute("ALTER TABLE $.items DROP CONSTRAINT small");
            writing.flush().writer().resend(sifted.refused().get(0).content());
            writing.flush();
            assertThat(sums()).containsExactly("a|3|54|18");
        }
    }

    @Test
    void aTableWithTheEarlierVersionsOfItsRowsIsRefused() {
        try (Writing logging = writing("mode", "append", "rollups", byName())) {
            assertThat(configError(() -> logging.write(ITEMS, insert(1, "a", 1))))
                    .contains("earlier versions");
        }
        execute("DROP TABLE $.items");
        try (Writing periods = writing("strategy", "scd2", "rollups", byName())) {
            assertThat(configError(() -> periods.snapshot(COPY))).contains("earlier versions");
        }
    }

    @Test
    void oneThatIsAddedLaterAndCannotBeKeptIsRefusedAtTheStart() {
        Writing writing = writing().snapshot(ITEMS, item(1, "a", 1));
        execute("CREATE FUNCTION $_age AS (x) -> now() - x");

        assertThat(configError(() -> writing.restartedWith("rollups", rollup("measures", List.of("sum(nosuch)")))))
                .contains("nosuch");
        assertThat(configError(() -> writing.restartedWith(
                        "rollups", rollup("measures", List.of("count(" + database + "_age(qty))")))))
                .contains("may change while its row does not");
    }

    @Test
    void rowsThatShareTheKeyColumnsCountAsTheOneThatTheTableKeeps() {
        try (Writing writing = writing("key-columns", List.of("name"), "rollups", byName())) {
            writing.snapshot(ITEMS, item(1, "a", 10), item(2, "a", 20))
                    .land(ITEMS, Change.update(item(1, "a", 10), item(1, "a", 11)));
        }
        assertThat(sums()).containsExactly("a|1|11|11");
    }

    @Test
    void whatCannotStayRightIsRefusedBeforeARowIsWritten() {
        try (Writing expiring = writing("ttl", "toDate(id) + INTERVAL 1 DAY", "rollups", byName())) {
            assertThat(configError(() -> expiring.write(ITEMS, insert(1, "a", 1))))
                    .contains("its TTL removes rows", "current-view");
        }
        execute("DROP TABLE $.items", "CREATE VIEW $.sums AS SELECT 'mine'");
        try (Writing clashing = writing("rollups", byName())) {
            assertThat(configError(() -> clashing.write(ITEMS, insert(1, "a", 1))))
                    .contains("cannot be named", "sums");
        }
        assertThat(sums()).containsExactly("mine");
    }

    @Test
    void aBuildWhoseFirstPartHasFailedStartsAgainAtTheNextRows() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing writing = new Writing(proxy.url(), database, 1, "rollups", byName())) {
            writing.snapshot(ITEMS, item(1, "a", 1));
            writing.writer().repair(ChangeBatch.of(ITEMS, List.of()), List.of());
            proxy.arm(FaultProxy.Fault.LOSE_RESPONSE, "OFFSET");
            assertThatThrownBy(() -> writing.prepare().stream()
                            .flatMap(stage -> writing.begin(stage).stream())
                            .forEach(writing::attempt))
                    .isInstanceOf(PenstockException.class);

            writing.land(ITEMS, insert(2, "a", 3));
        }
        assertThat(sums()).containsExactly("a|2|4|2");
    }
}
