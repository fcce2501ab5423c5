package io.penstock.core.reject;

import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteStreams;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.ValueText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ValueOutput} wrote. */
final class ValueInput {
    private final ByteArrayDataInput in;

    ValueInput(Bytes bytes) {
        in = ByteStreams.newDataInput(bytes.toArray());
    }

    long number() {
        return in.readLong();
    }

    boolean flag() {
        return in.readBoolean();
    }

    String text() {
        return String.join("", all(in::readUTF));
    }

    Bytes bytes() {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return Bytes.wrap(bytes);
    }

    <T> List<T> all(Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        each(() -> items.add(reader.get()));
        return items;
    }

    void each(Runnable reader) {
        for (int left = in.readInt(); left > 0; left--) {
            reader.run();
        }
    }

    @Nullable
    Object value() {
        int tag = in.readByte();
        if (tag == ValueOutput.LIST) {
            List<@Nullable Object> list = new ArrayList<>();
            each(() -> list.add(value()));
            return list;
        }
        if (tag == ValueOutput.MAP) {
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            each(() -> map.put(requireNonNull(value()), value()));
            return map;
        }
        return tag == ValueOutput.NULL ? null : ValueText.parse(ValueOutput.TYPES.get(tag), text());
    }
}
