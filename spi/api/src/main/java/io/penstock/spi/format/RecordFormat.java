package io.penstock.spi.format;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import java.io.IOException;
import java.util.List;

/**
 * Turns bytes into changes. A source creates a format when it opens, and calls it from {@code poll}, so calls never overlap.
 * It has files or messages sampled before they are read. Whatever a later record adds, its reader adds to the table.
 *
 * <p>A fault in the data is a {@link PenstockException} that names its place. An {@link IOException} is a failure of the
 * input itself, which the source explains.
 */
public interface RecordFormat {
    /**
     * Gives a table the columns that a bounded sample of its files suggests, and no changes. A bad record is left for the
     * reader to report in its turn.
     */
    void sample(List<? extends RecordInput> files, RecordSink sink) throws IOException;

    /**
     * Starts reading a file at its first record.
     *
     * @param origin what each change is to carry, with its line or other offset in the file
     */
    RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException;

    /** Starts reading messages. A format that is only for files fails with a config error. */
    MessageReader openMessages(RecordSink sink);

    /** Starts reading the messages of records that were {@linkplain RecordReader#setAside set aside}. */
    default MessageReader openSetAside(RecordSink sink) {
        return openMessages(sink);
    }

    /** What the offset of a change in a file counts. */
    default String unit() {
        return "line";
    }
}
