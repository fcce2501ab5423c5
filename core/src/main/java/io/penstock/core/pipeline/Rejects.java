package io.penstock.core.pipeline;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.reject.Reject;
import io.penstock.core.reject.RejectStore;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.Sifted;
import java.util.Map;
import java.util.Set;

/** What becomes of the records that a part of the pipeline refuses. A checkpoint is saved through it, since they count together. */
interface Rejects {
    /** Those that are held, and that later changes must keep in order with. */
    RejectStore store();

    /** Whether a new bad record is taken. If not, it stops the pipeline. */
    boolean areTaken();

    /** Whether the rows that a target refuses once they are sealed are taken too. */
    boolean areSifted();

    /** Notes that records were read, good or bad. */
    void passed(int records);

    /** Takes a bad record, or fails if it may not be taken. */
    void keep(Reject.Site site, Reject.Content content, Set<String> keys, PenstockException reason, Turn turn);

    /** Drops what has outlived its time, on the pipeline thread. */
    void expire();

    /** Saves a checkpoint, with the edits that were {@linkplain RejectStore#cut cut} for it. */
    void save(Checkpoint checkpoint, RejectStore.Edits edits);

    /** Saves a checkpoint in place of the one in flight, with any rows that were taken out of its commits. */
    void saveSifted(Checkpoint checkpoint, Map<Checkpoint.Pending, Sifted> sifted);
}
