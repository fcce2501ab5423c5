package io.penstock.clickhouse.encode;

import io.penstock.spi.event.ColumnVector;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Int8 to UInt256. */
final class IntegerCodec extends ScalarCodec {
    private final boolean signed;
    private final BigInteger min;
    private final BigInteger max;
    private final long minLong;
    private final long maxLong;

    IntegerCodec(int bits, boolean signed) {
        super(bits / Byte.SIZE);
        this.signed = signed;
        min = signed ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
        max = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
        minLong = min.max(BigInteger.valueOf(Long.MIN_VALUE)).longValue();
        maxLong = max.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    @Override
    void writeValue(Object value, ByteSink out) {
        if (value instanceof Long number && number >= minLong && number <= maxLong && width <= Long.BYTES) {
            out.writeFixed(number, width);
            return;
        }
        BigInteger whole = value instanceof BigInteger integer ? integer : whole(NumberCoercion.decimal(value));
        if (whole.compareTo(min) < 0 || whole.compareTo(max) > 0) {
            throw UnencodableValueException.outOfRange("is not between " + min + " and " + max, clamp(whole));
        }
        out.writeFixed(whole, width);
    }

    private BigInteger whole(BigDecimal decimal) {
        BigDecimal rounded = decimal.setScale(0, RoundingMode.HALF_UP);
        if (rounded.compareTo(decimal) != 0) {
            throw UnencodableValueException.outOfRange("is not a whole number", clamp(rounded.toBigInteger()));
        }
        return rounded.toBigInteger();
    }

    private BigInteger clamp(BigInteger value) {
        return value.max(min).min(max);
    }

    @Override
    DataType typeOfPlainText() {
        return DataType.INT64;
    }

    @Override
    @Nullable
    CellEncoder packedEncoderOf(ColumnVector vector) {
        if (vector.type().kind() != DataType.Kind.UINT64) {
            return vector.type().isInteger() ? scaling(vector, 1, minLong, maxLong) : null;
        }
        // The upper half of uint64 is held as negative longs.
        return scaling(vector, 1, !signed && width == Long.BYTES ? Long.MIN_VALUE : 0, maxLong);
    }

    @Override
    public Object read(ByteSource in) {
        BigInteger value = in.readBig(width, signed);
        return value.bitLength() < Long.SIZE ? (Object) value.longValue() : value;
    }

    @Override
    public String readLiteral(ByteSource in) {
        return width <= Long.BYTES ? read(in).toString() : super.readLiteral(in);
    }
}
