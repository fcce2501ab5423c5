package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.util.List;

/** Splits text into records and cells. It knows one syntax, and nothing of types. */
public interface RecordScanner {
    /** The most fields that one input may name. */
    int MOST_FIELDS = 10_000;

    /** Starts a scanner at the beginning of an input, reading any header. */
    @FunctionalInterface
    interface Opener {
        RecordScanner open(TextInput input) throws IOException;
    }

    /** Takes the cells of a record while it is scanned. They count only once {@link #next} has returned true. */
    interface Sink {
        /** Starts a record, and forgets any unfinished one. */
        void begin();

        /** Takes a cell of the field with this index in {@link #fields}. It must not throw. */
        void accept(int field, Cell cell);
    }

    /** Scans the next record into the sink. Returns false at the end. */
    boolean next(Sink sink) throws IOException;

    /** The names of the fields met so far. The list is live, and only grows. */
    List<String> fields();

    /** Whether the input has no names of its own, so that its fields are the table's columns in order. */
    boolean isPositional();

    /** Whether the record that {@link #next} just refused is behind the scanner, so that it can go on. */
    boolean canGoOn();

    /** The line on which the last record began. */
    long line();

    /** Where the last record is, for messages. */
    String place();

    static PenstockException tooManyFields(String place) {
        return PenstockException.data("There are more fields than the limit of " + MOST_FIELDS)
                .at(place)
                .remedy("Check that the format and delimiter are right, or nest the fields that vary.");
    }
}
