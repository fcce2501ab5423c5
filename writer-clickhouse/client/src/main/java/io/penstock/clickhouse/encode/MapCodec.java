package io.penstock.clickhouse.encode;

import io.penstock.spi.type.UnrepresentableValue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Map, from a map or JSON text. */
record MapCodec(ColumnCodec keys, ColumnCodec values) implements ColumnCodec {
    @Override
    public void write(@Nullable Object value, ByteSink out) {
        if (value == null) {
            throw UnencodableValueException.outOfRange("is NULL, which a Map cannot be", Map.of());
        }
        if (value instanceof UnrepresentableValue) {
            throw UnencodableValueException.outOfRange("is no value of that type", null);
        }
        if (!(JsonValues.structure(value) instanceof Map<?, ?> map)) {
            throw UnencodableValueException.wrongKind("is not a map or object");
        }
        out.writeVarLong(map.size());
        map.forEach((key, each) -> {
            keys.write(key, out);
            values.write(each, out);
        });
    }

    @Override
    public Object read(ByteSource in) {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int left = in.readLength(); left > 0; left--) {
            map.put(keys.read(in), values.read(in));
        }
        return map;
    }

    @Override
    public void skip(ByteSource in) {
        for (int left = in.readLength(); left > 0; left--) {
            keys.skip(in);
            values.skip(in);
        }
    }

    @Override
    public String readLiteral(ByteSource in) {
        return "map(" + String.join(", ", in.readList(() -> keys.readLiteral(in) + ", " + values.readLiteral(in)))
                + ")";
    }
}
