package io.penstock.clickhouse.encode;

import io.penstock.clickhouse.sql.SqlText;
import io.penstock.spi.event.ColumnVector;
import io.penstock.spi.event.PlainSpelling;
import io.penstock.spi.event.VectorBuilder;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.UnrepresentableValue;
import org.jspecify.annotations.Nullable;

/** A codec of a plain type, which takes no NULL. */
abstract class ScalarCodec implements ColumnCodec {
    private static final int LONGEST_PLAIN_TEXT = "2024-01-31 13:45:00.123456789+01:00".length();

    /** The bytes of each value, or 0 where they vary. */
    final int width;

    ScalarCodec(int width) {
        this.width = width;
    }

    abstract void writeValue(Object value, ByteSink out);

    @Override
    public abstract Object read(ByteSource in);

    @Override
    public final void write(@Nullable Object value, ByteSink out) {
        if (value == null) {
            throw UnencodableValueException.wrongKind("is NULL, and the column is not Nullable");
        }
        if (value instanceof UnrepresentableValue given) {
            writeText(given, out);
        } else {
            writeValue(value, out);
        }
    }

    /** This type may hold the text, or have a value near it, where the logical type had none. */
    private void writeText(UnrepresentableValue value, ByteSink out) {
        if (value.form() == UnrepresentableValue.Form.HEX) {
            throw UnencodableValueException.outOfRange("is not text", null);
        }
        try {
            writeValue(value.toString(), out);
        } catch (UnencodableValueException misfit) {
            throw misfit.isOutOfRange()
                    ? misfit
                    : UnencodableValueException.outOfRange("is no value of that type", null);
        }
    }

    @Override
    public final CellEncoder encoderOf(ColumnVector vector) {
        DataType spelt = vector.type().kind() == DataType.Kind.TEXT ? typeOfPlainText() : null;
        if (spelt != null && vector.layout() == ColumnVector.Layout.BYTES) {
            return parsing(vector, spelt);
        }
        CellEncoder packed = vector.layout() == ColumnVector.Layout.OBJECTS ? null : packedEncoderOf(vector);
        if (packed == null) {
            return CellEncoder.ofObjects(vector, this);
        }
        return vector.hasOnlyValues() ? packed : (index, out) -> vector.hasValue(index) && packed.write(index, out);
    }

    /** The type as which text in a {@link PlainSpelling} means what it does to {@link #writeValue}. Null if there is none. */
    @Nullable
    DataType typeOfPlainText() {
        return null;
    }

    /** Parses the cells of text that are spelt plainly with no object for each, and leaves the others to {@link #writeValue}. */
    private CellEncoder parsing(ColumnVector texts, DataType type) {
        PlainSpelling spelling = PlainSpelling.of(type).orElseThrow();
        VectorBuilder parsed = new VectorBuilder(type);
        byte[] text = new byte[LONGEST_PLAIN_TEXT];
        for (int index = 0; index < texts.size(); index++) {
            int length = texts.hasValue(index) ? texts.byteLength(index) : 0;
            boolean isShort = length > 0 && length <= text.length;
            if (isShort) {
                texts.copyBytes(index, text, 0);
            }
            if (!isShort || !spelling.addTo(parsed, text, 0, length)) {
                parsed.add(null);
            }
        }
        CellEncoder plain = encoderOf(parsed.build());
        CellEncoder others = CellEncoder.ofObjects(texts, this);
        return (index, out) -> plain.write(index, out) || others.write(index, out);
    }

    /** For the cells that have values, in a vector that holds no objects. Null if its type must be converted by way of objects. */
    @Nullable
    CellEncoder packedEncoderOf(ColumnVector vector) {
        return null;
    }

    /** Writes those of a vector's longs that lie between two bounds, one on each side of 0, once they are multiplied by a factor. */
    final CellEncoder scaling(ColumnVector vector, long factor, long min, long max) {
        long least = min / factor;
        long most = max / factor;
        return (index, out) -> {
            long number = vector.getLong(index);
            if (number < least || number > most) {
                return false;
            }
            out.writeSigned(number * factor, width);
            return true;
        };
    }

    @Override
    public final void skip(ByteSource in) {
        in.skip(width == 0 ? in.readLength() : width);
    }

    /** The server reads quoted text by the column's type, which is exact where a bare number might pass through a float. */
    @Override
    public String readLiteral(ByteSource in) {
        Object value = read(in);
        return value instanceof Bytes bytes
                ? SqlText.literal(bytes.toArray())
                : SqlText.literal(ClickHouseText.of(value, 0));
    }
}
