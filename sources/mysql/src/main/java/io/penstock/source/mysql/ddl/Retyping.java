package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.CharacterSet;
import io.penstock.source.mysql.table.ColumnDefinition;
import io.penstock.source.mysql.table.ColumnType;
import io.penstock.source.mysql.table.Family;
import java.math.BigInteger;

/** Judges whether a change of a column's definition leaves every stored value as it was. In doubt, it does not. */
final class Retyping {
    private Retyping() {}

    /** In strict mode a statement that succeeded proves that each value fitted, so that narrowing is safe too. */
    static boolean keepsValues(ColumnDefinition before, ColumnDefinition after, boolean strict) {
        boolean fillsNulls = before.nullable()
                && !after.nullable()
                && (!strict || after.type().family() == Family.TIMESTAMP);
        boolean numbersZeros = after.autoIncrement() && !before.autoIncrement();
        return !fillsNulls && !numbersZeros && keepsValues(before.type(), after.type(), strict);
    }

    private static boolean keepsValues(ColumnType from, ColumnType to, boolean strict) {
        if (from.equals(to)) {
            return true;
        }
        if (to.family().isString()) {
            return keepsText(from, to, strict);
        }
        boolean sameFamily = from.family() == to.family();
        boolean keepsSign = from.unsigned() || !to.unsigned();
        return switch (to.family()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
                from.family().isInteger() && (strict || (keepsSign && magnitudeBits(to) >= magnitudeBits(from)));
            case DECIMAL ->
                (sameFamily || from.family().isInteger())
                        && to.scale() >= from.scale()
                        && (strict || (keepsSign && wholeDigits(to) >= wholeDigits(from)));
            case FLOAT, DOUBLE ->
                (sameFamily || from.family() == Family.FLOAT) && to.length() == 0 && (strict || keepsSign);
            case BIT -> sameFamily && (strict || to.length() >= from.length());
            case TIME, TIMESTAMP -> sameFamily && to.scale() >= from.scale();
            case DATETIME -> (sameFamily || from.family() == Family.DATE) && to.scale() >= from.scale();
            case ENUM -> sameFamily && to.labels().containsAll(from.labels());
            case SET ->
                sameFamily
                        && to.labels().stream()
                                .filter(from.labels()::contains)
                                .toList()
                                .equals(from.labels());
            default -> false;
        };
    }

    private static boolean keepsText(ColumnType from, ColumnType to, boolean strict) {
        if (to.holdsBytes()) {
            return from.holdsBytes() && to.family() != Family.CHAR && (strict || to.length() >= from.length());
        }
        if (from.family().isInteger()) {
            return !from.zerofill() && (strict || characters(to) > wholeDigits(from));
        }
        if (from.holdsBytes() || !(from.family().isString() || from.family().hasLabels())) {
            return false;
        }
        boolean losesTrailingSpaces =
                to.family() == Family.CHAR && (from.family() == Family.VARCHAR || from.family() == Family.TEXT);
        boolean sameCharset = from.charset().equals(to.charset());
        boolean roomy = from.family().isString()
                && (sameCharset || to.charset().equals("utf8mb4"))
                && (sameCharset && from.family() == to.family() ? to.length() : characters(to)) >= from.length();
        return !losesTrailingSpaces && (strict || roomy);
    }

    /** How many characters are sure to fit. */
    private static long characters(ColumnType type) {
        return type.length() / (type.family() == Family.TEXT ? CharacterSet.widestCharacter(type.charset()) : 1);
    }

    private static int magnitudeBits(ColumnType integer) {
        return integer.family().integerBits() - (integer.unsigned() ? 0 : 1);
    }

    private static long wholeDigits(ColumnType number) {
        return number.family().isInteger()
                ? BigInteger.TWO.pow(magnitudeBits(number)).toString().length()
                : number.length() - number.scale();
    }
}
