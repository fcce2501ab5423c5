package io.penstock.spi.type;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/** Spells a {@link Float} or {@link Double} as ClickHouse's {@code toString} does. Java's own spelling differs between JDKs. */
public final class FloatText {
    /** A number whose exponent lies between these is written with none. */
    private static final int LEAST_PLAIN_EXPONENT = -6;

    private static final int MOST_PLAIN_EXPONENT = 20;

    /** No two decimals of this many digits stand for the same normal number. */
    private static final int FLOAT_DIGITS = 6;

    private static final int DOUBLE_DIGITS = 15;

    /** At a power of two, the nearest decimal may stand for the number below, while the next one does not. */
    private static final List<RoundingMode> NEAREST_FIRST = List.of(RoundingMode.HALF_EVEN, RoundingMode.UP);

    private FloatText() {}

    public static boolean isFloat(Object value) {
        return value instanceof Double || value instanceof Float;
    }

    /** Such as {@code 1}, {@code 0.1}, {@code 10000000000}, {@code 1e21}, {@code -0}, {@code inf} or {@code nan}. */
    public static String of(Number value) {
        double number = value.doubleValue();
        if (Double.isNaN(number)) {
            return "nan";
        }
        if (number == 0 || Double.isInfinite(number)) {
            return (Math.copySign(1, number) < 0 ? "-" : "") + (number == 0 ? "0" : "inf");
        }
        BigDecimal digits = shortest(value);
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT
                ? digits.toPlainString()
                : digits.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
    }

    /** The decimal with the fewest digits that stands for a finite number, and the nearest if there are several. */
    public static BigDecimal shortest(Number value) {
        boolean single = value instanceof Float;
        boolean normal = Math.abs(value.doubleValue()) >= (single ? Float.MIN_NORMAL : Double.MIN_NORMAL);
        int uniqueDigits = single ? FLOAT_DIGITS : DOUBLE_DIGITS;
        BigDecimal javas = new BigDecimal(value.toString()).stripTrailingZeros();
        if (normal && javas.precision() <= uniqueDigits) {
            return javas;
        }
        BigDecimal exact = new BigDecimal(value.doubleValue());
        for (int digits = normal ? uniqueDigits : 1; ; digits++) {
            for (RoundingMode mode : NEAREST_FIRST) {
                BigDecimal rounded = exact.round(new MathContext(digits, mode));
                String text = rounded.toString();
                if ((single ? Float.parseFloat(text) : Double.parseDouble(text)) == value.doubleValue()) {
                    return rounded.stripTrailingZeros();
                }
            }
        }
    }
}
