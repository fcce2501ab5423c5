package io.penstock.spi.state;

import static java.util.Objects.requireNonNull;

import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.ValueText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StateOutput} wrote. */
public final class StateInput {
    private final ByteBuffer in;

    public StateInput(Bytes bytes) {
        in = bytes.asBuffer();
    }

    public long number() {
        long bits = 0;
        int shift = 0;
        byte next;
        do {
            next = in.get();
            bits |= (next & 0x7FL) << shift;
            shift += 7;
        } while (next < 0);
        return bits >>> 1 ^ -(bits & 1);
    }

    public boolean flag() {
        return number() != 0;
    }

    public String text() {
        return flag() ? bytes().asUtf8() : bytes().asBuffer().asCharBuffer().toString();
    }

    public Bytes bytes() {
        byte[] bytes = new byte[Math.toIntExact(number())];
        in.get(bytes);
        return Bytes.wrap(bytes);
    }

    public <T> List<T> all(Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        each(() -> items.add(reader.get()));
        return items;
    }

    /** As {@link #all}, for a reader that keeps what it reads. */
    public void each(Runnable reader) {
        for (long left = number(); left > 0; left--) {
            reader.run();
        }
    }

    public @Nullable Object value() {
        int tag = (int) number();
        if (tag == StateOutput.LIST) {
            List<@Nullable Object> list = new ArrayList<>();
            each(() -> list.add(value()));
            return list;
        }
        if (tag == StateOutput.MAP) {
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            each(() -> map.put(requireNonNull(value()), value()));
            return map;
        }
        return tag == StateOutput.NULL ? null : ValueText.parse(StateOutput.TYPES.get(tag), text());
    }

    public TableSchema schema() {
        return TableSchema.builder(new TableName(text(), text()))
                .columns(all(() -> Column.of(text(), DataType.parse(text()), flag())))
                .key(all(this::text))
                .changing(flag())
                .upserting(flag())
                .build();
    }
}
