package io.penstock.it.writer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.clickhouse.ClickHousePlugin;
import io.penstock.clickhouse.table.OriginalValues;
import io.penstock.it.fixture.Scratch;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.UnrepresentableValue;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.StoredRow;
import io.penstock.spi.writer.StoredTable;
import io.penstock.spi.writer.TargetTables;
import io.penstock.testkit.TestContext;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under the default {@code out-of-range}, no value stops a table that Penstock made, and none is lost. */
class PreservedValuesIT extends WriterCase {
    private static final Column ID = Column.notNull("id", DataType.INT32);
    private static final Column DAY = Column.notNull("day", DataType.DATE);
    private static final Column PRICE = Column.notNull("price", DataType.decimal(5, 2));
    private static final Column TAGS = Column.nullable("tags", DataType.array(DataType.TEXT));
    private static final TableSchema ODD = schema(ID, DAY, PRICE, TAGS);
    private static final LocalDate TODAY = LocalDate.of(2025, 1, 31);
    private static final LocalDate LAST = LocalDate.of(9999, 12, 31);
    private static final BigDecimal ONE = new BigDecimal("1.00");
    private static final Object NAN = UnrepresentableValue.printed("NaN");
    private static final Object ZERO = UnrepresentableValue.of(UnrepresentableValue.Form.PLACEHOLDER, "0000-00-00");
    private static final List<Object> DAYS =
            List.of(TODAY, LAST, LocalDate.of(1, 1, 1), LocalDate.MAX, LocalDate.of(-43, 3, 15), ZERO);

    /** Each value as the source has it: from {@code _original} if it is there, and else from its column. */
    private static final String EXACT =
            "SELECT id, if(mapContains(_original, 'day'), _original['day'], left(toString(day), 10)),"
                    + " if(mapContains(_original, 'price'), _original['price'], toDecimalString(price, 2)),"
                    + " if(mapContains(_original, 'tags'), _original['tags'], toJSONString(tags)) FROM $.items";

    private static TableSchema schema(Column... columns) {
        return ITEMS.toBuilder().columns(List.of(columns)).build();
    }

    private static Row plain(long id) {
        return Row.of(id, TODAY, ONE, List.of("a"));
    }

    private static Row odd(long id) {
        return Row.of(id, ZERO, NAN, null);
    }

    private static Row keyOf(long id) {
        return plain(id).keyAlone(ODD);
    }

    private static String text(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(cell -> OriginalValues.textOf(row.get(cell)))
                .collect(joining("|"));
    }

    private TargetTables compared(Object... settings) {
        return new ClickHousePlugin()
                .openTables(
                        Writing.settings(settings)
                                .withFallback(Writing.settings("url", server.url(), "database", database)),
                        new TestContext())
                .orElseThrow();
    }

    private static List<StoredRow> scan(StoredTable table) {
        List<StoredRow> rows = new ArrayList<>();
        table.scan(rows::add);
        return rows;
    }

    private void assertVerifies(TableSchema schema, Collection<Row> rows) {
        try (TargetTables tables = compared()) {
            StoredTable table = tables.table(schema);
            assertThat(scan(table))
                    .containsExactlyInAnyOrderElementsOf(
                            rows.stream().map(table::encode).toList());
        }
    }

    @Test
    void aColumnIsWidenedWhereThatIsExactAndElseGetsAStandIn() {
        try (Writing writing = writing()) {
            writing.snapshot(ODD, plain(1), Row.of(2L, LocalDate.MAX, ONE, List.of()));
            assertThat(columnsOf("items")).contains("day Date32", "_original Map(String, String)");

            writing.land(
                    ODD,
                    Change.insert(Row.of(3L, LAST, ONE, List.of())),
                    Change.insert(odd(4)),
                    Change.insert(odd(5)),
                    Change.update(odd(5), plain(5)));

            assertThat(writing.context()
                            .metrics()
                            .value("values_out_of_range", "table", database + ".items", "column", "price"))
                    .isEqualTo(2);
        }
        assertThat(columnsOf("items")).contains("day Nullable(DateTime64(0, 'UTC'))", "price Nullable(Decimal(5, 2))");
        assertThat(lines("SELECT id, day, price, tags, _original FROM $.items FINAL ORDER BY id"))
                .containsExactly(
                        "1|2025-01-31 00:00:00|1|['a']|{}",
                        "2|2299-12-31 00:00:00|1|[]|{'day':'infinity'}",
                        "3|9999-12-31 00:00:00|1|[]|{}",
                        "4|null|null|[]|{'day':'0000-00-00','price':'NaN','tags':'NULL'}",
                        "5|2025-01-31 00:00:00|1|['a']|{}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ReplacingMergeTree",
                "CollapsingMergeTree",
                "VersionedCollapsingMergeTree",
                "CoalescingMergeTree",
                "MergeTree"
            })
    void partialChangesAndCrashesLeaveEveryValueExact(String engine) {
        Random random = new Random(engine.hashCode());
        Map<Long, Row> source = new TreeMap<>();
        try (Writing writing = writing("engine", engine)) {
            writing.snapshot(ODD);
            for (int flush = 0; flush < Scratch.size(60, 6); flush++) {
                for (int step = 0; step < 30; step++) {
                    // The first odd values meet a buffer that holds changes of every kind.
                    writing.write(ODD, randomChange(random, source, flush > 1 || (flush == 1 && step > 15)));
                }
                writing.flush(flush % 2 == 1);
            }
        }

        assertThat(lines(EXACT + (engine.equals("MergeTree") ? "" : " FINAL") + " ORDER BY id"))
                .containsExactlyElementsOf(
                        source.values().stream().map(PreservedValuesIT::text).toList());
        assertVerifies(ODD, source.values());
    }

    private static Change randomChange(Random random, Map<Long, Row> source, boolean odd) {
        long id = random.nextInt(25);
        Row next = !odd
                ? plain(id)
                : Row.of(
                        id,
                        DAYS.get(random.nextInt(DAYS.size())),
                        random.nextBoolean() ? ONE : NAN,
                        random.nextBoolean() ? List.of("b") : null);
        Row old = source.remove(id);
        if (old == null) {
            source.put(id, next);
            return Change.insert(next);
        }
        Row before = random.nextBoolean() ? old : keyOf(id);
        if (random.nextInt(6) == 0) {
            return Change.delete(before);
        }
        long moved = random.nextInt(5) == 0 && !source.containsKey((id + 1) % 25) ? (id + 1) % 25 : id;
        int cell = 1 + random.nextInt(3);
        source.put(moved, old.toBuilder().set(0, moved).copy(cell, next, cell).build());
        return Change.update(
                before, keyOf(moved).toBuilder().copy(cell, next, cell).build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "Log"})
    void appendedRowsAreKeptToo(String engine) {
        TableSchema file = schema(ID, DAY, Column.nullable("price", PRICE.type()), TAGS).toBuilder()
                .key(List.of())
                .changing(false)
                .build();
        List<Row> rows = List.of(plain(1), Row.of(2L, LAST, NAN, null), plain(3));
        try (Writing writing = writing("engine", engine)) {
            writing.land(file, rows.stream().map(Change::insert).toArray(Change[]::new));

            assertThat(writing.targetColumns(file.name()).orElseThrow())
                    .map(Column::name)
                    .containsExactly("id", "day", "price", "tags");
        }

        assertThat(lines(EXACT + " ORDER BY id"))
                .containsExactlyElementsOf(
                        rows.stream().map(PreservedValuesIT::text).toList());
    }

    @Test
    void aNumberWithTooManyDigitsGetsTheNearest() {
        try (Writing writing = writing()) {
            writing.snapshot(
                    schema(ID, PRICE),
                    Row.of(1L, UnrepresentableValue.printed("1.256")),
                    Row.of(2L, UnrepresentableValue.printed("-1E9")));
        }

        assertThat(lines("SELECT price, _original FROM $.items ORDER BY id"))
                .containsExactly("1.26|{'price':'1.256'}", "-999.99|{'price':'-1E9'}");
    }

    @Test
    void aCrashAfterTheTableWasAlteredLosesNothing() {
        try (Writing writing = writing("engine", "CollapsingMergeTree")) {
            writing.snapshot(ODD).write(ODD, Change.insert(plain(1)));
            List<Commit> saved = writing.begin(writing.prepare().get(0));
            writing.commit(saved, false);
            writing.write(ODD, Change.insert(odd(2))).restart().commit(saved, true);
            writing.land(ODD, Change.insert(odd(2)));
        }

        assertThat(lines(EXACT + " ORDER BY id")).containsExactly(text(plain(1)), text(odd(2)));
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aStagedCopyBringsItsValuesAlong(boolean feedsView, boolean gainsColumn) {
        List<Row> rows = List.of(plain(1), odd(2), Row.of(3L, LAST, ONE, List.of()));
        try (Writing writing = writing("engine", "CollapsingMergeTree")) {
            writing.snapshot(
                    gainsColumn ? schema(ID, DAY, PRICE) : ODD,
                    plain(2).toBuilder(gainsColumn ? 3 : 4).build());
            if (feedsView) {
                execute(
                        "CREATE MATERIALIZED VIEW $.total ENGINE = SummingMergeTree ORDER BY () POPULATE AS SELECT sum(id * _sign) AS n FROM $.items");
            }
            writing.boundary(ODD, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.REPLACEMENT);
            writing.write(ODD, rows.stream().map(Change::snapshot).toArray(Change[]::new));
            writing.boundary(ODD, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.REPLACEMENT);
        }

        assertThat(lines(EXACT + " FINAL ORDER BY id"))
                .containsExactlyElementsOf(
                        rows.stream().map(PreservedValuesIT::text).toList());
        assertVerifies(ODD, rows);
        if (feedsView) {
            assertThat(lines("SELECT sum(n) FROM $.total")).containsExactly("6");
        }
    }

    @Test
    void aComparisonSeesOriginalsAndFollowsARepairThatAltersTheTable() {
        try (Writing writing = writing();
                TargetTables tables = compared()) {
            writing.snapshot(ODD, Row.of(1L, TODAY, ONE, List.of()));
            StoredTable table = tables.table(ODD);
            assertThat(scan(table)).doesNotContain(table.encode(Row.of(1L, TODAY, ONE, null)), table.encode(odd(1)));

            writing.writer().repair(ChangeBatch.of(ODD, List.of(Change.insert(odd(1)))), List.of(keyOf(1)));
            writing.flush();
            assertThat(scan(table)).containsExactly(table.encode(odd(1)));

            execute(
                    "ALTER TABLE $.items UPDATE _original = mapUpdate(_original, map('price', 'nan')) WHERE 1 SETTINGS mutations_sync = 2");
            assertThat(scan(table)).hasSize(1).doesNotContain(table.encode(odd(1)));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void entriesFollowTheirColumns(boolean rebuilds) {
        String key = rebuilds ? "n" : "id";
        TableSchema next = ODD.toBuilder()
                .key(List.of(key))
                .columns(List.of(
                        Column.notNull(key, DataType.INT32),
                        Column.notNull("price", DataType.DATE),
                        Column.notNull("day", PRICE.type()),
                        Column.nullable("_original", TAGS.type()),
                        Column.notNull("until", DataType.DATE),
                        Column.notNull("ever", DataType.DATE)))
                .build();
        Map<String, String> renames = new HashMap<>(Map.of("day", "price", "price", "day"));
        if (rebuilds) {
            renames.put("id", key);
        }
        try (Writing writing = writing()) {
            writing.snapshot(ODD, plain(1), odd(2));
            writing.barrier(SchemaChange.alter(ODD, next)
                    .withRenames(renames)
                    .withBackfills(Map.of("until", LAST, "ever", LocalDate.MIN)));
        }

        assertThat(lines("SELECT _penstock_original FROM $.items FINAL ORDER BY " + key))
                .containsExactly(
                        "{'_original':'NULL','ever':'-infinity'}",
                        "{'_original':'NULL','day':'NaN','ever':'-infinity','price':'0000-00-00'}");
        assertVerifies(
                next,
                List.of(
                        Row.of(1L, TODAY, ONE, null, LAST, LocalDate.MIN),
                        Row.of(2L, ZERO, NAN, null, LAST, LocalDate.MIN)));
    }

    @Test
    void aNewArrayIsNullInOldRowsAndANewTypeForPreservedValuesTakesANewCopy() {
        TableSchema first = schema(ID, DAY, PRICE);
        try (Writing writing = writing()) {
            writing.snapshot(first, Row.of(1L, TODAY, ONE));
            writing.barrier(SchemaChange.alter(first, ODD)).land(ODD, Change.insert(odd(2)));
            assertVerifies(ODD, List.of(Row.of(1L, TODAY, ONE, null), odd(2)));

            assertThat(externalError(() -> writing.barrier(SchemaChange.alter(
                            ODD, schema(ID, DAY, Column.notNull("price", DataType.UNBOUNDED_DECIMAL), TAGS)))))
                    .contains("price", "resync");
        }
    }

    @ParameterizedTest
    @MethodSource("exactColumns")
    void aKeyOrAChosenTypeIsNeverApproximated(String key, Object value) {
        try (Writing writing = writing(key, value)) {
            writing.snapshot(ODD, plain(1));
            List<String> columns = columnsOf("items");

            assertThat(dataError(() -> writing.land(ODD, Change.insert(Row.of(2L, LAST, ONE, List.of())))))
                    .contains("items.day", "9999-12-31");
            assertThat(columnsOf("items")).isEqualTo(columns);
        }
    }

    static Stream<Arguments> exactColumns() {
        return Stream.of(
                Arguments.of("key-columns", List.of("id", "day")),
                Arguments.of("order-by", List.of("day", "id")),
                Arguments.of("partition-by", List.of("toYear(day)")),
                Arguments.of("column-types", Map.of("day", "Date32")),
                Arguments.of("out-of-range", "fail"));
    }

    @Test
    void aTableAsTheFirstReleaseMadeItIsPenstocksToo() {
        execute(
                "CREATE TABLE $.items (id Int32, day Date32, _version UInt64, _deleted UInt8) ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id SETTINGS non_replicated_deduplication_window = 10000");
        try (Writing writing = writing()) {
            writing.land(schema(ID, DAY), Change.insert(Row.of(1L, ZERO)));
        }

        assertThat(lines("SELECT id, day, _deleted, _original FROM $.items"))
                .containsExactly("1|null|0|{'day':'0000-00-00'}");
    }

    @Test
    void aUsersTableIsNotAlteredAndTakesAZeroDateAsNull() {
        execute("CREATE TABLE $.items (id Int32, day Nullable(Date32)) ENGINE = MergeTree ORDER BY id");
        try (Writing writing = writing()) {
            writing.land(schema(ID, DAY), Change.insert(Row.of(1L, ZERO)));

            assertThat(dataError(() -> writing.land(schema(ID, DAY), Change.insert(Row.of(2L, LAST)))))
                    .contains("9999-12-31");
        }
        assertThat(lines("SELECT * FROM $.items")).containsExactly("1|null");
    }
}
