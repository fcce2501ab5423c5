package io.penstock.clickhouse.schema;

import io.penstock.clickhouse.sql.ColumnType;
import java.math.BigInteger;
import java.util.Set;

/** Judges a change of a column's type. The source has said that its rows keep their values, so the target's must too. */
final class Retyping {
    private static final Set<String> FLOATS = Set.of("Float32", "Float64");

    private Retyping() {}

    /** Whether a column of the first type takes every value of the second as it is, and so needs no change. */
    static boolean holds(ColumnType column, ColumnType values) {
        if (column.name().equals("DateTime64") && values.name().equals("DateTime64")) {
            return column.intArgument(0) >= values.intArgument(0);
        }
        if (column.name().equals("Decimal") && values.name().equals("Decimal")) {
            return column.intArgument(1) == values.intArgument(1) && column.intArgument(0) >= values.intArgument(0);
        }
        return column.base().equals(values.base());
    }

    /** Whether the server's own cast gives each stored value as a new row would have it. */
    static boolean castsExactly(ColumnType from, ColumnType to) {
        if (from.integerBits() > 0) {
            return to.integerBits() > 0
                    || to.name().equals("String")
                    || (to.name().equals("Float64") && from.integerBits() <= Integer.SIZE)
                    || (to.name().equals("Decimal") && to.intArgument(0) - to.intArgument(1) >= digits(from));
        }
        return switch (from.name()) {
            case "Decimal" ->
                to.name().equals("Decimal")
                        && to.intArgument(1) >= from.intArgument(1)
                        && to.intArgument(0) - to.intArgument(1) >= from.intArgument(0) - from.intArgument(1);
            case "Float32" -> FLOATS.contains(to.name());
            case "Date", "Date32" -> Set.of("Date32", "DateTime64", "String").contains(to.name());
            case "DateTime", "DateTime64" -> to.name().equals("DateTime64");
            case "UUID", "Enum8", "Enum16" -> to.name().equals("String");
            default -> from.base().equals(to.base());
        };
    }

    private static int digits(ColumnType integer) {
        return BigInteger.ONE
                .shiftLeft(integer.integerBits() - (integer.isUnsigned() ? 0 : 1))
                .toString()
                .length();
    }
}
