package io.penstock.source.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.util.stream.LongStream;

/** Reads numbers as the server prints them. Most cells of a snapshot are numbers, so no string is made on the way. */
final class Digits {
    static final int MOST_OF_A_LONG = 18;

    private static final int MOST_EXACT_IN_A_DOUBLE = 15;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(MOST_OF_A_LONG + 1).toArray();

    private Digits() {}

    static long tenTo(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** The digits with any point left out. A number above the largest long wraps around, keeping its bits. */
    static long integer(byte[] text) {
        long value = 0;
        for (byte digit : text) {
            if (digit >= '0') {
                value = value * 10 + (digit - '0');
            }
        }
        return text[0] == '-' ? -value : value;
    }

    static BigDecimal decimal(byte[] text, int scale) {
        return text.length <= MOST_OF_A_LONG
                ? BigDecimal.valueOf(integer(text), scale)
                : new BigDecimal(new String(text, US_ASCII));
    }

    /** A few digits and a power of ten are both exact as doubles, so their quotient is rounded just as the text would be. */
    static double real(byte[] text) {
        boolean plain = text.length <= MOST_EXACT_IN_A_DOUBLE;
        int scale = 0;
        for (int i = 0; plain && i < text.length; i++) {
            plain = text[i] <= '9';
            scale = text[i] == '.' ? text.length - 1 - i : scale;
        }
        return plain
                ? Math.copySign(integer(text) / (double) tenTo(scale), text[0] == '-' ? -1 : 1)
                : Double.parseDouble(new String(text, US_ASCII));
    }

    /** The number that the digits from one index up to another make. Those past the end of the text count as zeros. */
    static int between(byte[] text, int from, int to) {
        int value = 0;
        for (int i = from; i < to; i++) {
            value = value * 10 + (i < text.length ? text[i] - '0' : 0);
        }
        return value;
    }
}
