package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.CellSyntax;
import io.penstock.format.cell.JsonCells;
import io.penstock.format.cell.UnparsableCellException;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.option.Option;
import io.penstock.spi.type.DataType;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a format of plain records from loading Debezium's change events as rows, which would apply no update or delete. */
public record ChangeEventGuard(String name, RecordFormat format) implements RecordFormat {
    /** What to do with a record that is a change event. */
    enum ChangeEvents {
        REFUSE,
        LOAD
    }

    private static final Option<ChangeEvents> CHANGE_EVENTS = Option.choice(
                    "change-events",
                    ChangeEvents.class,
                    "What to do with a record that is a Debezium change event. With `load`, it is a row like any other.")
            .withDefault(ChangeEvents.REFUSE);
    private static final Set<String> OPERATIONS = Set.of("c", "r", "u", "d", "t", "m");
    private static final List<String> OBJECTS = List.of("before", "after", "source");
    private static final String OPERATION = "op";
    private static final String PAYLOAD = "payload";
    private static final String SCHEMA = "schema";

    /** The same format, with the guard and the option that lifts it. */
    public static DeclaredFormat around(DeclaredFormat plain) {
        return new DeclaredFormat(
                plain.name(),
                plain.description(),
                plain.extensions(),
                Stream.concat(plain.options().stream(), Stream.of(CHANGE_EVENTS))
                        .toList(),
                settings -> settings.get(CHANGE_EVENTS) == ChangeEvents.LOAD
                        ? plain.create(settings)
                        : new ChangeEventGuard(plain.name(), plain.create(settings)));
    }

    @Override
    public void sample(List<? extends RecordInput> files, RecordSink sink) throws IOException {
        format.sample(files, sink);
    }

    @Override
    public RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException {
        return format.open(file, origin, new GuardedSink(sink));
    }

    @Override
    public MessageReader openMessages(RecordSink sink) {
        return format.openMessages(new GuardedSink(sink));
    }

    @Override
    public MessageReader openSetAside(RecordSink sink) {
        return format.openSetAside(new GuardedSink(sink));
    }

    @Override
    public String unit() {
        return format.unit();
    }

    /** A nested value reaches its row as JSON text, or as a map. */
    private static boolean isEnvelope(Function<String, @Nullable Object> fields) {
        return fields.apply(OPERATION) instanceof String operation
                && OPERATIONS.contains(operation)
                && OBJECTS.stream()
                        .map(fields)
                        .anyMatch(value ->
                                value instanceof Map || String.valueOf(value).startsWith("{"));
    }

    private static boolean holdsEnvelope(@Nullable Object payload) {
        if (!(payload instanceof String text) || !text.contains('"' + OPERATION + '"')) {
            return false;
        }
        try {
            Map<String, Cell> members = JsonCells.parts(Cell.of(text, CellSyntax.NESTED));
            return isEnvelope(
                    member -> members.containsKey(member) ? members.get(member).text() : null);
        } catch (UnparsableCellException notJson) {
            return false;
        }
    }

    /** It is a fault of the config, so that a whole topic is not set aside message by message. */
    private PenstockException refusal(Change change) {
        PenstockException refusal = PenstockException.config(
                        "The record is a Debezium change event. With format = " + name
                                + " it would load as a row of before, after and op, and no update or delete would be applied")
                .remedy(
                        "To apply the changes, set format = debezium-json for events in JSON, or debezium-avro for those in Avro."
                                + " To keep each event as a row, set change-events = load.");
        return change.location().map(refusal::at).orElse(refusal);
    }

    private final class GuardedSink implements RecordSink {
        private final RecordSink sink;
        private final Map<String, Integer> cells = new HashMap<>();
        private @Nullable InputTable indexed;
        private boolean mayHoldEvents;

        GuardedSink(RecordSink sink) {
            this.sink = sink;
        }

        @Override
        public void add(Change change) {
            if (mayHoldEvents() && isChangeEvent(change.row())) {
                throw refusal(change);
            }
            sink.add(change);
        }

        @Override
        public Optional<DataType> replacedType(String column) {
            return sink.replacedType(column);
        }

        @Override
        public boolean takesRuns() {
            return sink.takesRuns() && !mayHoldEvents();
        }

        private boolean mayHoldEvents() {
            if (sink.table() != indexed) {
                index(sink.table());
            }
            return mayHoldEvents;
        }

        private void index(InputTable table) {
            indexed = table;
            cells.clear();
            for (int cell = 0; cell < table.used().size(); cell++) {
                cells.put(ColumnMatcher.normalize(table.used().get(cell).name()), cell);
            }
            mayHoldEvents =
                    (cells.containsKey(OPERATION) && OBJECTS.stream().anyMatch(cells::containsKey)) || isWrapping();
        }

        /** Kafka Connect's JSON converter puts each event in a payload, beside its schema. */
        private boolean isWrapping() {
            return cells.containsKey(PAYLOAD) && (cells.containsKey(SCHEMA) || cells.size() == 1);
        }

        private boolean isChangeEvent(Row row) {
            Function<String, @Nullable Object> fields = field -> {
                Integer cell = cells.get(field);
                return cell == null || row.isAbsent(cell) ? null : row.get(cell);
            };
            return isEnvelope(fields) || (isWrapping() && holdsEnvelope(fields.apply(PAYLOAD)));
        }

        @Override
        public InputTable table() {
            return sink.table();
        }

        @Override
        public void evolve(InputTable table) {
            sink.evolve(table);
        }

        @Override
        public void truncate() {
            sink.truncate();
        }

        @Override
        public void truncate(Instant time) {
            sink.truncate(time);
        }

        @Override
        public void countEmptyRows(long count) {
            sink.countEmptyRows(count);
        }

        @Override
        public boolean takesBadRecords() {
            return sink.takesBadRecords();
        }
    }
}
