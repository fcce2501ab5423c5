package io.penstock.it.writer;

import static io.penstock.spi.PenstockException.Kind.CONFIG;
import static io.penstock.spi.PenstockException.Kind.EXTERNAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.UnrepresentableValue;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sharing;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writers that share a table, as the tasks of a Kafka Connect sink do. */
class SeveralWritersIT {
    private final ClickHouseServer server = ClickHouseServer.shared();
    private final String database = server.newDatabase();

    private static TableSchema table(Column... more) {
        TableSchema.Builder schema =
                TableSchema.builder(TableName.of("t")).column(Column.notNull("id", DataType.INT32));
        Stream.of(more).forEach(schema::column);
        return schema.build();
    }

    private static TableSchema keyed(Column... more) {
        return table(more).toBuilder()
                .key(List.of("id"))
                .changing(true)
                .upserting(true)
                .build();
    }

    private Writing writer(Object... settings) {
        Writing writing = Writing.to(database, settings);
        writing.context().withSharing(Sharing.SPLIT_SOURCES);
        return writing.restart();
    }

    private List<String> rows(String rest) {
        return server.lines("SELECT * EXCEPT ('^_') FROM " + database + ".t " + rest + " ORDER BY id");
    }

    @Test
    void eachWriterWidensAColumnAndNoneNarrowsIt() {
        List<Object> values = List.of(127L, 5_000_000_000L, new BigDecimal("0.125"), 40_000L);
        List<DataType> types = List.of(DataType.INT8, DataType.INT64, DataType.decimal(5, 3), DataType.INT32);
        ExecutorService threads = Executors.newCachedThreadPool();
        IntStream.range(0, types.size())
                .mapToObj(id -> CompletableFuture.runAsync(
                        () -> {
                            try (Writing writing = writer()) {
                                writing.land(
                                        table(Column.notNull("n", types.get(id))),
                                        Change.insert(Row.of((long) id, values.get(id))));
                            }
                        },
                        threads))
                .toList()
                .forEach(CompletableFuture::join);
        threads.shutdown();

        assertThat(rows("")).containsExactly("0|127", "1|5000000000", "2|0.125", "3|40000");
    }

    @Test
    void aWideningThatComesLateIsRefusedByTheServer() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing slow = writer("url", proxy.url());
                Writing quick = writer()) {
            quick.land(table(Column.notNull("n", DataType.INT8)), Change.insert(Row.of(1L, 1L)));
            proxy.arm(FaultProxy.Fault.STALL, "MODIFY COLUMN");
            assertThatThrownBy(
                            () -> slow.write(table(Column.notNull("n", DataType.INT16)), Change.insert(Row.of(2L, 2L))))
                    .isInstanceOf(PenstockException.class);
            TableSchema widest = table(Column.notNull("n", DataType.INT64));
            quick.barrier(SchemaChange.create(widest)).land(widest, Change.insert(Row.of(3L, 5_000_000_000L)));

            assertThat(proxy.releaseStalled()).singleElement().asString().contains("penstock_widened_");
        }

        assertThat(rows("")).containsExactly("1|1", "3|5000000000");
    }

    @Test
    void aWriterThatIsBehindLeavesTheDefaultInAColumnThatItHasNotMet() {
        TableSchema wider = keyed(Column.notNull("n", DataType.INT32), Column.notNull("m", DataType.INT32));
        try (Writing ahead = writer();
                Writing behind = writer()) {
            ahead.barrier(SchemaChange.create(wider).withBackfills(Map.of("n", 7L)))
                    .land(wider, Change.insert(Row.of(1L, 8L, 9L)));
            behind.barrier(SchemaChange.create(keyed())).land(keyed(), Change.insert(Row.of(2L)));
        }

        assertThat(rows("FINAL")).containsExactly("1|8|9", "2|7|null");
    }

    @Test
    void aWriterThatIsBehindDoesNotUndoAnothersWideningForAValue() {
        TableSchema days = keyed(Column.notNull("day", DataType.DATE));
        try (Writing ahead = writer();
                Writing behind = writer()) {
            behind.write(days, Change.insert(Row.of(1L, LocalDate.EPOCH)));
            ahead.land(days, Change.insert(Row.of(2L, LocalDate.of(9999, 12, 31))));
            behind.land(days, Change.insert(Row.of(3L, UnrepresentableValue.printed("1985-00-00"))));
            ahead.land(days, Change.insert(Row.of(4L, LocalDate.EPOCH)));
        }

        assertThat(server.lines("SELECT day, _original FROM " + database + ".t FINAL ORDER BY id"))
                .containsExactly(
                        "1970-01-01 00:00:00|{}",
                        "9999-12-31 00:00:00|{}",
                        "null|{'day':'1985-00-00'}",
                        "1970-01-01 00:00:00|{}");
    }

    @Test
    void aUsersColumnIsNeverWidened() {
        server.execute("CREATE TABLE " + database + ".t (id Int32, n Int8) ORDER BY id");
        try (Writing writing = writer()) {
            assertThat(Writing.failureOf(
                            PenstockException.Kind.DATA,
                            () -> writing.write(
                                    table(Column.notNull("n", DataType.INT32)), Change.insert(Row.of(1L, 300L)))))
                    .contains("300 does not fit");
        }
    }

    @Test
    void anInsertThatTheTableMayHaveForgottenIsNotRepeated() {
        server.execute("CREATE TABLE " + database
                + ".t (id Int32) ORDER BY id SETTINGS non_replicated_deduplication_window = 4");
        try (Writing stopped = writer();
                Writing busy = writer()) {
            List<Commit> saved = stopped.begin(
                    stopped.write(table(), Change.insert(Row.of(0L))).prepare().get(0));
            stopped.commit(saved, false);
            busy.land(table(), Change.insert(Row.of(1L)));
            stopped.restart().commit(saved, true);
            LongStream.rangeClosed(2, 5).forEach(id -> busy.land(table(), Change.insert(Row.of(id))));

            stopped.restart().commit(saved, true);
        }

        assertThat(rows("")).containsExactly("0", "1", "2", "3", "4", "5");
    }

    @Test
    void whatNeedsStatementsOrSplitsAKeyIsRefused() {
        TableSchema schema = keyed(Column.notNull("n", DataType.INT32));
        Change insert = Change.insert(Row.of(1L, 1L));
        try (Writing merging = writer("engine", "MergeTree");
                Writing rekeyed = writer("key-columns", List.of("n"));
                Writing usual = writer()) {
            assertThat(Writing.failureOf(CONFIG, () -> merging.write(schema, insert)))
                    .contains("need DELETE statements");
            assertThat(Writing.failureOf(CONFIG, () -> rekeyed.write(schema, insert)))
                    .contains("several partitions");
            usual.land(schema, insert);
            assertThat(Writing.failureOf(EXTERNAL, () -> usual.barrier(new Truncate(schema))))
                    .contains("was truncated");
        }

        assertThat(rows("FINAL")).containsExactly("1|1");
    }

    @Test
    void aColumnGetsNoMoreDigitsThanItsLatestTimeAllows() {
        try (Writing writing = writer()) {
            writing.land(
                    table(Column.notNull("at", DataType.timestamp(0))),
                    Change.insert(Row.of(1L, LocalDateTime.of(9999, 12, 31, 0, 0))));
            writing.restart()
                    .land(
                            table(Column.notNull("at", DataType.timestamp(9))),
                            Change.insert(Row.of(2L, LocalDateTime.of(2025, 1, 1, 0, 0))));
        }

        assertThat(server.lines("SELECT toString(at) FROM " + database + ".t ORDER BY id"))
                .containsExactly("9999-12-31 00:00:00", "2025-01-01 00:00:00");
    }
}
