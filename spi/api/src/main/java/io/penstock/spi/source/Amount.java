package io.penstock.spi.source;

/** A quantity in a source's own unit. */
public record Amount(long value, Unit unit) {
    /** What a source counts in. */
    public enum Unit {
        ROWS,
        BYTES,
        MESSAGES,
        /** The distance between two points of a log that is addressed by time. */
        SECONDS,
        /** The distance between two points of a log that is addressed by a counter, such as Oracle's SCN. */
        SEQUENCE_NUMBERS
    }
}
