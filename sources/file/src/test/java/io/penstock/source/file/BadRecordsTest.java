package io.penstock.source.file;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.BadRecord;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadRecordsTest {
    private static final Column ID = Column.notNull("id", DataType.INT64);
    private static final Map<String, String> FILES = Map.of(
            "stock.csv", "id,qty\n1,few\n2,20\n3,30,0\n4,40\n5,many\n",
            "stock.jsonl",
                    "{\"id\":1,\"qty\":\"few\"}\n{\"id\":2,\"qty\":20}\n{\"id\":3,\n{\"id\":4,\"qty\":40}\n{\"id\":5,\"qty\":\"many\"}\n");

    @TempDir
    private Path folder;

    private Runs runs(String name) {
        Runs runs = new Runs(folder.resolve(name));
        runs.context.takingBadRecords();
        runs.target("stock", ID, Column.notNull("qty", DataType.INT64));
        return runs;
    }

    private static List<String> places(Runs runs) {
        return runs.badRecords.stream()
                .map(record -> record.reason().place().orElseThrow().replaceFirst(".* line ", ""))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"stock.csv", "stock.jsonl"})
    void eachRecordIsLoadedOrHandedOverOnceWhereverARunEnds(String name) throws Exception {
        for (int polls = 1; polls < 9; polls++) {
            Runs runs = runs("after" + polls);
            runs.write(name, FILES.get(name));

            runs.runFor(polls);
            runs.run();

            assertThat(runs.rows()).containsExactly(Row.of(2L, 20L), Row.of(4L, 40L));
            assertThat(places(runs)).isEqualTo(name.endsWith("csv") ? List.of("2", "4", "6") : List.of("1", "3", "5"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stock.csv", "stock.jsonl"})
    void aRecordIsReadAgainInTheTargetsNewTypeWhenItsFileIsGone(String name) throws Exception {
        Runs runs = runs("gone");
        Path file = runs.write(name, FILES.get(name));
        runs.run();
        Files.delete(file);
        runs.target("stock", ID, Column.notNull("qty", DataType.TEXT));

        BadRecord last = runs.badRecords.get(2);
        ChangeBatch batch = new FileSourceFactory()
                .openRereader(Settings.of(runs.options), runs.context)
                .orElseThrow()
                .read(last.table(), last.content());

        assertThat(batch.changes()).singleElement().satisfies(change -> {
            assertThat(change.after()).isEqualTo(Row.of(5L, "many"));
            assertThat(change.location()).isEqualTo(last.reason().place());
            assertThat(change.origin().attribute("file")).contains(name);
        });
    }

    @Test
    void aFollowedLineIsJudgedOnlyOnceItIsWhole() throws Exception {
        Runs runs = runs("followed");
        runs.options.putAll(Map.of("follow", true, "poll-interval", Duration.ofMillis(1)));
        Path file = runs.write("stock.jsonl", "{\"id\":1,\"qty\":10}\n{\"id\":oops}");

        try (Source source = runs.open()) {
            runs.drain(source);
            assertThat(runs.badRecords).isEmpty();
            Files.writeString(file, " and more\n{\"id\":3,\"qty\":30}\n", APPEND);
            runs.drain(source);
            Files.writeString(file, "oops again\n{\"id\":5,\"qty\":50}\n", APPEND);
            runs.drain(source);
        }

        assertThat(runs.rows()).containsExactly(Row.of(1L, 10L), Row.of(3L, 30L), Row.of(5L, 50L));
        assertThat(runs.badRecords).extracting(BadRecord::text).containsExactly("{\"id\":oops} and more", "oops again");
        assertThat(places(runs)).containsExactly("2", "4");
    }

    @Test
    void aRecordIsReadAgainInTheTypeThatIsDeclaredNow() throws Exception {
        Runs runs = new Runs(folder);
        runs.context.takingBadRecords();
        runs.options.put("columns", List.of("qty: uint8"));
        runs.write("stock.csv", "qty\n1\n300\n");
        runs.run();
        runs.options.put("columns", List.of("qty: uint16"));

        BadRecord record = runs.badRecords.get(0);
        assertThat(new FileSourceFactory()
                        .openRereader(Settings.of(runs.options), runs.context)
                        .orElseThrow()
                        .read(record.table(), record.content())
                        .changes())
                .containsExactly(Change.insert(Row.of(300L)));
    }
}
