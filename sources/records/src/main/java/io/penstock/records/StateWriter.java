package io.penstock.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.spi.SavedState;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.ValueText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the parts of a position, for a {@link StateReader} to read in the same order. */
public final class StateWriter {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public StateWriter number(long value) {
        bytes.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
        return this;
    }

    public StateWriter flag(boolean value) {
        bytes.write(value ? 1 : 0);
        return this;
    }

    public StateWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public StateWriter bytes(byte[] value) {
        number(value.length).bytes.writeBytes(value);
        return this;
    }

    public StateWriter bytesOrNull(byte @Nullable [] value) {
        return value == null ? flag(false) : flag(true).bytes(value);
    }

    public <T> StateWriter all(Collection<T> items, Consumer<T> writer) {
        number(items.size());
        items.forEach(writer);
        return this;
    }

    /** Only the columns in use are saved. The others are the target's to tell. */
    public StateWriter table(InputTable table) {
        TableSchema schema = table.schema();
        return text(schema.name().name())
                .all(table.used(), this::column)
                .flag(schema.isChanging())
                .all(schema.key(), this::text);
    }

    private void column(InputColumn column) {
        text(column.name())
                .text(column.column().type().toString())
                .flag(column.column().isNullable())
                .text(column.basis().name())
                .all(column.fallback().stream().map(ValueText::of).toList(), this::text);
    }

    public SavedState finish(int version) {
        return new SavedState(version, Bytes.wrap(bytes.toByteArray()));
    }
}
