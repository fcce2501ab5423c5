package io.penstock.core.pipeline;

import io.penstock.spi.Metrics;
import io.penstock.spi.PluginContext;
import io.penstock.spi.SavedState;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The services that a source, processor or writer gets, whatever its role. */
class PartContext implements PluginContext {
    private final String pipeline;
    private final @Nullable SavedState savedState;
    private final Metrics metrics;
    private final Retrier retrier;

    PartContext(String pipeline, @Nullable SavedState savedState, Metrics metrics, Retrier retrier) {
        this.pipeline = pipeline;
        this.savedState = savedState;
        this.metrics = metrics;
        this.retrier = retrier;
    }

    /** The same services, for a part that goes on from the given state. */
    PartContext(PartContext services, @Nullable SavedState savedState) {
        this(services.pipeline, savedState, services.metrics, services.retrier);
    }

    @Override
    public final String pipeline() {
        return pipeline;
    }

    @Override
    public final Optional<SavedState> savedState() {
        return Optional.ofNullable(savedState);
    }

    @Override
    public final Metrics metrics() {
        return metrics;
    }

    @Override
    public final <T> T retry(Supplier<T> call) {
        return retrier.call(repeat -> call.get());
    }

    final Retrier retrier() {
        return retrier;
    }
}
