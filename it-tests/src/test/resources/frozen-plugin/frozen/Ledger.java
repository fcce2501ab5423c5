package frozen;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Writer;
import io.penstock.spi.writer.WriterContext;
import io.penstock.spi.writer.WriterFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

final class Ledger implements WriterFactory {
    private static final Option<Path> FOLDER = Option.path("folder", "Where the files go.").required();

    @Override
    public String name() {
        return "frozen-ledger";
    }

    @Override
    public String description() {
        return "Writes each commit to a file of its own.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(FOLDER);
    }

    @Override
    public Writer open(Settings settings, WriterContext context) {
        List<String> lines = new ArrayList<>();
        return new Writer() {
            @Override
            public Optional<List<Column>> targetColumns(TableName table) {
                return Optional.empty();
            }

            @Override
            public void write(Event event) {
                if (event instanceof ChangeBatch batch) {
                    for (Change change : batch.changes()) {
                        StringBuilder line = new StringBuilder(batch.schema().name().name());
                        for (int i = 0; i < change.row().size(); i++) {
                            line.append(' ').append(batch.schema().columns().get(i).name()).append('=').append(change.row().get(i));
                        }
                        lines.add(line.toString());
                    }
                }
            }

            @Override
            public long bufferedBytes() {
                return lines.stream().mapToLong(String::length).sum();
            }

            @Override
            public List<Commit> prepare(String checkpoint) {
                StateOutput out = new StateOutput().text(checkpoint.replaceAll("\\W", "_"));
                Commit commit = Commit.of("ledger", lines.size(), new SavedState(1, out.all(lines, out::text).finish()));
                lines.clear();
                return commit.rows() == 0 ? List.of() : List.of(commit);
            }

            @Override
            public Optional<SavedState> save() {
                return Optional.empty();
            }

            @Override
            public void commit(Commit commit, boolean repeat) {
                StateInput in = new StateInput(commit.content().readableUpTo(1));
                try {
                    Files.write(Files.createDirectories(settings.get(FOLDER)).resolve(in.text()), in.all(in::text));
                } catch (IOException e) {
                    throw PenstockException.external("Cannot write the ledger").at(commit.table()).because(e);
                }
            }

            @Override
            public void close() {}
        };
    }
}
