package io.penstock.clickhouse.schema;

import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.ParameterizedName;
import io.penstock.clickhouse.table.TypeMapping;
import io.penstock.clickhouse.table.WiderType;
import io.penstock.spi.type.DataType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses a column's type after its source's changed. The source has said that its rows keep their values. */
final class ColumnRetyping {

    private static final int WIDEST_INTEGER = 256;
    private static final int MICROSECONDS = 6;

    /** A column that names no zone has the server's, which may be any. */
    private static final ZoneId UNKNOWN_SERVER_ZONE = ZoneOffset.MAX;

    private ColumnRetyping() {}

    /**
     * The type that holds both the column's values and the source's new ones; empty if no ALTER can get there exactly.
     * A column is never narrowed. Whether it is Nullable is not decided here.
     *
     * @param onlyLiveRows whether the table holds just the rows that the source has now, and no history or others' rows
     */
    static Optional<ColumnType> choose(ColumnType current, DataType old, DataType now, boolean onlyLiveRows) {
        ColumnType was = TypeMapping.toClickHouse(old, false);
        ColumnType wanted = TypeMapping.toClickHouse(now, false);
        if (current.name().equals("String") && isSpeltAnew(old, now)) {
            return Optional.of(current).filter(unused -> fractionDigits(old, now) > 0);
        }
        if (isLocalTimeElsewhere(current, old, now)) {
            return Optional.empty();
        }
        if (wanted.base().equals(was.base()) || holds(current, wanted)) {
            return Optional.of(current);
        }
        if (current.integerBits() > 0 && wanted.integerBits() > 0 && !holds(wanted, current) && !onlyLiveRows) {
            return Optional.of(ColumnType.parse(
                    "Int" + Math.min(WIDEST_INTEGER, 2 * Math.max(current.integerBits(), wanted.integerBits()))));
        }
        if (current.name().startsWith("DateTime") && wanted.name().equals("DateTime64")) {
            Stream<String> zone = current.base().arguments().stream().filter(argument -> argument.startsWith("'"));
            return Optional.of(ColumnType.parse(new ParameterizedName(
                            "DateTime64",
                            Stream.concat(Stream.of(wanted.base().arguments().get(0)), zone)
                                    .toList())
                    .toString()));
        }
        if (castsExactly(current, wanted) || (current.equals(was) && becomesText(old, now))) {
            return Optional.of(wanted);
        }
        if (isExactNumber(current) && now.kind() == DataType.Kind.DECIMAL) {
            // Dead versions of rows need not fit the source's new type.
            ColumnType both = wanted.name().equals("String") ? wanted : WiderType.of(current, wanted);
            boolean keepsScale =
                    both.equals(wanted) || (both.name().equals("Decimal") && both.intArgument(1) == now.scale());
            return Optional.of(both).filter(type -> keepsScale && WiderType.holds(type, wanted));
        }
        // A type that the user chose stays, unless it is just a wider one. The encoder stops at the first value that it
        // cannot hold.
        return WiderType.holds(current, was) ? Optional.empty() : Optional.of(current);
    }

    /**
     * How many digits a value that is kept as text has after its point from now on, where the old ones only need zeros added; else 0. A
     * decimal that loses its bounds keeps the digits that it had.
     */
    static int fractionDigits(DataType old, DataType now) {
        if (now.kind() == DataType.Kind.TIME) {
            return old.kind() == DataType.Kind.TIME && now.precision() > old.precision() ? now.precision() : 0;
        }
        if (now.kind() != DataType.Kind.DECIMAL || !isExactNumber(TypeMapping.toClickHouse(old, false))) {
            return 0;
        }
        int oldScale = old.kind() == DataType.Kind.DECIMAL ? old.scale() : 0;
        int scale = now.precision() == 0 ? oldScale : now.scale();
        return scale >= oldScale ? scale : 0;
    }

    /**
     * Whether the values that a column could not hold are still such. In an array or map of exact numbers, those are NULL and NaN.
     */
    static boolean keepsStandIns(DataType old, DataType now) {
        if (!holdNumbersAlike(old, now)) {
            return old.equals(now) || becomesText(old, now) || gainsDigits(old, now);
        }
        return old.equals(now)
                || old.element().isInteger()
                || (isBoundedDecimal(old.element()) && isBoundedDecimal(now.element()));
    }

    /** Whether a time gets more digits, and with them no other range. */
    private static boolean gainsDigits(DataType old, DataType now) {
        return old.kind() == now.kind()
                && EnumSet.of(DataType.Kind.TIMESTAMP, DataType.Kind.INSTANT).contains(old.kind())
                && old.precision() < now.precision()
                && now.precision() <= MICROSECONDS;
    }

    /** Whether both are arrays, or maps with the same keys, of numbers. */
    private static boolean holdNumbersAlike(DataType old, DataType now) {
        return areAlike(old, now) && old.element().isNumber() && now.element().isNumber();
    }

    /** Whether an array or map gets text for elements that the server spells as any source would. */
    private static boolean becomesText(DataType old, DataType now) {
        return areAlike(old, now)
                && now.element().equals(DataType.TEXT)
                && (old.element().isInteger() || old.element().equals(DataType.BOOLEAN));
    }

    private static boolean areAlike(DataType old, DataType now) {
        return old.isContainer()
                && old.kind() == now.kind()
                && (old.kind() == DataType.Kind.ARRAY || old.key().equals(now.key()));
    }

    private static boolean isBoundedDecimal(DataType type) {
        return type.kind() == DataType.Kind.DECIMAL && type.precision() > 0;
    }

    private static boolean isExactNumber(ColumnType type) {
        return type.integerBits() > 0 || type.name().equals("Decimal");
    }

    /** A local time is stored as of its column's zone, and the source has said only that it keeps its value as of UTC. */
    private static boolean isLocalTimeElsewhere(ColumnType current, DataType old, DataType now) {
        return EnumSet.of(old.kind(), now.kind()).equals(EnumSet.of(DataType.Kind.TIMESTAMP, DataType.Kind.INSTANT))
                && !current.zone(UNKNOWN_SERVER_ZONE).equals(ZoneOffset.UTC);
    }

    /** Whether the same value, as text, gets another number of digits after its point. */
    private static boolean isSpeltAnew(DataType old, DataType now) {
        return old.kind() == now.kind()
                && (old.kind() == DataType.Kind.DECIMAL
                        ? old.scale() != now.scale()
                        : old.precision() != now.precision());
    }

    private static boolean holds(ColumnType column, ColumnType values) {
        boolean sameKind =
                column.name().equals(values.name()) || (column.integerBits() > 0 && values.integerBits() > 0);
        return sameKind && WiderType.holds(column, values);
    }

    /** Whether the server's own cast gives each stored value as a new row would have it. */
    private static boolean castsExactly(ColumnType from, ColumnType to) {
        if (from.integerBits() > 0) {
            return to.integerBits() > 0
                    || to.name().equals("String")
                    || WiderType.holds(to, from)
                    || (to.name().equals("Float32") && from.integerBits() <= Short.SIZE);
        }
        return switch (from.name()) {
            case "Decimal" -> to.name().equals("Decimal") && WiderType.holds(to, from);
            case "Float32", "Array", "Map" -> WiderType.holds(to, from);
            case "Date", "Date32" -> Set.of("Date32", "DateTime64", "String").contains(to.name());

            case "UUID", "Enum8", "Enum16" -> to.name().equals("String");
            default -> from.base().equals(to.base());
        };
    }
}
