package io.penstock.format.cell;

import static java.util.Objects.requireNonNullElse;

import io.penstock.spi.type.DataType;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a numeric type that holds each number of a sample unchanged. */
final class NumberGuess {
    private static final int[] DECIMAL_PRECISIONS = {18, 38, 76};

    /** Room for the larger values that tend to follow a sample. */
    private static final int SPARE_DIGITS = 3;

    private boolean fitsInt64 = true;
    private boolean fitsUint64 = true;
    private boolean fitsFloat64 = true;
    private boolean fitsDecimal = true;
    private boolean allWhole = true;
    private boolean mayBeVersions = true;
    private int wholeDigits;
    private int shortestFraction = Integer.MAX_VALUE;
    private int longestFraction;
    private @Nullable SampledCell padded;
    private @Nullable SampledCell shortest;
    private @Nullable SampledCell longest;

    /** The last number that ruled out a type. */
    private @Nullable SampledCell awkward;

    /** A guess that goes on from this one, for numbers that have separators, as no version does. */
    NumberGuess forSeparated() {
        NumberGuess copy = new NumberGuess();
        copy.fitsInt64 = fitsInt64;
        copy.fitsUint64 = fitsUint64;
        copy.fitsFloat64 = fitsFloat64;
        copy.fitsDecimal = fitsDecimal;
        copy.allWhole = allWhole;
        copy.mayBeVersions = false;
        copy.wholeDigits = wholeDigits;
        copy.shortestFraction = shortestFraction;
        copy.longestFraction = longestFraction;
        copy.padded = padded;
        copy.awkward = awkward;
        return copy;
    }

    /** Adds the number that a cell holds. Its spelling counts unless the format itself says that it is a number. */
    void add(ParsedNumber number, Cell cell, Supplier<String> place) {
        boolean spellingCounts = cell.token != CellSyntax.NUMBER;
        boolean fittedDecimal = fitsDecimal;
        boolean fittedFloat64 = fitsFloat64;
        if (number.isMinusZero()) {
            fitsDecimal = false;
            allWhole &= spellingCounts;
        }
        if (!number.isWhole()) {
            allWhole = false;
        } else if (number.fitsLong()) {
            fitsUint64 &= !number.negative;
        } else {
            int bits = number.toBigDecimal().toBigInteger().bitLength();
            fitsInt64 &= bits < Long.SIZE;
            fitsUint64 &= bits <= Long.SIZE && !number.negative;
        }
        fitsFloat64 = fitsFloat64 && !Double.isNaN(number.toDouble());
        fitsDecimal &= !number.hasExponent;
        mayBeVersions &= !number.negative && cell.byteAt(0) != '.' && number.hasDecimalPoint();
        wholeDigits = Math.max(wholeDigits, number.wholeDigits());
        if (fittedDecimal != fitsDecimal || fittedFloat64 != fitsFloat64) {
            awkward = SampledCell.of(cell, place.get());
        }
        if (padded == null && spellingCounts && number.isPadded()) {
            padded = SampledCell.of(cell, place.get());
        }
        if (number.fractionDigits > 0 && number.fractionDigits < shortestFraction) {
            shortestFraction = number.fractionDigits;
            shortest = SampledCell.of(cell, place.get());
        }
        if (number.fractionDigits > longestFraction) {
            longestFraction = number.fractionDigits;
            longest = SampledCell.of(cell, place.get());
        }
    }

    boolean isPadded() {
        return padded != null;
    }

    /** Whether two spellings, such as {@code 3.4} and {@code 3.40}, may give one number. */
    boolean padsUnevenly() {
        return padded != null && shortestFraction != longestFraction;
    }

    boolean isAllWhole() {
        return allWhole;
    }

    /** Adds NaN or an infinity. */
    void addNonFinite() {
        allWhole = false;
        fitsDecimal = false;
    }

    /** The type, or text if no numeric one would give every value back. */
    DataType type() {
        if (allWhole && fitsDecimal && (fitsInt64 || fitsUint64)) {
            return fitsInt64 ? DataType.INT64 : DataType.UINT64;
        }
        // A fixed count of places marks amounts. Otherwise 1.10 may differ from 1.1, as versions do.
        if (allWhole || (fitsDecimal && shortestFraction == longestFraction && longestFraction > 1)) {
            return decimal();
        }
        if (mayBeVersions && padsUnevenly()) {
            return DataType.TEXT;
        }
        return fitsFloat64 && (padded == null || !fitsDecimal) ? DataType.FLOAT64 : decimal();
    }

    private DataType decimal() {
        return Arrays.stream(DECIMAL_PRECISIONS)
                .filter(precision -> fitsDecimal && wholeDigits + longestFraction + SPARE_DIGITS <= precision)
                .mapToObj(precision -> DataType.decimal(precision, longestFraction))
                .findFirst()
                .orElse(DataType.TEXT);
    }

    /** Why the type is text. */
    String whyText(String column) {
        if (padded != null && decimal().isNumber()) {
            return "it holds " + padded + " beside " + (padded.equals(shortest) ? longest : shortest)
                    + ". As a number, "
                    + padded.shown() + " is " + Cell.show(padded.text().replaceFirst("\\.?0+$", ""))
                    + ", but as versions they differ. " + TypeGuess.adviseDeclaring(column, decimal());
        }
        return "it holds " + requireNonNullElse(awkward, requireNonNullElse(padded, "a number"))
                + ", and no one numeric type would give back each of its values as it is written."
                + (fitsFloat64 ? " " + TypeGuess.adviseDeclaring(column, DataType.FLOAT64) : "");
    }
}
