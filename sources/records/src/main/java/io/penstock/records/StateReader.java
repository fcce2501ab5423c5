package io.penstock.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.ValueText;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StateWriter} wrote. */
public final class StateReader {
    private final ByteBuffer bytes;

    private StateReader(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Reads a whole position, or fails with a message that says that it is another source's. */
    public static <T> T read(SavedState state, int newestVersion, Function<StateReader, T> reader) {
        try {
            return reader.apply(
                    new StateReader(state.readableUpTo(newestVersion).asBuffer()));
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw PenstockException.external("The saved position is not one of this source")
                    .remedy("Give this pipeline a state folder of its own, or start over with penstock reset.")
                    .because(e);
        }
    }

    public long number() {
        return bytes.getLong();
    }

    public boolean flag() {
        return bytes.get() != 0;
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public byte[] bytes() {
        byte[] value = new byte[count()];
        bytes.get(value);
        return value;
    }

    public byte @Nullable [] bytesOrNull() {
        return flag() ? bytes() : null;
    }

    public <T> List<T> all(Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            items.add(reader.get());
        }
        return items;
    }

    private int count() {
        long count = number();
        if (count < 0 || count > bytes.remaining()) {
            throw new BufferUnderflowException();
        }
        return (int) count;
    }

    public InputTable table() {
        InputTable table = InputTable.named(TableName.of(text())).withColumns(all(this::column));
        boolean changing = flag();
        List<String> key = all(this::text);
        return changing ? table.changingBy(key) : table;
    }

    private InputColumn column() {
        InputColumn column =
                InputColumn.of(Column.of(text(), DataType.parse(text()), flag()), InputColumn.Basis.valueOf(text()));
        return column.withFallback(all(this::text).stream()
                .map(text -> ValueText.parse(column.column().type(), text))
                .findFirst()
                .orElse(null));
    }
}
