package io.penstock.source.mysql.log;

/** What reads the binary log. Both keep the same positions, so a pipeline may change from one to the other. */
public enum ReaderKind {
    DIRECT,
    DEBEZIUM
}
