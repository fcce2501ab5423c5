package io.penstock.runtime.context;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.failsafe.event.ExecutionAttemptedEvent;
import io.penstock.runtime.config.RuntimeOptions;
import io.penstock.runtime.status.RetryListener;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats calls that fail for a transient reason, with back-off, as one part's {@code retry} keys say. */
public final class Retrier {
    private static final Logger LOG = LoggerFactory.getLogger(Retrier.class);

    /** Marks a failure that has had all its retries, so that a call around the failed one does not start them again. */
    private static final class LimitReached extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final boolean isSetInFile;

        LimitReached(boolean isSetInFile) {
            super("The limit on retries has been reached", null, false, false);
            this.isSetInFile = isSetInFile;
        }
    }

    private final RetrySchedule schedule;
    private final StopSignal stop;
    private final RetryListener retries;
    private final FailsafeExecutor<Object> executor;

    /** Once the signal is raised, a failure is final: an operator who asks for a stop should not wait for an outage to end. */
    public Retrier(Settings settings, StopSignal stop, RetryListener retries) {
        this.schedule = new RetrySchedule(settings);
        this.stop = stop;
        this.retries = retries;
        executor = Failsafe.with(RetryPolicy.builder()
                .handleIf(failure ->
                        isTransient(failure) && limitReachedBy(failure).isEmpty() && !stop.isRaised())
                .withMaxAttempts(
                        settings.find(RuntimeOptions.RETRY_MAX_ATTEMPTS).orElse(-1))
                .withMaxDuration(settings.get(RuntimeOptions.RETRY_TIMEOUT))
                .onRetry(this::backOff)
                .onRetriesExceeded(
                        exceeded -> exceeded.getException().addSuppressed(new LimitReached(schedule.hasOwnLimit())))
                .build());
    }

    /** Whether a failure has used up a limit that the pipeline file sets. */
    public static boolean hasReachedOwnLimit(Throwable failure) {
        return limitReachedBy(failure).filter(limit -> limit.isSetInFile).isPresent();
    }

    private static Optional<LimitReached> limitReachedBy(Throwable failure) {
        return Stream.of(failure.getSuppressed())
                .filter(LimitReached.class::isInstance)
                .map(LimitReached.class::cast)
                .findFirst();
    }

    /** Waits here, since a stop could not cut one of Failsafe's own delays short. */
    private void backOff(ExecutionAttemptedEvent<Object> failed) {
        Duration delay = schedule.delayAfter(failed.getAttemptCount());
        retries.failed((PenstockException) failed.getLastException());
        LOG.warn("{}. Trying again in {} ms", failed.getLastException().getMessage(), delay.toMillis());
        stop.awaitAtMost(delay);
    }

    public static boolean isTransient(Throwable failure) {
        return failure instanceof PenstockException known && known.kind() == PenstockException.Kind.TRANSIENT;
    }

    /** Makes the call, telling it whether it is a repeat. */
    public <T> T call(Function<Boolean, T> call) {
        AtomicBoolean repeated = new AtomicBoolean();
        try {
            return executor.get(context -> {
                repeated.set(context.isRetry());
                return call.apply(context.isRetry());
            });
        } finally {
            if (repeated.get()) {
                retries.settled();
            }
        }
    }

    public <T> T repeat(Supplier<T> call) {
        return call(repeated -> call.get());
    }

    /** Waits as between two attempts: a stop cuts it short. */
    public void pause(Duration time) {
        stop.awaitAtMost(time);
    }
}
