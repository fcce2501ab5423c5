package io.penstock.spi.writer;

import io.penstock.spi.PluginContext;

/** The runtime's services to a writer. */
public interface WriterContext extends PluginContext {
    /** How many of this writer's commits the runtime applies at once. */
    int parallelism();

    /**
     * Waits until every commit prepared so far has been applied, so that the target can be read back. Call it only
     * from {@link Writer#write} or {@link Writer#prepare}.
     */
    void awaitCommitted();

    /** Anything but {@link Sharing#NONE} only where the factory {@linkplain WriterFactory#validateShared has allowed it}. */
    default Sharing sharing() {
        return Sharing.NONE;
    }
}
