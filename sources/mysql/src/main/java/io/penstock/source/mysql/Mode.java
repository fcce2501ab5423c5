package io.penstock.source.mysql;

/** Which of a table's rows are loaded: those it holds, those that change from now on, or both. */
enum Mode {
    SNAPSHOT_AND_STREAM,
    SNAPSHOT,
    STREAM;

    boolean copies() {
        return this != STREAM;
    }

    boolean streams() {
        return this != SNAPSHOT;
    }
}
