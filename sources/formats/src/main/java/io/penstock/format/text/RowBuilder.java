package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.ColumnParser;
import io.penstock.format.cell.Misfit;
import io.penstock.format.cell.Notation;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.type.Column;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a row from the cells of each record. It holds a fault back until the scanner has accepted the record. */
final class RowBuilder {
    private static final int UNMATCHED = -2;

    private final RecordScanner scanner;
    private final List<InputColumn> columns;
    private final ColumnMatcher matcher;
    private final ColumnParser[] parsers;
    /** For each column, the number of the last record that filled it. */
    private final long[] filledIn;
    /** The columns in a row. A declared one joins only once a field names it, so that it keeps its default. */
    private final BitSet inRow = new BitSet();

    private int[] columnOfField = {};
    private int[] rowLayout = {};
    private List<Column> rowColumns = List.of();
    private boolean layoutIsStale = true;
    private @Nullable Object[] cells = {};
    private long record;
    private int filled;
    private @Nullable PenstockException fault;

    RowBuilder(RecordScanner scanner, List<InputColumn> columns, Notation notation) {
        this.scanner = scanner;
        this.columns = columns;
        this.matcher = new ColumnMatcher(
                scanner, columns.stream().map(InputColumn::name).toList());
        this.parsers = columns.stream()
                .map(column -> new ColumnParser(column, notation))
                .toArray(ColumnParser[]::new);
        this.filledIn = new long[columns.size()];
        IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).isNullWhenMissing())
                .forEach(inRow::set);
    }

    void begin() {
        cells = new Object[parsers.length];
        record++;
        filled = 0;
        fault = null;
    }

    void accept(int field, Cell cell) {
        if (fault != null) {
            return;
        }
        int column = field < columnOfField.length ? columnOfField[field] : UNMATCHED;
        if (column == UNMATCHED) {
            column = match(field);
        }
        if (column == ColumnMatcher.NO_COLUMN) {
            fault = unknown(scanner.fields().get(field));
        } else if (filledIn[column] == record) {
            fault = PenstockException.data("The record has the field "
                            + Cell.show(columns.get(column).name()) + " twice")
                    .remedy("Remove one of them, and run again.");
        } else {
            filledIn[column] = record;
            filled++;
            try {
                cells[column] = parsers[column].parse(cell);
            } catch (Misfit misfit) {
                fault = explain(misfit, columns.get(column), cell);
            }
        }
    }

    private int match(int field) {
        int known = columnOfField.length;
        if (field >= known) {
            columnOfField = Arrays.copyOf(columnOfField, Math.max(field + 1, known * 2));
            Arrays.fill(columnOfField, known, columnOfField.length, UNMATCHED);
        }
        int column = matcher.match(field);
        columnOfField[field] = column;
        if (column != ColumnMatcher.NO_COLUMN && !inRow.get(column)) {
            inRow.set(column);
            layoutIsStale = true;
        }
        return column;
    }

    Row build() {
        if (fault != null) {
            throw fault.at(scanner.place());
        }
        if (layoutIsStale) {
            rowLayout = inRow.stream().toArray();
            rowColumns = inRow.stream().mapToObj(i -> columns.get(i).column()).toList();
            layoutIsStale = false;
        }
        if (rowLayout.length == 0) {
            throw PenstockException.data("The record has no fields")
                    .at(scanner.place())
                    .remedy("Remove it, and run again.");
        }
        return filled == cells.length ? Row.of(cells) : sparseRow();
    }

    private Row sparseRow() {
        Row.Builder row = Row.builder(rowLayout.length);
        for (int i = 0; i < rowLayout.length; i++) {
            int column = rowLayout[i];
            if (filledIn[column] == record || columns.get(column).isNullWhenMissing()) {
                row.set(i, cells[column]);
            }
        }
        return row.build();
    }

    List<Column> columns() {
        return rowColumns;
    }

    private static PenstockException unknown(String field) {
        return PenstockException.data("The field " + Cell.show(field)
                        + " is not a column of the table, and is in none of the records that were sampled")
                .remedy("Add the column to the target table (ALTER TABLE ... ADD COLUMN), or remove the field. "
                        + "Then run again: the load goes on from this record. "
                        + "To find such fields before a table is created, raise sample-records.");
    }

    private static PenstockException explain(Misfit misfit, InputColumn column, Cell cell) {
        String type = column.column().type() + (column.guessed() ? ", guessed from a sample" : "");
        String remedy = "Correct the value, or give the target's column a type that holds it "
                + "(ALTER TABLE ... MODIFY COLUMN; a String holds anything). "
                + "Then run again: the load goes on from this record. "
                + (column.guessed() ? "To guess from more records, raise sample-records. " : "")
                + misfit.hint();
        return PenstockException.data("In column " + Cell.show(column.name()) + " (" + type + "), " + cell + " "
                        + misfit.getMessage())
                .remedy(remedy.strip());
    }
}
