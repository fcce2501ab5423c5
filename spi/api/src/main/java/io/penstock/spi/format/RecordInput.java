package io.penstock.spi.format;

import java.io.IOException;
import java.io.InputStream;

/** Bytes that hold records, such as a file or a message. */
public interface RecordInput {
    /** What messages call it: {@code orders.csv}. */
    String name();

    /** Opens the bytes at their start, with no buffering needed. A format may do so more than once, and closes each. */
    InputStream open() throws IOException;
}
