package io.penstock.spi.writer;

/**
 * Whether other instances of a writer, on any machine, write the same tables at the same time.
 *
 * <p>Where they do, an instance may also be replaced while it is frozen, and then apply its last commit late, after newer ones. That
 * must do no harm. Every table is announced by a {@linkplain io.penstock.spi.event.SchemaChange schema change} before its first rows, and
 * other instances may have older or newer versions of it.
 */
public enum Sharing {
    /** The writer is the only one. */
    NONE,
    /** This instance gets all the changes of its source tables. */
    WHOLE_SOURCES,
    /** This instance gets some of the changes of its source tables: all that have certain values in the table's key, if it has one. */
    SPLIT_SOURCES
}
