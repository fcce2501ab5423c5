package io.penstock.clickhouse.engine;

import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.RowEncoder;
import io.penstock.clickhouse.row.Run;
import io.penstock.spi.event.Change;
import io.penstock.spi.type.Bytes;
import java.util.Map;
import java.util.Set;

/** Holds one table's changes until a checkpoint. */
public interface Buffer {
    /**
     * Takes a change. One that fails with a data error leaves no trace.
     *
     * @param insertsAreNew whether the table is known to hold no live row with the key of an inserted row
     */
    void add(Change change, RowEncoder encoder, boolean insertsAreNew);

    /** Whether inserts of whole rows can now be given already encoded. */
    boolean takesRuns(boolean insertsAreNew);

    void add(Run run);

    long footprint();

    /** Turns all that is held into writes, and starts empty again. */
    Writes drain(StoredRows stored);

    /** Reads a table's live rows back, once all earlier checkpoints have landed. */
    @FunctionalInterface
    interface StoredRows {
        /** The rows with these keys. A key with no live row is left out. */
        Map<Bytes, Image> read(Set<Bytes> keys);
    }
}
