package io.penstock.format.cell;

import io.penstock.spi.PenstockException;

/** Limits that keep what a few packed bytes unpack to within a small heap. With a large heap, the fixed limits come first. */
public enum HeapLimit {
    /** A text record, which is held several times over while it is parsed. */
    TEXT_RECORD(16, "a sixteenth"),
    /** A JSON object or array within a record, which is copied as well. */
    NESTED_VALUE(25, "a twenty-fifth"),
    /** An Avro block, a Parquet page, or the values of a Parquet record. */
    BLOCK(7, "a seventh"),
    /** The Parquet pages that are unpacked for one record. */
    PAGES(3, "a third");

    private static final int MOST_VALUES_IN_ANY_HEAP = 2_000_000;
    private static final int HEAP_BYTES_FOR_A_VALUE = 400;

    /** How many values a record's arrays and maps may hold. */
    public static final int MOST_VALUES =
            (int) Math.min(MOST_VALUES_IN_ANY_HEAP, Runtime.getRuntime().maxMemory() / HEAP_BYTES_FOR_A_VALUE);

    /** That limit, for messages. */
    public static final String VALUES = MOST_VALUES == MOST_VALUES_IN_ANY_HEAP
            ? "the limit of 2 million values"
            : "the limit of " + MOST_VALUES + " values in a heap of this size";

    public static final String REMEDY =
            "If it is meant to be so large, give Penstock more memory with JAVA_OPTS=-Xmx...";

    private final long bytes;
    private final String share;

    HeapLimit(int shares, String share) {
        this.bytes = Runtime.getRuntime().maxMemory() / shares;
        this.share = share;
    }

    public long bytes() {
        return bytes;
    }

    /** Says that something, such as "The record", is past this limit. */
    public String problem(String subject) {
        return subject + " is larger than the limit of " + (bytes >> 20) + " MiB, " + share + " of the heap";
    }

    /** The failure has no place yet. */
    public void check(long size, String subject) {
        if (size > bytes) {
            throw PenstockException.data(problem(subject)).remedy(REMEDY);
        }
    }
}
