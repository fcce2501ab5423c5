package io.penstock.spi.writer;

import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The runtime's services to a writer. */
public interface WriterContext extends PluginContext {
    /** How many of this writer's commits the runtime applies at once. */
    int parallelism();

    /**
     * Waits until every commit prepared so far has been applied, so that the target can be read back. Call it only
     * from {@link Writer#write} or {@link Writer#prepare}.
     */
    void awaitCommitted();

    /** Waits for some time, as under a limit of rate. It returns at once when the pipeline is asked to stop. */
    default void pause(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        while (end - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /**
     * Says that this writer is about to write something, such as a table. It may say so again.
     *
     * @param place as users know it, and with enough of its server's address to tell it from any other
     * @param alone whether it could not share the place, as when it removes or replaces rows
     * @throws PenstockException if another target has claimed it in this run, and either must be alone
     */
    default void claim(String place, boolean alone) {}

    /**
     * Tells the operator of this writer's rollups, in place of its last report. One that is suspended fails {@code /health}.
     *
     * @param rollups each one's name, and the failure for which it is suspended, if it is
     */
    default void reportRollups(Map<String, Optional<PenstockException>> rollups) {}

    /** Whether changes pass a processor on their way here. Its result for a before image may then differ from the row that it once gave. */
    default boolean hasProcessors() {
        return false;
    }

    /** Anything but {@link Sharing#NONE} only where the factory {@linkplain WriterFactory#validateShared has allowed it}. */
    default Sharing sharing() {
        return Sharing.NONE;
    }
}
