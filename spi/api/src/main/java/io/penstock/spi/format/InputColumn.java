package io.penstock.spi.format;

import io.penstock.spi.type.Column;

/**
 * A column that a format fills.
 *
 * @param guessed whether the type came from a sample. Nobody chose such a type, so it takes only what it gives back
 *     unchanged: {@code 007} is 7 in an integer column that a user declared, and an error in a guessed one.
 */
public record InputColumn(Column column, boolean guessed) {
    public static InputColumn declared(Column column) {
        return new InputColumn(column, false);
    }

    public static InputColumn guessed(Column column) {
        return new InputColumn(column, true);
    }

    public String name() {
        return column.name();
    }

    /** Whether a record that lacks the field holds NULL here. Any other column may have a default to take. */
    public boolean isNullWhenMissing() {
        return guessed && column.isNullable();
    }
}
