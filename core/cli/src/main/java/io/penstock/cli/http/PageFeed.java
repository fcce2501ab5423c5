package io.penstock.cli.http;

import com.google.common.collect.EvictingQueue;
import com.google.common.util.concurrent.Uninterruptibles;
import io.penstock.runtime.checkpoint.ThisProcess;
import io.penstock.runtime.config.CommandText;
import io.penstock.runtime.status.HeldRejects;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.runtime.status.PipelineStatus;
import io.penstock.runtime.status.StatusJson;
import io.penstock.runtime.status.TableHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the status page draws, which it asks for once a second. Any thread may call it. */
public final class PageFeed {
    /** Ten minutes, at one point a second. */
    private static final int HISTORY_POINTS = 600;

    private static final Duration LONGEST_TIME_BETWEEN_LOOKS = Duration.ofMillis(1500);

    private record Point(long time, double read, double written, double lag) {}

    /** How the run before this one ended. */
    private record Ending(PipelineStatus.State state, Instant time, PipelineStatus.@Nullable Problem error) {}

    /** A rollup's value says whether it is suspended. */
    private record View(
            PipelineStatus status,
            boolean behind,
            HeldRejects held,
            String rejectsCommand,
            Map<String, Boolean> rollups,
            List<TableHealth.SuspendedRollup> suspendedRollups,
            @Nullable Ending earlier,
            List<Point> history) {}

    private final PipelineMonitor monitor;
    private final Queue<Point> history = EvictingQueue.create(HISTORY_POINTS);
    private CommandText commands = CommandText.UNKNOWN;
    private UnaryOperator<PipelineStatus> withProcesses = UnaryOperator.identity();
    private @Nullable Ending earlier;
    private volatile Instant lastLook = Instant.EPOCH;

    PageFeed(PipelineMonitor monitor) {
        this.monitor = monitor;
    }

    public synchronized void spellsCommandsAs(CommandText text) {
        commands = text;
    }

    /** Takes the last status that the run before saved. */
    public synchronized void follows(PipelineStatus last) {
        if (last.run() != null) {
            earlier = new Ending(
                    last.state().isLive() ? PipelineStatus.State.KILLED : last.state(),
                    last.run().updatedAt(),
                    last.lastError());
        }
    }

    /** Says that this process owns a state on a server. */
    public synchronized void ownsWith(Optional<String> standby) {
        withProcesses = status -> status.runBy(Optional.of(ThisProcess.name()), standby);
    }

    /** Adds a point to the charts. */
    public synchronized void plot(PipelineStatus.Run run) {
        history.add(new Point(
                run.updatedAt().toEpochMilli(), run.readPerSecond(), run.writtenPerSecond(), run.lagSeconds()));
    }

    synchronized String json() {
        lastLook = Instant.now();
        return StatusJson.write(new View(
                withProcesses.apply(monitor.status()),
                monitor.isBehind(),
                monitor.heldRejects(),
                commands.complete("penstock rejects list FILE", Set.of()),
                monitor.health().rollups(),
                monitor.health().suspendedRollups(),
                earlier,
                List.copyOf(history)));
    }

    /** Gives a page that is open the time to ask once more, and so to learn how the run ended. */
    public void awaitLastLook() {
        if (lastLook.plus(LONGEST_TIME_BETWEEN_LOOKS).isAfter(Instant.now())) {
            Uninterruptibles.sleepUninterruptibly(LONGEST_TIME_BETWEEN_LOOKS);
        }
    }
}
