package frozen;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Scanner;

final class Words implements FormatFactory, RecordFormat {
    private static final List<InputColumn> COLUMNS = List.of(
            InputColumn.of(Column.notNull("n", DataType.INT64), InputColumn.Basis.DECLARED),
            InputColumn.of(Column.notNull("word", DataType.TEXT), InputColumn.Basis.DECLARED));

    @Override
    public String name() {
        return "frozen-words";
    }

    @Override
    public String description() {
        return "A numbered row for each word.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of();
    }

    @Override
    public List<String> extensions() {
        return List.of("words");
    }

    @Override
    public RecordFormat create(Settings settings) {
        return this;
    }

    @Override
    public void sample(List<? extends RecordInput> files, RecordSink sink) {
        sink.evolve(sink.table().withColumns(COLUMNS));
    }

    @Override
    public RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException {
        Scanner words = new Scanner(file.open(), StandardCharsets.UTF_8);
        return new RecordReader() {
            private String word = "";
            private long count;
            private long checksum;

            @Override
            public boolean next() {
                boolean found = skip();
                if (found) {
                    sink.add(Change.insert(Row.of(count, word)).from(origin, count));
                }
                return found;
            }

            @Override
            public boolean skip() {
                boolean found = words.hasNext();
                if (found) {
                    word = words.next();
                    count++;
                    checksum = 31 * checksum + word.hashCode();
                }
                return found;
            }

            @Override
            public long checksum() {
                return checksum;
            }

            @Override
            public void close() {
                words.close();
            }
        };
    }

    @Override
    public MessageReader openMessages(RecordSink sink) {
        throw PenstockException.config("Words are read only from files");
    }
}
