package io.penstock.spi.processor;

import io.penstock.spi.SavedState;
import io.penstock.spi.type.TableSchema;
import java.util.Optional;

/**
 * Rewrites the changes of the tables that its entry's {@code tables} key selects. The runtime carries schema changes,
 * truncates and snapshot boundaries past it, under the schemas that {@link #bind} gives.
 *
 * <p>Every call on a processor and its bindings is made on the pipeline thread. After a crash it sees again the changes
 * since the last checkpoint, so any effect that it has outside Penstock happens at least once.
 */
@FunctionalInterface
public interface Processor extends AutoCloseable {
    /**
     * Prepares for one version of one table: resolves names, checks types and works out the output schema. Called
     * before that version's first event. Throw a config error for a table that cannot be processed.
     */
    Binding bind(TableSchema input);

    /** The state to keep in a checkpoint, which covers exactly the changes processed so far. Empty if there is none. */
    default Optional<SavedState> save() {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
