package io.penstock.clickhouse.table;

import com.google.common.math.LongMath;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import java.util.Optional;

/** A DateTime64 pays for more digits with fewer years. With nine it ends in 2262, and an ALTER that meets a later time leaves the column unreadable. */
final class FineTimes {
    private static final int MOST_DIGITS_FOR_ALL_YEARS = 7;

    private FineTimes() {}

    /** The condition on the rows whose values a column would lose with another type. It is empty if there can be none. */
    static Optional<String> overflow(TargetColumn column, ColumnType type) {
        if (!column.type().name().startsWith("Date")
                || !type.name().equals("DateTime64")
                || type.intArgument(0) <= MOST_DIGITS_FOR_ALL_YEARS
                || type.base().equals(column.type().base())) {
            return Optional.empty();
        }
        long seconds = Long.MAX_VALUE / LongMath.pow(10, type.intArgument(0));
        return Optional.of("abs(toInt64(toDateTime64(" + SqlText.identifier(column.name()) + ", 0))) >= " + seconds);
    }
}
