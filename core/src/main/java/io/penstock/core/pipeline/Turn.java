package io.penstock.core.pipeline;

import io.penstock.core.reject.Reject;
import io.penstock.core.reject.RejectStore;
import org.jspecify.annotations.Nullable;

/**
 * When the changes that pass a gate were made.
 *
 * @param replayed the reject that they come from; null if they come from the stream
 * @param isWatched whether it is known that no later change to their rows has been written
 */
record Turn(@Nullable Reject replayed, boolean isWatched) {
    static final Turn LIVE = new Turn(null, true);

    boolean isLive() {
        return replayed == null;
    }

    boolean isAfter(RejectStore.Held other) {
        if (replayed == null) {
            return true;
        }
        long rank = replayed.order().turn();
        return other.order().turn() == rank
                ? other.id() <= replayed.id()
                : other.order().turn() < rank;
    }
}
