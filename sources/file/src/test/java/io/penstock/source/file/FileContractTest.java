package io.penstock.source.file;

import static java.util.stream.Collectors.joining;

import io.penstock.format.FormatsPlugin;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Conformance;
import io.penstock.testkit.SourceContract;
import io.penstock.testkit.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the source contract over a folder of files in each format. */
class FileContractTest {
    abstract static class Contract extends SourceContract {
        private final String extension;
        private final List<Row> rows = new ArrayList<>();

        @TempDir
        Path folder;

        Contract(String extension) {
            this.extension = extension;
        }

        /** The text of a file that holds the rows with these ids. */
        abstract String text(LongStream ids);

        @BeforeEach
        void writeFiles() throws IOException {
            write("a", 0, 0, 2500);
            write("b", 2500, 2500, 3700);
        }

        private void write(String name, long first, long firstNew, long end) throws IOException {
            Files.writeString(folder.resolve(name + "." + extension), text(LongStream.range(first, end)));
            LongStream.range(firstNew, end).forEach(id -> rows.add(Row.of(id, "é \"" + id + "\"\n\tb")));
        }

        @Override
        protected void changeWhileStopped() throws IOException {
            write("a", 0, 2500, 2600);
            write("c", 5000, 5000, 5010);
        }

        @Override
        protected SourceFactory factory() {
            return new FilePlugin().sources().get(0);
        }

        @Override
        protected Settings settings() {
            return Settings.of(
                    Map.of("path", folder, "table", "t", "escaping", extension.equals("tsv") ? "backslash" : "quotes"));
        }

        @Override
        protected TestContext context() {
            return new TestContext().withFormats(new FormatsPlugin().formats());
        }

        @Override
        protected TableName table() {
            return TableName.of("t");
        }

        @Override
        protected List<Row> expectedRows() {
            return List.copyOf(rows);
        }

        @Test
        void itsFormatsDeclareTheirOptionsWell() {
            context().formats().forEach(Conformance::assertWellDeclared);
        }

        static String object(long id) {
            return "{\"id\":" + id + ",\"note\":\"é \\\"" + id + "\\\"\\n\\tb\"}";
        }
    }

    @Nested
    class Csv extends Contract {
        Csv() {
            super("csv");
        }

        @Override
        String text(LongStream ids) {
            return ids.mapToObj(id -> id + ",\"é \"\"" + id + "\"\"\n\tb\"\r\n")
                    .collect(joining("", "id,note\r\n", ""));
        }
    }

    @Nested
    class Tsv extends Contract {
        Tsv() {
            super("tsv");
        }

        @Override
        String text(LongStream ids) {
            return ids.mapToObj(id -> id + "\té \"" + id + "\"\\n\\tb\n").collect(joining("", "id\tnote\n", ""));
        }
    }

    @Nested
    class JsonLines extends Contract {
        JsonLines() {
            super("jsonl");
        }

        @Override
        String text(LongStream ids) {
            return ids.mapToObj(Contract::object).collect(joining("\n"));
        }
    }

    @Nested
    class Json extends Contract {
        Json() {
            super("json");
        }

        @Override
        String text(LongStream ids) {
            return ids.mapToObj(Contract::object).collect(joining(",", "[", "]"));
        }
    }
}
