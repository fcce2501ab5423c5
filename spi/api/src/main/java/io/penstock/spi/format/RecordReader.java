package io.penstock.spi.format;

import io.penstock.spi.event.Change;
import io.penstock.spi.type.Column;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one input, in order. Only the source that opened it calls it, and calls never overlap. After a
 * failure, only {@link #columns}, {@link #checksum} and {@link #close} may be called.
 *
 * <p>To resume, a source saves how many records it has read, and their checksum. Later it {@linkplain #skip skips} that
 * many and compares. This needs no byte offsets, so it holds for any encoding or compression, and it lets a user edit
 * whatever has not been read yet.
 */
public interface RecordReader extends Closeable {
    /** The next record, or null at the end. Nothing after the record can make this call fail. */
    @Nullable
    Change next() throws IOException;

    /** Passes over the next record, without converting its values. Returns false at the end. */
    boolean skip() throws IOException;

    /**
     * The columns of the change that {@link #next} returned last. Where records name their own fields, a later one
     * may bring more. The same list is returned until then, so asking after each record costs nothing.
     */
    List<Column> columns();

    /**
     * A checksum of the fields of all the records returned or skipped so far, whatever their columns' types. It is
     * saved, so every later release must compute the same.
     */
    long checksum();
}
