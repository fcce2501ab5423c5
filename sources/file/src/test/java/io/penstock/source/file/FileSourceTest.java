package io.penstock.source.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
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

        assertThat(runs.failure()).contains("t.csv", "has changed within the 2 records", "rename it");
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
    void aPollHoldsAboutAMegabyte() throws Exception {
        runs.write("t.csv", "t\n" + ("x".repeat(100_000) + "\n").repeat(30));

        runs.run();

        assertThat(runs.batches().map(batch -> batch.changes().size()))
                .hasSize(3)
                .allMatch(size -> size <= 12);
    }

    @Test
    void aPositionSavedByTheFirstReleaseStillResumes() throws Exception {
        runs.write("t.csv", "id,name\n1,Malmö\n2,b\n");
        String saved = "00000001740000000100000005742e637376000000000000000136aef37af8fbd50c00"
                + "00000001000000017400000002696400000005494e543634";
        runs.context.resumingFrom(new SavedState(1, Bytes.wrap(HexFormat.of().parseHex(saved))));

        runs.run();

        assertThat(runs.rows()).containsExactly(Row.of(2L, "b"));
        assertThat(runs.boundaries()).containsExactly("t FINISHED");
    }
}
