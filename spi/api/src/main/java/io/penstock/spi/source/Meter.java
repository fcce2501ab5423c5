package io.penstock.spi.source;

import io.penstock.spi.type.TableName;
import java.util.Map;
import java.util.Optional;

/**
 * Says how much a source has left to deliver, for metrics and progress bars. Nothing that is loaded depends on it.
 *
 * <p>The runtime calls a meter every few seconds on a thread of its own, also while {@link Source#poll} runs or a slow
 * target holds the reader up. So it needs its own connection, and must not touch what the source changes. A call that
 * fails costs only that measurement, and the meter is asked again.
 *
 * <p>Each method is given the last position that the targets are known to hold. That may come from an earlier instance
 * of the source, and is empty until this run has committed one: measure then from where the source was opened.
 */
public interface Meter extends AutoCloseable {
    /** What the system holds beyond the position; empty if it cannot say. */
    default Optional<Amount> backlog(Optional<Position> committed) {
        return Optional.empty();
    }

    /** The tables whose bounded load is under way or still to come at the position. */
    default Map<TableName, Load> loads(Optional<Position> committed) {
        return Map.of();
    }

    /** The last call. It may come after the source has closed, and not at all if the process ends first. */
    @Override
    default void close() {}
}
