package io.penstock.format.cell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The parts of a number as it was written. One instance reads cell after cell, with no allocation. */
final class ParsedNumber {
    /** The digits that always fit a long. */
    static final int LONG_DIGITS = 18;

    /** Both bound the cost of exact arithmetic, far beyond any type's digits. */
    private static final int MOST_CHARACTERS = 1000;

    private static final int MOST_EXPONENT = 9999;

    /** Any number of this many digits comes back from the nearest float or double, inside their normal range. */
    private static final int FLOAT_DIGITS = 6;

    private static final int DOUBLE_DIGITS = 15;

    /** The powers of ten that a double holds exactly. */
    private static final double[] POWERS = IntStream.rangeClosed(0, 22)
            .mapToDouble(n -> Double.parseDouble("1e" + n))
            .toArray();

    private final ValueNotation notation;
    private final boolean localized;
    private byte[] bytes = {};
    private int start;
    private int end;

    boolean negative;
    /** All the digits as one number. It is meaningful only if {@link #fitsLong}. */
    long unscaled;
    /** The count of digits from the first that is not zero. */
    int digits;

    int fractionDigits;
    boolean hasExponent;
    private int exponent;
    private boolean ordinary;
    private boolean endsInZero;

    ParsedNumber(ValueNotation notation) {
        this.notation = notation;
        this.localized = notation.decimalSeparator != '.' || notation.thousandsSeparator != ValueNotation.NO_SEPARATOR;
    }

    /** Reads a cell, and says whether it is a number. */
    boolean read(Cell written) {
        Cell cell = notation.hasNumerals ? TypesetNumbers.plain(written) : written;
        if (cell.length() > MOST_CHARACTERS) {
            return false;
        }
        bytes = cell.bytes;
        start = cell.start;
        end = cell.end;
        return (!localized || cell.token == CellSyntax.NUMBER || delocalize(cell.text())) && scan();
    }

    /** Rewrites the number with a decimal point and no grouping, provided that its groups are well formed. */
    private boolean delocalize(String text) {
        byte[] plain = new byte[text.length()];
        int length = 0;
        int run = 0;
        boolean grouped = false;
        boolean whole = true;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isThousandsSeparator(c)) {
                if (!whole || (grouped ? run != 3 : (run < 1 || run > 3 || isFraction(text, i - run)))) {
                    return false;
                }
                grouped = true;
                run = 0;
            } else if (c > Byte.MAX_VALUE || (c == '.' && notation.decimalSeparator != '.')) {
                return false;
            } else {
                whole &= isDigit(c) || i == 0;
                run += whole && isDigit(c) ? 1 : 0;
                whole &= c != notation.decimalSeparator;
                plain[length++] = (byte) (c == notation.decimalSeparator ? '.' : c);
            }
        }
        bytes = plain;
        start = 0;
        end = length;
        return !grouped || run == 3;
    }

    /** Unless the user says so, 0,125 has no group of thousands. */
    private boolean isFraction(String text, int firstDigit) {
        return !notation.statesSeparators() && text.charAt(firstDigit) == '0';
    }

    private boolean isThousandsSeparator(char c) {
        char separator = notation.thousandsSeparator;
        return separator != ValueNotation.NO_SEPARATOR
                && (c == separator || (separator == ' ' && (c == '\u00a0' || c == '\u202f')));
    }

    private boolean scan() {
        int i = start;
        negative = i < end && bytes[i] == '-';
        boolean plus = i < end && bytes[i] == '+';
        i += negative || plus ? 1 : 0;
        unscaled = 0;
        digits = 0;
        int first = i;
        i = scanDigits(i);
        int wholeDigits = i - first;
        boolean point = i < end && bytes[i] == '.';
        fractionDigits = 0;
        if (point) {
            int fraction = i + 1;
            i = scanDigits(fraction);
            fractionDigits = i - fraction;
        }
        if (wholeDigits + fractionDigits == 0) {
            return false;
        }
        endsInZero = bytes[i - 1] == '0';
        ordinary = !plus
                && (wholeDigits <= 1 || (wholeDigits > 1 && bytes[first] != '0'))
                && point == (fractionDigits > 0);
        exponent = 0;
        hasExponent = i < end;
        return !hasExponent || scanExponent(i, point);
    }

    private int scanDigits(int from) {
        int i = from;
        if (digits == 0) {
            while (i < end && bytes[i] == '0') {
                i++;
            }
        }
        int first = i;
        long value = unscaled;
        for (; i < end && isDigit(bytes[i]); i++) {
            value = value * 10 + (bytes[i] - '0');
        }
        unscaled = value;
        digits += i - first;
        return i;
    }

    private boolean scanExponent(int from, boolean point) {
        int i = from + 1;
        if ((bytes[from] != 'e' && bytes[from] != 'E') || i == end) {
            return false;
        }
        boolean down = bytes[i] == '-';
        boolean signed = down || bytes[i] == '+';
        i += signed ? 1 : 0;
        int first = i;
        for (; i < end && isDigit(bytes[i]) && exponent <= MOST_EXPONENT; i++) {
            exponent = exponent * 10 + (bytes[i] - '0');
        }
        boolean valid = i == end && i > first && exponent <= MOST_EXPONENT;
        exponent = down ? -exponent : exponent;
        // Programs print 1.0E5 or 1e+05. A bare 1e5 is as likely to be a code.
        ordinary &= point || signed;
        return valid;
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    /** Whether it is spelt as programs print numbers, unlike 007, +1, 5. and 1e5. */
    boolean isOrdinary() {
        return ordinary;
    }

    boolean hasDecimalPoint() {
        return notation.decimalSeparator == '.';
    }

    /** Whether it is digits alone, after any sign. */
    boolean isWhole() {
        return fractionDigits == 0 && !hasExponent;
    }

    boolean isMinusZero() {
        return negative && digits == 0 && isWhole();
    }

    /** Whether its fraction ends in a zero that a float would not print, as in 1.10. */
    boolean isPadded() {
        return endsInZero && fractionDigits > 1 && !hasExponent;
    }

    /** The digits before the point, when there is no exponent. */
    int wholeDigits() {
        return Math.max(0, digits - fractionDigits);
    }

    boolean fitsLong() {
        return digits <= LONG_DIGITS || (digits == LONG_DIGITS + 1 && unscaled >= 0);
    }

    long signedUnscaled() {
        return negative ? -unscaled : unscaled;
    }

    BigDecimal toBigDecimal() {
        return new BigDecimal(text());
    }

    private String text() {
        return new String(bytes, start, end - start, ISO_8859_1);
    }

    /** The double that stands for this number, or NaN if the nearest one would print as another number. */
    double toDouble() {
        if (digits <= DOUBLE_DIGITS && !hasExponent && fractionDigits < POWERS.length) {
            // Both numbers are exact, so their quotient is rounded only once.
            double magnitude = (double) unscaled / POWERS[fractionDigits];
            return negative ? -magnitude : magnitude;
        }
        double value = NumberInput.parseDouble(text(), true);
        boolean exact = Double.isFinite(value)
                && (isPlainlyHeldBy(value, DOUBLE_DIGITS, Double.MIN_NORMAL)
                        || isPrintedFrom(value, NumberOutput.toString(value, true), Double.toString(value)));
        return exact ? value : Double.NaN;
    }

    /** The float that stands for this number, or NaN if the nearest one would print as another number. */
    float toFloat() {
        float value = NumberInput.parseFloat(text(), true);
        boolean exact = Float.isFinite(value)
                && (isPlainlyHeldBy(value, FLOAT_DIGITS, Float.MIN_NORMAL)
                        || isPrintedFrom(value, NumberOutput.toString(value, true), Float.toString(value)));
        return exact ? value : Float.NaN;
    }

    /** Settles the common cases with no allocation: few digits, or a value within half a unit of the last digit. */
    private boolean isPlainlyHeldBy(double value, int safeDigits, double smallestNormal) {
        double magnitude = Math.abs(value);
        if (digits == 0 || (digits <= safeDigits && magnitude >= smallestNormal)) {
            return true;
        }
        int scale = fractionDigits - exponent;
        if (digits > LONG_DIGITS || scale < 0 || scale >= POWERS.length) {
            return false;
        }
        double product = magnitude * POWERS[scale];
        double roundingError = Math.fma(magnitude, POWERS[scale], -product);
        long whole = (long) product;
        return Math.abs((double) (whole - unscaled) + (product - (double) whole) + roundingError) < 0.5;
    }

    /** Whether this number is the value rounded to as many digits, or one of the ways in which it is printed. */
    private boolean isPrintedFrom(double value, String... printings) {
        BigDecimal written = toBigDecimal().stripTrailingZeros();
        BigDecimal error = new BigDecimal(value).subtract(written).abs();
        return error.add(error).compareTo(written.ulp()) < 0
                || Arrays.stream(printings).anyMatch(text -> new BigDecimal(text).compareTo(written) == 0);
    }

    /** NaN or an infinity, if the cell is a word for one; otherwise null. */
    static @Nullable Double nonFinite(Cell cell) {
        if (cell.isWord("nan") || cell.isWord("-nan")) {
            return Double.NaN;
        }
        if (cell.isWord("inf") || cell.isWord("+inf") || cell.isWord("infinity")) {
            return Double.POSITIVE_INFINITY;
        }
        return cell.isWord("-inf") || cell.isWord("-infinity") ? Double.valueOf(Double.NEGATIVE_INFINITY) : null;
    }
}
