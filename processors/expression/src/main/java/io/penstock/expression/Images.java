package io.penstock.expression;

import static java.util.stream.Collectors.joining;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.TableSchema;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** What can be known of an expression's value before and after a change whose images may lack cells. */
public final class Images {
    private Images() {}

    /** The change, with each cell that its after image lacks taken from its before image. */
    public static Change filled(Change change) {
        if (change.operation() != Operation.UPDATE || change.after().isComplete()) {
            return change;
        }
        Row.Builder after = change.after().toBuilder();
        IntStream.range(0, change.after().size())
                .filter(change.after()::isAbsent)
                .forEach(cell -> after.copy(cell, change.before(), cell));
        return Change.update(change.before(), after.build()).derivedFrom(change);
    }

    public static boolean has(Row row, int[] cells) {
        for (int cell : cells) {
            if (row.isAbsent(cell)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a change leaves some cells as they were. */
    public static boolean keeps(Change change, int[] cells) {
        Row after = change.after();
        return Arrays.stream(cells)
                .allMatch(cell -> after.isAbsent(cell)
                        || (change.hasBefore()
                                && !change.before().isAbsent(cell)
                                && Objects.equals(change.before().get(cell), after.get(cell))));
    }

    /** The failure for an image that lacks some of the cells that are needed. It has no place yet. */
    public static PenstockException lacking(TableSchema schema, Row row, int[] cells) {
        return PenstockException.data("the source did not send "
                        + Arrays.stream(cells)
                                .filter(row::isAbsent)
                                .mapToObj(cell -> schema.columns().get(cell).name())
                                .collect(joining(", ")))
                .remedy(
                        "Make the source send whole rows: REPLICA IDENTITY FULL, binlog_row_image = FULL, or supplemental logging of all columns.");
    }

    /** A failure of evaluation, with what was being worked out and where the change was read. */
    public static PenstockException explain(PenstockException failure, Object what, TableSchema schema, Change change) {
        if (failure.kind() != PenstockException.Kind.DATA) {
            return failure;
        }
        return PenstockException.data("Cannot work out " + what + ": " + failure.getMessage())
                .at(change.location().orElse(schema.name().toString()))
                .remedy(
                        failure.remedy()
                                .orElse(
                                        "Correct the record or the expression. TRY_CAST gives NULL for a value that does not convert."))
                .because(failure);
    }

    /** The row with only the schema's key cells; or whole, if it has no key. */
    public static Row keyOf(TableSchema schema, Row row) {
        Row.Builder key = Row.builder(row.size());
        schema.key().stream()
                .mapToInt(name -> schema.indexOf(name).orElseThrow())
                .forEach(cell -> key.copy(cell, row, cell));
        return schema.key().isEmpty() ? row : key.build();
    }
}
