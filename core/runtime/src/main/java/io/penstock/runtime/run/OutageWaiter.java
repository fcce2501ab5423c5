package io.penstock.runtime.run;

import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.context.RetrySchedule;
import io.penstock.runtime.context.StopSignal;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.spi.PenstockException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does for a stream what a supervisor would: when an outage has ended an attempt, it waits, and has the run start again from its checkpoint. */
final class OutageWaiter {
    private static final Logger LOG = LoggerFactory.getLogger(OutageWaiter.class);

    private final PipelineMonitor monitor;
    private final StopSignal stop;
    private final InstantSource clock;
    private final boolean isEndless;

    /** The source's is first. */
    private final List<RetrySchedule> schedules;

    private int failures;
    private Instant since;

    /** A call that failed at the start was not retried, so no part has counted it against its own limit. */
    private boolean hasStarted;

    OutageWaiter(
            PipelineConfig config,
            Pipeline.Until until,
            PipelineMonitor monitor,
            StopSignal stop,
            InstantSource clock) {
        this.monitor = monitor;
        this.stop = stop;
        this.clock = clock;
        isEndless = until.isNeverReachedBy(config);
        schedules = Stream.concat(
                        Stream.of(config.source().settings()),
                        config.targets().stream().map(target -> target.writer().settings()))
                .map(RetrySchedule::new)
                .toList();
        since = clock.instant();
    }

    /** Throws the failure, unless it is an outage that may be waited out. Returns whether to try again, which is not so after a request to stop. */
    boolean waitOut(PenstockException failure) {
        if (!isEndless
                || !monitor.hasCheckpoint()
                || !Retrier.isTransient(failure)
                || Retrier.hasReachedOwnLimit(failure)) {
            throw failure;
        }
        if (!monitor.isHalted()) {
            if (stop.isRaised()) {
                throw failure;
            }
            failures = 0;
            since = clock.instant();
        }
        failures++;
        hasStarted |= monitor.hasOpenedSource();
        Duration lasted = Duration.between(since, clock.instant());
        if (!hasStarted && !schedules.stream().allMatch(schedule -> schedule.allowsMore(failures, lasted))) {
            throw failure;
        }
        monitor.halted(failure);
        Duration delay = schedules.get(0).delayAfter(failures);
        LOG.warn("{}. Trying again in {} ms, from the last checkpoint", failure.getMessage(), delay.toMillis());
        return !stop.awaitAtMost(delay);
    }
}
