package io.penstock.spi.event;

import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.UnrepresentableValue;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one row, in the order of its schema's columns. A cell is a value of its type's {@linkplain
 * io.penstock.spi.type.DataType.Kind#valueClass class}, an {@link UnrepresentableValue}, NULL, or <em>absent</em>:
 * the source did not send it, so it keeps whatever it held.
 */
public final class Row {
    private static final int OBJECT_BYTES = 40;

    private enum Missing {
        ABSENT
    }

    private final @Nullable Object[] cells;

    /** It is worked out once, best by the thread that made the cells. Threads that race all find the same. */
    private int footprint;

    private Row(@Nullable Object[] cells) {
        this.cells = cells;
    }

    /** A row with no absent cell. It takes over the array with no copy: the caller must not change it afterwards. */
    public static Row of(@Nullable Object... cells) {
        return new Row(cells);
    }

    /** Starts a row in which every cell is absent. */
    public static Builder builder(int size) {
        return new Builder(new Object[0], size);
    }

    /** Starts from this row's cells. Where the new row is longer, its further cells are absent. */
    public Builder toBuilder(int size) {
        return new Builder(cells, size);
    }

    public Builder toBuilder() {
        return toBuilder(cells.length);
    }

    /** This row, with every cell absent but those of the schema's key. */
    public Row keyAlone(TableSchema schema) {
        Builder key = builder(cells.length);
        for (int cell : schema.keyCells()) {
            key.copy(cell, this, cell);
        }
        return key.build();
    }

    public int size() {
        return cells.length;
    }

    public boolean isAbsent(int index) {
        return cells[index] == Missing.ABSENT;
    }

    /** Whether no cell is absent. */
    public boolean isComplete() {
        for (Object cell : cells) {
            if (cell == Missing.ABSENT) {
                return false;
            }
        }
        return true;
    }

    /**
     * The cell's value, or null for NULL.
     *
     * @throws IllegalStateException if the cell is absent, so that absent can never pass for a value
     */
    public @Nullable Object get(int index) {
        Object cell = cells[index];
        if (cell == Missing.ABSENT) {
            throw new IllegalStateException("Cell " + index + " is absent; ask isAbsent first");
        }
        return cell;
    }

    /** An estimate of the heap that the row holds, in bytes. It errs on the high side, so it can bound a batch. */
    public long footprint() {
        long bytes = footprint;
        if (bytes == 0) {
            for (Object cell : cells) {
                bytes += cell == Missing.ABSENT ? 0 : footprintOf(cell);
            }
            footprint = bytes > Integer.MAX_VALUE ? 0 : (int) bytes;
        }
        return bytes;
    }

    static long footprintOf(@Nullable Object value) {
        if (value instanceof String text) {
            return OBJECT_BYTES + 2L * text.length();
        }
        // Tests against interfaces are slow when they fail, so the common classes are ruled out first.
        if (value == null
                || value instanceof Number
                || value instanceof Instant
                || value instanceof LocalDate
                || value instanceof LocalDateTime) {
            return OBJECT_BYTES;
        }
        if (value instanceof Bytes bytes) {
            return OBJECT_BYTES + (long) bytes.length();
        }
        if (value instanceof Collection<?> elements) {
            return OBJECT_BYTES + elements.stream().mapToLong(Row::footprintOf).sum();
        }
        if (value instanceof Map<?, ?> map) {
            return footprintOf(map.keySet()) + footprintOf(map.values());
        }
        return value instanceof UnrepresentableValue ? OBJECT_BYTES + footprintOf(value.toString()) : OBJECT_BYTES;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row && Arrays.equals(cells, row.cells);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(cells);
    }

    @Override
    public String toString() {
        return Arrays.toString(cells);
    }

    /** Builds a row cell by cell. */
    public static final class Builder {
        private final @Nullable Object[] cells;

        private Builder(@Nullable Object[] from, int size) {
            cells = Arrays.copyOf(from, size, Object[].class);
            Arrays.fill(cells, Math.min(from.length, size), size, Missing.ABSENT);
        }

        public Builder set(int index, @Nullable Object value) {
            cells[index] = value;
            return this;
        }

        public Builder setAbsent(int index) {
            return set(index, Missing.ABSENT);
        }

        /** Copies a cell of another row, absent or not. */
        public Builder copy(int index, Row from, int fromIndex) {
            return set(index, from.cells[fromIndex]);
        }

        public Row build() {
            return new Row(cells.clone());
        }
    }
}
