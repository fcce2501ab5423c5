package io.penstock.clickhouse.engine;

/** Makes a table hold one live row for each key. */
interface Engine {
    /** Whether writing the outcome takes more of the stored row than its {@code old} image has. */
    boolean needsStoredRow(Outcome outcome);

    /** Whether the cells that the outcome's new row lacks must be read back. */
    default boolean needsWholeRow(Outcome outcome) {
        return true;
    }

    void write(Outcome outcome, Writes writes);
}
