package io.penstock.spi.source;

import io.penstock.spi.SavedState;

/**
 * A point in a source's stream, with all that the source needs to go on from it: offsets, schemas, history. A source
 * that is opened from it repeats nothing before it and skips nothing after it.
 *
 * <p>A position is immutable. Most are never saved, so making one should be cheap, and the work left to {@link #save}.
 */
public interface Position {
    /** Serializes the position. Called on any thread, while the source reads on or after it has closed. */
    SavedState save();

    /** The position in a few words, for logs and messages. */
    String describe();
}
