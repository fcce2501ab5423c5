package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.SampleConventions;
import io.penstock.format.cell.TypeGuess;
import io.penstock.format.cell.WiderGuess;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.InputTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Works out the table that holds the cells of a record which the present one cannot. A failure has no place yet. */
record TableGrowth(SeenFields fields, FieldTyping typing) {
    /**
     * A cell that the table must grow for.
     *
     * @param column the index of its field's column among all the table's, if it has one
     */
    record Deferred(int field, int column, Cell cell) {}

    /** Empty unless a wider type would hold a cell that its column cannot. */
    Optional<InputColumn> widened(InputColumn column, Cell cell) {
        return WiderGuess.toHold(column, cell, typing.notation());
    }

    /** The record has so many cells in all. */
    InputTable toHold(InputTable table, List<Deferred> deferred, int cells) {
        List<InputColumn> columns = new ArrayList<>(table.columns());
        Set<Integer> seen = new HashSet<>();
        for (Deferred each : deferred) {
            String name = fields.names().get(each.field());
            if (!seen.add(each.field())) {
                throw CellFaults.duplicateField(name);
            }
            if (each.column() == ColumnMatcher.NO_COLUMN) {
                columns.add(typing.fedBy(newColumn(name, each.cell()), name));
            } else {
                InputColumn column = columns.get(each.column());
                columns.set(
                        each.column(),
                        column.isUsed()
                                ? widened(column, each.cell()).orElseThrow()
                                : typing.fedBy(typing.use(column), name));
            }
        }
        if (columns.size() > SeenFields.MOST) {
            throw SeenFields.tooMany();
        }
        int added = columns.size() - table.columns().size();
        if (added > 0 && SeenFields.isTooSparse(table.used().size() + added, cells)) {
            throw SeenFields.tooSparse();
        }
        InputTable grown = table.withColumns(columns);
        return added > 0 ? typing.lookAhead().apply(grown) : grown;
    }

    private InputColumn newColumn(String field, Cell cell) {
        TypeGuess guess = new TypeGuess(typing.notation());
        guess.add(cell, () -> "");
        InputColumn column = typing.newColumn(field, () -> guess.type(SampleConventions.UNKNOWN));
        return guess.notationFor(column.column(), SampleConventions.UNKNOWN).applyTo(column);
    }
}
