package io.penstock.clickhouse.encode;

import io.penstock.spi.event.ColumnVector;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decimal(p, s). */
final class DecimalCodec extends ScalarCodec {
    private static final int LONG_DIGITS = 18;

    private final int precision;
    private final int scale;
    private final BigDecimal max;

    DecimalCodec(int precision, int scale) {
        super(width(precision));
        this.precision = precision;
        this.scale = scale;
        this.max = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    }

    private static int width(int precision) {
        return IntStream.of(9, 18, 38)
                .filter(limit -> precision > limit)
                .reduce(Integer.BYTES, (width, limit) -> width * 2);
    }

    @Override
    void writeValue(Object value, ByteSink out) {
        BigDecimal decimal = NumberCoercion.decimal(value);
        BigDecimal scaled = decimal.setScale(scale, RoundingMode.HALF_UP);
        if (scaled.precision() > precision) {
            throw UnencodableValueException.outOfRange(
                    "has more than " + (precision - scale) + " digits before the point",
                    scaled.signum() < 0 ? max.negate() : max);
        }
        if (decimal.scale() > scale && scaled.compareTo(decimal) != 0) {
            throw UnencodableValueException.outOfRange("has more than " + scale + " digits after the point", scaled);
        }
        if (width <= Long.BYTES) {
            out.writeFixed(scaled.scaleByPowerOfTen(scale).longValue(), width);
        } else {
            out.writeFixed(scaled.unscaledValue(), width);
        }
    }

    @Override
    DataType typeOfPlainText() {
        return DataType.decimal(precision, scale);
    }

    @Override
    @Nullable
    CellEncoder packedEncoderOf(ColumnVector vector) {
        DataType source = vector.type();
        int padding = scale - source.scale();
        if (source.kind() != DataType.Kind.DECIMAL || padding < 0 || padding > LONG_DIGITS) {
            return null;
        }
        long most = max.unscaledValue().min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
        return scaling(vector, BigInteger.TEN.pow(padding).longValue(), -most, most);
    }

    @Override
    public Object read(ByteSource in) {
        return width <= Long.BYTES
                ? BigDecimal.valueOf(in.readSigned(width), scale)
                : new BigDecimal(in.readBig(width, true), scale);
    }
}
