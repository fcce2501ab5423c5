package io.penstock.format.text;

import static java.util.Objects.requireNonNull;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.CellSyntax;
import io.penstock.format.cell.GroupedNumber;
import io.penstock.format.cell.SplitCells;
import io.penstock.format.cell.UnparsableCellException;
import io.penstock.format.cell.ValueParser;
import io.penstock.format.cell.WiderGuess;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.ColumnarChanges;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.format.RecordSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds a row from the cells of each record, and lets the table grow to hold them. Faults and growth both wait until the
 * scanner has accepted the record. A failure has no place yet. During a run, the cells go into vectors instead, and only the record that
 * cuts it short becomes a row.
 */
public final class RowBuilder implements RecordScanner.Sink {
    private static final int UNMATCHED = -2;
    private static final int NO_SLOT = -1;
    private static final Object ABSENT = new Object();

    private final SeenFields fields;
    private final FieldTyping typing;
    private final RecordSink sink;
    private final TableGrowth growth;
    private final List<TableGrowth.Deferred> deferred = new ArrayList<>();
    private InputTable table;
    private @Nullable ColumnMatcher matcher;
    private ValueParser[] parsers = {};
    private boolean[] holdsNumbers = {};

    /** For each field, its column among all the table's, and that column's slot in a row. */
    private int[] columnOfField = {};

    private int[] slotOfField = {};

    /** For each slot, the number of the last record that filled it. */
    private long[] filledIn = {};

    private @Nullable Object[] cells = {};

    /** Builds one run after another, for the table as it is. */
    private ColumnarChanges.@Nullable Builder vectors;

    /** The same while a run lasts, and otherwise null. */
    private ColumnarChanges.@Nullable Builder run;

    /** Whether the run's vectors may hold cells of a record that is not yet part of it. */
    private boolean hasLooseCells;

    private long record;
    private int count;
    private int filled;
    private @Nullable PenstockException fault;

    public RowBuilder(SeenFields fields, FieldTyping typing, RecordSink sink) {
        this.fields = fields;
        this.typing = typing;
        this.sink = sink;
        this.growth = new TableGrowth(fields, typing);
        this.table = sink.table();
        bind();
    }

    private void bind() {
        table = sink.table();
        matcher = null;
        vectors = null;
        parsers = table.used().stream().map(typing.parsers()).toArray(ValueParser[]::new);
        holdsNumbers = new boolean[parsers.length];
        for (int slot = 0; slot < parsers.length; slot++) {
            holdsNumbers[slot] = typing.points().concerns(table.used().get(slot));
        }
        filledIn = new long[parsers.length];
        columnOfField = new int[0];
        slotOfField = new int[0];
    }

    private void followTable() {
        if (sink.table() != table) {
            bind();
        }
    }

    @Override
    public void begin() {
        if (run == null) {
            followTable();
            cells = new Object[parsers.length];
        } else if (hasLooseCells) {
            takeLooseCells(run);
        }
        hasLooseCells = true;
        record++;
        count = 0;
        filled = 0;
        fault = null;
        deferred.clear();
    }

    @Override
    public void accept(int field, Cell cell) {
        count++;
        if (fault != null) {
            return;
        }
        int slot = field < slotOfField.length ? slotOfField[field] : UNMATCHED;
        if (slot == UNMATCHED) {
            slot = match(field);
        }
        if (slot == NO_SLOT) {
            // A NULL says nothing of a type, and is what a column that does not exist yet will read.
            if (cell.token() != CellSyntax.NULL || columnOfField[field] != ColumnMatcher.NO_COLUMN) {
                defer(field, cell);
            }
        } else if (filledIn[slot] == record) {
            fault = CellFaults.duplicateField(table.used().get(slot).name());
        } else if (cell.token() == CellSyntax.UNAVAILABLE) {
            cells[slot] = ABSENT;
            filledIn[slot] = record;
        } else if (isAmbiguous(slot, cell)) {
            fillAmbiguous(field, slot, cell);
        } else {
            fill(field, slot, cell);
        }
    }

    private boolean isAmbiguous(int slot, Cell cell) {
        return holdsNumbers[slot] && GroupedNumber.matches(cell, '.');
    }

    private Cell settled(int field, int slot, Cell cell) {
        return typing.points().settle(fields.names().get(field), table.used().get(slot), cell);
    }

    private void fillAmbiguous(int field, int slot, Cell cell) {
        try {
            fill(field, slot, settled(field, slot, cell));
        } catch (PenstockException unclear) {
            fault = unclear;
        }
    }

    private void defer(int field, Cell cell) {
        deferred.add(new TableGrowth.Deferred(field, columnOfField[field], cell.copy()));
    }

    private void fill(int field, int slot, Cell cell) {
        try {
            if (run == null) {
                cells[slot] = parsers[slot].parse(cell);
            } else {
                parsers[slot].parseInto(cell, run.column(slot));
            }
            filledIn[slot] = record;
            filled++;
        } catch (UnparsableCellException unparsable) {
            InputColumn column = table.used().get(slot);
            if (growth.widened(column, cell).isPresent()) {
                defer(field, cell);
            } else {
                WiderGuess.misfitOf(column, cell)
                        .ifPresentOrElse(
                                misfit -> put(slot, misfit),
                                () -> fault = CellFaults.unparsable(unparsable, column, cell));
            }
        }
    }

    private void put(int slot, Object value) {
        if (run == null) {
            cells[slot] = value;
        } else {
            run.column(slot).add(value);
        }
        filledIn[slot] = record;
        filled++;
    }

    private int match(int field) {
        int known = slotOfField.length;
        if (field >= known) {
            slotOfField = Arrays.copyOf(slotOfField, Math.max(field + 1, known * 2));
            columnOfField = Arrays.copyOf(columnOfField, slotOfField.length);
            Arrays.fill(slotOfField, known, slotOfField.length, UNMATCHED);
        }
        if (matcher == null) {
            matcher = new ColumnMatcher(
                    fields,
                    table.columns().stream().map(InputColumn::name).toList(),
                    typing.spellings(table.columns()),
                    column -> table.columns().get(column).basis() == InputColumn.Basis.GUESSED);
        }
        int column = matcher.match(field);
        columnOfField[field] = column;
        slotOfField[field] = column == ColumnMatcher.NO_COLUMN
                ? NO_SLOT
                : table.schema().indexOf(table.columns().get(column).name()).orElse(NO_SLOT);
        return slotOfField[field];
    }

    /** Starts a run, unless the sink takes none. Its records must have no cell that is unavailable. */
    Optional<ColumnarChanges.Builder> startRun() {
        followTable();
        if (parsers.length == 0 || !sink.takesRuns()) {
            return Optional.empty();
        }
        if (vectors == null) {
            vectors = ColumnarChanges.inserts(table.schema());
        }
        run = vectors;
        hasLooseCells = false;
        return Optional.of(run);
    }

    /** Adds the record to the run, unless it is bad or the table must grow for it. Returns whether it did. */
    boolean addToRun(Origin origin, long offset) {
        ColumnarChanges.Builder rows = requireNonNull(run);
        if (fault != null || !deferred.isEmpty() || hasWrongWidth() || (filled < parsers.length && !addMissing(rows))) {
            return false;
        }
        rows.addChange(origin, offset);
        hasLooseCells = false;
        return true;
    }

    private boolean addMissing(ColumnarChanges.Builder rows) {
        for (int slot = 0; slot < parsers.length; slot++) {
            if (filledIn[slot] != record && !addMissing(rows, slot)) {
                return false;
            }
        }
        return true;
    }

    private boolean addMissing(ColumnarChanges.Builder rows, int slot) {
        InputColumn column = table.used().get(slot);
        if (!column.isAbsentWhenMissing()) {
            rows.column(slot).add(column.fallback().orElse(null));
        } else if (column.basis() == InputColumn.Basis.TARGET) {
            rows.column(slot).addAbsent();
        } else {
            return false;
        }
        return true;
    }

    /** Whether each cell of the record that the run has just taken had a column. Records with the same fields may then skip {@link #accept}. */
    boolean usedEachCell() {
        return filled == count;
    }

    /** Adds a cell of such a record to its vector, in any order among the fields. Returns false, having added none, if it does not parse. */
    boolean parseIntoRun(int field, Cell cell) {
        int slot = slotOfField[field];
        try {
            parsers[slot].parseInto(
                    isAmbiguous(slot, cell) ? settled(field, slot, cell) : cell,
                    requireNonNull(run).column(slot));
            return true;
        } catch (UnparsableCellException | PenstockException reportedInItsTurn) {
            return false;
        }
    }

    /** The same for many of a field's cells. See {@link ValueParser#parsePlain}. */
    int parsePlainIntoRun(int field, SplitCells cells, int from, int to) {
        int slot = slotOfField[field];
        return parsers[slot].parsePlain(cells, from, to, requireNonNull(run).column(slot));
    }

    /** The same for a field that such a record lacks. */
    boolean skipInRun(int field) {
        return addMissing(requireNonNull(run), slotOfField[field]);
    }

    /** Adds the next such record, whose cells have all been parsed, to the run. */
    void addParsed(Origin origin, long offset) {
        ColumnarChanges.Builder rows = requireNonNull(run);
        if (filled < parsers.length) {
            addMissing(rows);
        }
        rows.addChange(origin, offset);
    }

    /** Takes out the cells of records that have not been added to the run. */
    void dropLooseCells() {
        takeLooseCells(requireNonNull(run));
    }

    /** Gives the run's rows. A record that it did not take is left for {@link #build}. */
    ColumnarChanges endRun() {
        ColumnarChanges.Builder rows = requireNonNull(run);
        takeLooseCells(rows);
        run = null;
        return rows.build();
    }

    private void takeLooseCells(ColumnarChanges.Builder rows) {
        cells = new Object[parsers.length];
        for (int slot = 0; slot < cells.length; slot++) {
            while (rows.column(slot).size() > rows.size()) {
                cells[slot] = rows.column(slot).removeLast();
            }
        }
    }

    /** The row of a whole record. A column that it lacks holds NULL, or is left to the target's default. */
    public Row build() {
        settle();
        if (cells.length == 0) {
            throw PenstockException.data("The record has no fields").remedy("Remove it, and run again.");
        }
        return filled == cells.length ? Row.of(cells) : sparseRow(true);
    }

    /** The cells that the record has, with all others absent. */
    public Row buildPartial() {
        settle();
        return sparseRow(false);
    }

    /** A file's scanner checks this itself. */
    private boolean hasWrongWidth() {
        return typing.isForMessages() && fields.areUnnamed() && parsers.length > 0 && count != parsers.length;
    }

    private void settle() {
        if (hasWrongWidth()) {
            throw PenstockException.data("The record has " + count + (count == 1 ? " cell" : " cells")
                            + ", but the table has " + parsers.length)
                    .remedy(
                            "Have its writer quote any cell that holds the delimiter. If all records are misread, set delimiter.");
        }
        if (fault == null && !deferred.isEmpty()) {
            grow();
        }
        if (fault != null) {
            throw fault;
        }
    }

    private void grow() {
        moveTo(growth.toHold(table, deferred, count));
        List<TableGrowth.Deferred> waiting = List.copyOf(deferred);
        deferred.clear();
        waiting.forEach(each -> accept(each.field(), each.cell()));
    }

    /** Carries the cells that are filled over to the grown table. */
    private void moveTo(InputTable grown) {
        List<InputColumn> oldColumns = table.used();
        @Nullable Object[] oldCells = cells;
        long[] oldFilledIn = filledIn;
        sink.evolve(grown);
        bind();
        cells = new Object[parsers.length];
        for (int old = 0; old < oldCells.length; old++) {
            int slot = table.schema().cellOf(oldColumns.get(old).name());
            cells[slot] = oldCells[old];
            filledIn[slot] = oldFilledIn[old];
        }
    }

    private Row sparseRow(boolean whole) {
        Row.Builder row = Row.builder(cells.length);
        for (int slot = 0; slot < cells.length; slot++) {
            InputColumn column = table.used().get(slot);
            if (filledIn[slot] == record) {
                if (cells[slot] != ABSENT) {
                    row.set(slot, cells[slot]);
                }
            } else if (whole && !column.isAbsentWhenMissing()) {
                row.set(slot, column.fallback().orElse(null));
            } else if (whole && column.basis() != InputColumn.Basis.TARGET) {
                throw PenstockException.data("The record lacks " + Cell.show(column.name()) + ", which cannot be NULL")
                        .remedy("Add the field, or let the column hold NULL. Then run again.");
            }
        }
        return row.build();
    }
}
