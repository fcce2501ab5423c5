package io.penstock.core.pipeline;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.failsafe.event.ExecutionScheduledEvent;
import io.penstock.core.config.RuntimeOptions;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats calls that fail for a transient reason, with back-off, as one part's {@code retry} keys say. */
final class Retrier {
    private static final Logger LOG = LoggerFactory.getLogger(Retrier.class);

    private final FailsafeExecutor<Object> executor;

    /** Once the signal is raised, a failure is final: an operator who asks for a stop should not wait for an outage to end. */
    Retrier(Settings settings, StopSignal stop, LongConsumer retries) {
        Duration first = settings.get(RuntimeOptions.RETRY_INITIAL_DELAY);
        double multiplier = settings.get(RuntimeOptions.RETRY_MULTIPLIER);
        long longest = Math.max(
                first.toMillis(), settings.get(RuntimeOptions.RETRY_MAX_DELAY).toMillis());
        executor = Failsafe.with(RetryPolicy.builder()
                .handleIf(failure -> isTransient(failure) && !stop.isRaised())
                .withDelayFn(context -> Duration.ofMillis((long) Math.min(
                        (double) longest, first.toMillis() * Math.pow(multiplier, context.getAttemptCount() - 1))))
                .withMaxAttempts(
                        settings.find(RuntimeOptions.RETRY_MAX_ATTEMPTS).orElse(-1))
                .withMaxDuration(settings.get(RuntimeOptions.RETRY_TIMEOUT))
                .onRetryScheduled(event -> report(event, retries))
                .build());
    }

    private static void report(ExecutionScheduledEvent<Object> event, LongConsumer retries) {
        retries.accept(1);
        LOG.warn(
                "{}. Trying again in {} ms",
                event.getLastException().getMessage(),
                event.getDelay().toMillis());
    }

    static boolean isTransient(Throwable failure) {
        return failure instanceof PenstockException known && known.kind() == PenstockException.Kind.TRANSIENT;
    }

    /** Makes the call, telling it whether it is a repeat. */
    <T> T call(Function<Boolean, T> call) {
        return executor.get(context -> call.apply(context.isRetry()));
    }
}
