package io.penstock.core.reject;

import com.google.common.base.Splitter;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.ValueText;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes texts, and values of any type, for a {@link ValueInput} to read in the same order. */
final class ValueOutput {
    /** A type for each class of values. A value is tagged with the place of its type here, so the list can only grow. */
    static final List<DataType> TYPES = List.of(
            DataType.BOOLEAN,
            DataType.INT64,
            DataType.UINT64,
            DataType.UNBOUNDED_DECIMAL,
            DataType.FLOAT32,
            DataType.FLOAT64,
            DataType.TEXT,
            DataType.BYTES,
            DataType.UUID,
            DataType.DATE,
            DataType.time(0),
            DataType.timestamp(0),
            DataType.instant(0));

    static final int NULL = -1;
    static final int LIST = -2;
    static final int MAP = -3;

    /** What {@code writeUTF} is sure to take. Unlike UTF-8, it keeps half a surrogate pair, which may be why a record is bad. */
    private static final int PIECE = 0xFFFF / 3;

    private final ByteArrayDataOutput out = ByteStreams.newDataOutput();

    ValueOutput number(long value) {
        out.writeLong(value);
        return this;
    }

    ValueOutput flag(boolean value) {
        out.writeBoolean(value);
        return this;
    }

    ValueOutput text(String value) {
        return all(Splitter.fixedLength(PIECE).splitToList(value), out::writeUTF);
    }

    ValueOutput bytes(Bytes value) {
        out.writeInt(value.length());
        out.write(value.toArray());
        return this;
    }

    <T extends @Nullable Object> ValueOutput all(Collection<T> items, Consumer<T> writer) {
        out.writeInt(items.size());
        items.forEach(writer);
        return this;
    }

    ValueOutput value(@Nullable Object value) {
        if (value == null) {
            out.writeByte(NULL);
            return this;
        }
        if (value instanceof List<?> list) {
            out.writeByte(LIST);
            return all(list, this::value);
        }
        if (value instanceof Map<?, ?> map) {
            out.writeByte(MAP);
            return all(map.entrySet(), entry -> value(entry.getKey()).value(entry.getValue()));
        }
        out.writeByte(IntStream.range(0, TYPES.size())
                .filter(tag -> TYPES.get(tag).kind().valueClass().isInstance(value))
                .findFirst()
                .orElseThrow(() -> PenstockException.bug(
                        "A plugin gave a value of " + value.getClass() + ", which is of no type")));
        return text(ValueText.of(value));
    }

    Bytes finish() {
        return Bytes.wrap(out.toByteArray());
    }
}
