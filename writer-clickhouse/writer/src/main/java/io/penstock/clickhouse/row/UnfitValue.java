package io.penstock.clickhouse.row;

import io.penstock.clickhouse.encode.ClickHouseText;
import io.penstock.clickhouse.encode.UnencodableValueException;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.table.AlterationNeededException;
import io.penstock.clickhouse.table.KeyTooNarrowException;
import io.penstock.clickhouse.table.KeyWidener;
import io.penstock.clickhouse.table.OriginalValues;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.ValuePreserver;
import io.penstock.clickhouse.table.ValueRules;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.TableSchema;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that its slot cannot hold.
 *
 * @param cell the source cell that it came from, or -1 for none
 * @param place says where the change was read
 */
record UnfitValue(
        RowLayout layout,
        ValueRules rules,
        int slot,
        TableSchema schema,
        int cell,
        @Nullable Object value,
        UnencodableValueException fault,
        Supplier<String> place) {
    private static final int LONGEST_VALUE_SHOWN = 80;

    TargetColumn column() {
        return layout.slots().get(slot).column();
    }

    /**
     * The cell that stands in for it. Fails if it is not preserved, or with an {@link AlterationNeededException} as the cause if the table
     * must first be altered.
     *
     * @param hasOriginals whether the row has a place for its text
     */
    byte[] standIn(@Nullable ValuePreserver preserver, boolean hasOriginals) {
        if (preserver == null || !preserver.takes(fault, value)) {
            throw failure();
        }
        ColumnType type = preserver.typeFor(value);
        if (!type.equals(column().type())) {
            throw needing(column().withType(type));
        }
        byte[] nearest = preserver.standIn(value).orElseThrow(this::failure);
        if (!hasOriginals) {
            throw rules.canAlter()
                    ? needing(OriginalValues.columnBeside(
                            layout.table().definition().columns()))
                    : failure();
        }
        return nearest;
    }

    private PenstockException needing(TargetColumn wanted) {
        return failure().because(new AlterationNeededException(wanted));
    }

    private PenstockException failure() {
        TargetColumn column = column();
        String policies = fault.isOutOfRange() && !layout.keyNames().contains(column.name())
                ? ", or set " + (fault.isTooPrecise() ? "time-precision = truncate, or " : "") + "out-of-range = clamp"
                        + (column.type().isNullable() ? " or null" : "")
                : "";
        PenstockException failure = PenstockException.data("The value " + show(value) + " does not fit "
                        + layout.name() + "." + column.name() + " " + column.type() + ": it "
                        + fault.getMessage())
                .at(place.get())
                .remedy(remedy(policies));
        return widener().flatMap(each -> each.widenedFor(value)).isPresent()
                ? failure.because(new KeyTooNarrowException(column.name())).untracked()
                : failure;
    }

    private String remedy(String policies) {
        String rerun = " (column-types sets one for a new table)" + policies + ". Then run again: nothing is lost.";
        if (!rules.isPlacing(column().name())) {
            return "Alter the column to a type that holds the value" + rerun;
        }
        String replace =
                "ClickHouse cannot alter a key's column: put a table whose column holds the value in this one's place";
        return widener()
                .filter(each -> each.followsColumnTypes() && schema.isChanging())
                .flatMap(each -> each.typeFor(value))
                .map(type -> replace + policies + ". Or set column-types { " + quoted(column().name()) + " = "
                        + quoted(type.text()) + " } for this table, and run: penstock resync FILE TABLE")
                .orElse(replace + rerun);
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private Optional<KeyWidener> widener() {
        boolean inKey = layout.keyNames().contains(column().name()) || rules.isPlacing(column().name());
        return inKey && cell >= 0
                ? Optional.of(rules.keyWidenerOf(column(), schema.columns().get(cell)))
                : Optional.empty();
    }

    static String show(@Nullable Object value) {
        String text = value == null ? "NULL" : ClickHouseText.of(value, 0);
        String shortened = text.length() <= LONGEST_VALUE_SHOWN ? text : text.substring(0, LONGEST_VALUE_SHOWN) + "...";
        return value instanceof String ? SqlText.literal(shortened) : shortened;
    }
}
