package io.penstock.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.github.luben.zstd.ZstdOutputStream;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.ColumnarChanges;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.source.Amount;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Source;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.testkit.Replica;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
    private Runs runs;

    @BeforeEach
    void start(@TempDir Path folder) {
        runs = new Runs(folder);
    }

    private static String numbers(int count) {
        return IntStream.range(0, count).mapToObj(n -> n + "\n").collect(joining("", "n\n", ""));
    }

    private static List<Row> rows(int count) {
        return LongStream.range(0, count).mapToObj(n -> Row.of(n)).toList();
    }

    @Test
    void eachTableStartsAndFinishesOnceHoweverOftenTheRunIsCut() throws Exception {
        runs.write("a.csv", numbers(2500));
        runs.write("b.csv", "x,y\n");
        runs.write("c.csv", "");

        for (int run = 0; run < 12; run++) {
            runs.runFor(2);
        }

        assertThat(runs.boundaries()).containsExactly("a STARTED", "a FINISHED", "b STARTED", "b FINISHED");
        assertThat(runs.events.get(runs.events.size() - 1).schema().columns())
                .containsExactly(Column.nullable("x", DataType.TEXT), Column.nullable("y", DataType.TEXT));
        assertThat(runs.rows()).isEqualTo(rows(2500));
    }

    @Test
    void filesOfOneTableMayDifferInOrderSpellingAndFormat() throws Exception {
        runs.options.put("table", "t");
        runs.write("1.csv", "id,unit_price\n1,2\n");
        runs.write("2.csv", "Unit Price,ID\n2.5,2\n");
        runs.write("3.jsonl", "{\"note\":\"x\",\"id\":3}\n");

        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(1L, 2.0, null), Row.of(2L, 2.5, null), Row.of(3L, null, "x"));
        assertThat(runs.events.stream().map(Event::schema).distinct()).hasSize(1);
    }

    @Test
    void afterABadLineIsCorrectedTheLoadGoesOnFromIt() throws Exception {
        runs.write("t.csv", numbers(2500).replace("\n1234\n", "\n12,34\n"));

        assertThat(runs.failure()).contains("t.csv line 1236");
        assertThat(runs.rows()).isEqualTo(rows(1234));

        // Editors change line ends when they save.
        runs.write("t.csv", numbers(2500).replace("\n", "\r\n"));
        runs.run();

        assertThat(runs.rows()).isEqualTo(rows(2500));
        assertThat(runs.boundaries()).containsExactly("t STARTED", "t FINISHED");
    }

    @Test
    void aValuePastTheSampleStopsEveryRunUntilTheColumnHoldsIt() throws Exception {
        runs.options.put("sample-records", 100L);
        runs.write("t.csv", numbers(150) + "007\n8\n");

        assertThat(runs.failure()).contains("t.csv line 152", "'n'", "'007'", "MODIFY COLUMN");
        runs.target("t", Column.nullable("n", DataType.INT64));
        assertThat(runs.failure()).contains("t.csv line 152", "'007'");
        runs.target("t", Column.nullable("n", DataType.TEXT));
        runs.run();

        assertThat(runs.rows())
                .hasSize(152)
                .startsWith(rows(150).toArray(Row[]::new))
                .endsWith(Row.of("007"), Row.of("8"));
    }

    @Test
    void guessesAreReadAlikeOnceTheTargetHoldsThem() throws Exception {
        String record = "{\"at\":\"2025-03-09 02:30:00\",\"v\":[1]}\n{\"v\":\"[1]\"}\n";
        runs.write("t.jsonl", record);
        runs.run();
        runs.target("t", Column.nullable("at", DataType.instant(0)), Column.nullable("v", DataType.TEXT));
        runs.write("t.jsonl", record + record);
        runs.run();

        Row first = Row.of(LocalDateTime.of(2025, 3, 9, 2, 30), "[1]");
        Row second = Row.of(null, "\"[1]\"");
        assertThat(runs.rows()).containsExactly(first, second, first, second);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"a,b\n1,2\n3,5\n6,7", "a,b\n1,2\n", "a,b\n1,2\n3,45\n", "b,a\n1,2\n3,4\n", "a,b\n1,2,\n3,4\n"})
    void aChangeToRecordsThatAreLoadedIsReported(String changed) throws Exception {
        runs.write("t.csv", "a,b\n1,2\n3,4");
        runs.run();
        runs.write("t.csv", changed);

        assertThat(runs.failure())
                .contains("t.csv", "has changed within the 2 records", "rename it", "penstock reset FILE");
        assertThat(runs.rows()).containsExactly(Row.of(1L, 2L), Row.of(3L, 4L));
    }

    @Test
    void aFileThatWasOnlyTouchedStartsNoLoad() throws Exception {
        Path file = runs.write("t.csv", numbers(3));
        runs.run();
        runs.events.clear();
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));

        runs.run();

        assertThat(runs.events).isEmpty();
    }

    @Test
    void aFinishedFileMayGoButAPartlyLoadedOneIsMissed() throws Exception {
        Path finished = runs.write("a.csv", numbers(1));
        Path partial = runs.write("b.csv", numbers(2) + "1,2\n");
        runs.write("c.csv", numbers(1));
        runs.failure();
        Files.delete(finished);
        Files.delete(partial);

        assertThat(runs.failure()).startsWith("b.csv").contains("only as far as record 2");
    }

    @Test
    void aTruncateBeforeAnyRowIsNotDroppedIfTheTargetMayHoldRows() throws Exception {
        runs.options.put("format", "debezium-json");
        runs.write("t.jsonl", "{\"op\":\"t\"}\n");
        runs.target("t", Column.notNull("id", DataType.INT8));

        assertThat(runs.failure()).contains("t.jsonl line 1", "Empty the table by hand");
    }

    @Test
    void smallFilesShareAPollAndLoadOnceAroundABadOne() throws Exception {
        runs.options.put("table", "t");
        for (int n = 0; n < 20; n++) {
            runs.write((100 + n) + ".csv", "n\n" + 2 * n + "\n" + (2 * n + 1) + (n == 10 ? ",x\n" : "\n"));
        }
        assertThat(runs.failure()).contains("110.csv line 3");
        assertThat(runs.rows()).isEqualTo(rows(21));

        runs.write("110.csv", "n\n20\n21\n");
        runs.run();
        assertThat(runs.rows()).isEqualTo(rows(40));
        assertThat(runs.pollSizes).contains(19);
    }

    @Test
    void aPollHoldsAboutAMegabyte() throws Exception {
        runs.write("t.csv", "t\n" + ("x".repeat(100_000) + "\n").repeat(30));

        runs.run();

        assertThat(runs.pollSizes).hasSizeBetween(3, 5).allMatch(size -> size <= 12);
    }

    @Test
    void everyRecordButAFilesFirstIsReadIntoColumns() throws Exception {
        runs.write("t.csv", "n,t\n" + "1,\"Malmö\n\"\n,\n2,\n".repeat(2000));

        runs.run();

        assertThat(runs.rows()).hasSize(4000).containsOnly(Row.of(1L, "Malmö\n"), Row.of(2L, null));
        assertThat(runs.batches().skip(1)).allMatch(batch -> batch.changes() instanceof ColumnarChanges);
        assertThat(runs.batches().findFirst().orElseThrow().changes()).hasSize(1);
    }

    @Test
    void aSavedPositionIsReadAsItWasWritten() throws Exception {
        runs.write("t.csv", "id,name\n1,Malmö\n2,b\n");
        StateOutput saved = new StateOutput().text("t").number(1);
        saved.text("t.csv")
                .text("t.csv")
                .number(7)
                .number(1)
                .number(0x3704c2bf0fe12951L)
                .number(0x3704c2bf0fe12951L)
                .flag(false);
        saved.number(1)
                .schema(TableSchema.builder(TableName.of("t"))
                        .column(Column.nullable("id", DataType.decimal(38, 1)))
                        .build())
                .text("GUESSED")
                .value(null);
        runs.context.resumingFrom(saved.finish(1));
        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(new BigDecimal("2.0"), "b"));
        assertThat(runs.boundaries()).containsExactly("t FINISHED");
    }

    @Test
    void laterFieldsAndWiderValuesAlterTheTableOnceHoweverOftenTheRunIsCut() throws Exception {
        runs.options.put("sample-records", 1L);
        runs.write("t.jsonl", "{\"n\":1}\n{\"n\":2,\"late\":null}\n{\"n\":2.5}\n{\"late\":true}\n");
        for (int run = 0; run < 9; run++) {
            runs.runFor(1);
        }
        Replica replica = new Replica();
        runs.events.forEach(replica::apply);

        assertThat(runs.events)
                .filteredOn(SchemaChange.class::isInstance)
                .extracting(event -> event.schema().columns().toString())
                .containsExactly("[n decimal(38,18)]", "[n decimal(38,18), late boolean]");
        assertThat(replica.rows(TableName.of("t")))
                .containsExactly(
                        Row.of(1L, null),
                        Row.of(2L, null),
                        Row.of(new BigDecimal("2.500000000000000000"), null),
                        Row.of(null, true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "ZST"})
    void aCompressedFileLoadsLikeAPlainOneAndIsMissedIfCutShort(String suffix) throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (String member :
                List.of(numbers(2000), numbers(2500).substring(numbers(2000).length()))) {
            try (OutputStream out = suffix.equals("gz") ? new GZIPOutputStream(packed) : new ZstdOutputStream(packed)) {
                out.write(member.getBytes(UTF_8));
            }
        }
        Path file =
                Files.write(runs.write("t.csv." + suffix, ""), Arrays.copyOf(packed.toByteArray(), packed.size() - 20));
        assertThat(runs.failure()).contains("t.csv." + suffix, "cut short");

        Files.write(file, packed.toByteArray());
        runs.run();

        assertThat(runs.rows()).isEqualTo(rows(2500));
        assertThat(runs.boundaries()).containsExactly("t STARTED", "t FINISHED");
    }

    @Test
    void aNewKeyThatResemblesAnOldOneBesideItGetsItsOwnColumn() throws Exception {
        runs.options.put("table", "t");
        runs.write("a.jsonl", "{\"userId\":1}\n");
        runs.run();
        runs.write("b.jsonl", "{\"user_id\":2,\"userId\":3}\n");
        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(1L), Row.of(3L, 2L));
    }

    @Test
    void anArrayWhoseElementsChangeLoadsOnceItsColumnIsAltered() throws Exception {
        String insert = """
                {"schema":{"fields":[{"field":"after","fields":[{"field":"a","type":"array","items":{"type":"%s"}}]}]},
                "payload":{"op":"c","after":{"a":[%s]}}}
                """;
        runs.options.put("format", "debezium-json");
        runs.write("t.json", insert.formatted("int64", 1) + insert.formatted("boolean", true));
        assertThat(runs.failure()).contains("no type holds both", "MODIFY COLUMN");

        runs.target("t", Column.notNull("a", DataType.array(DataType.TEXT)));
        runs.run();

        assertThat(runs.rows()).extracting(row -> row.get(0)).containsExactly(List.of(1L), List.of(true));
    }

    @Test
    void theMeterCountsTheBytesOnDiskThatAreStillToRead() throws Exception {
        long small = Files.size(runs.write("a.csv", "n\n1\n"));
        long large = Files.size(runs.write("b.csv", "n\n" + "1234567\n".repeat(200_000)));

        try (Source source = runs.open()) {
            Meter meter = source.meter().orElseThrow();
            assertThat(meter.backlog(Optional.empty())).contains(new Amount(small + large, Amount.Unit.BYTES));
            runs.poll(source, 20);
            assertThat(meter.loads(Optional.empty())).hasSize(1).hasEntrySatisfying(TableName.of("b"), load -> {
                assertThat(load.size().value()).isEqualTo(large);
                assertThat(load.done().orElseThrow()).isBetween(large / 4, large * 3 / 4);
            });
            runs.poll(source, Integer.MAX_VALUE);
            assertThat(meter.backlog(Optional.empty())).contains(new Amount(0, Amount.Unit.BYTES));
        }
    }

    @Test
    void aFinishedFileThatIsRenamedOrPackedIsNotLoadedAgainButAnotherWithItsRecordsIs() throws Exception {
        runs.options.put("table", "t");
        Path first = runs.write("a.csv", "n\n1\n2\n");
        Files.setLastModifiedTime(first, FileTime.fromMillis(1000));
        runs.run();
        Path renamed = Files.move(first, first.resolveSibling("b.csv"));
        runs.run();
        Path packed = first.resolveSibling("b.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(renamed, out);
        }
        Files.setLastModifiedTime(packed, FileTime.fromMillis(1000));
        Files.delete(renamed);
        runs.run();
        assertThat(runs.rows()).containsExactly(Row.of(1L), Row.of(2L));

        Files.delete(packed);
        runs.write("c.csv", "n\n1\n2\n");
        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(1L), Row.of(2L), Row.of(1L), Row.of(2L));
    }

    @Test
    void aFileThatGrewAndWasRenamedOrWasPackedLaterGoesOnAfterItsLoadedRecords() throws Exception {
        runs.options.put("table", "t");
        Path grown = runs.write("a.csv", "n\n1\n");
        Path plain = runs.write("b.csv", "n\n2\n");
        Files.setLastModifiedTime(plain, FileTime.fromMillis(1000));
        runs.run();
        Files.move(runs.write("a.csv", "n\n1\n3\n"), grown.resolveSibling("a-2026-12-31.csv"));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(plain.resolveSibling("b.csv.gz")))) {
            Files.copy(plain, out);
        }
        Files.delete(plain);
        runs.run();
        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(1L), Row.of(2L), Row.of(3L));
    }

    @Test
    void aNewFileThatMayBeAGoneOneStopsTheLoad() throws Exception {
        runs.options.put("table", "t");
        Path first = runs.write("a.csv", "n\n1\n");
        runs.run();
        runs.write("a-1.csv", "n\n1\n2\n");
        Files.delete(first);

        assertThat(runs.failure()).contains("a-1.csv", "may be a.csv under a new name");
        assertThat(runs.rows()).containsExactly(Row.of(1L));
    }

    @Test
    void aSuspendedTableKeepsItsPlaceInItsLoadWhileTheOthersLoad() throws Exception {
        runs.target("a", Column.notNull("n", DataType.INT64));
        Path file = runs.write("a.csv", "n\n1\nx\n3\n");
        runs.write("b.csv", "n\n7\n");
        runs.options.put("sample-records", 1);
        assertThat(catchThrowableOfType(PenstockException.class, runs::run).tables())
                .containsExactly(TableName.of("a"));

        Files.delete(file);
        runs.context.skipping(TableName.of("a")::equals);
        runs.run();
        runs.write("a.csv", "n\n1\n2\n3\n");
        runs.context.skipping(table -> false);
        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(1L), Row.of(7L), Row.of(2L), Row.of(3L));
        assertThat(runs.boundaries()).containsExactly("a STARTED", "b STARTED", "b FINISHED", "a FINISHED");
    }
}
