package io.penstock.spi.format;

import io.penstock.spi.event.Change;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the records of one input. */
public interface RecordReader extends Closeable {
    /** The next record, or null at the end. */
    @Nullable
    Change next() throws IOException;
}
