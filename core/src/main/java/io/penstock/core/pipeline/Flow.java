package io.penstock.core.pipeline;

import static java.util.stream.Collectors.toSet;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.status.Monitor;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline thread's work: passes each poll through the processors into the writers' buffers, and cuts checkpoints
 * between polls.
 */
final class Flow {
    /** How often a waiting pipeline thread looks for a failed commit, or for the end of one that is overdue. */
    private static final Duration TICK = Duration.ofMillis(20);

    private final String sourceType;
    private final List<ProcessorStep> processors;
    private final List<Target> targets;
    private final FlushPolicy policy;
    private final Committer committer;
    private final Monitor monitor;
    private final Consumer<Position> onCommitted;

    /** The position after the last poll, until a checkpoint takes it. */
    private @Nullable Position unsaved;

    private @Nullable Position latest;
    private long dueAtNanos;
    private long bufferedRows;

    Flow(
            String sourceType,
            List<ProcessorStep> processors,
            List<Target> targets,
            FlushPolicy policy,
            Committer committer,
            Monitor monitor,
            Consumer<Position> onCommitted) {
        this.sourceType = sourceType;
        this.processors = processors;
        this.targets = targets;
        this.policy = policy;
        this.committer = committer;
        this.monitor = monitor;
        this.onCommitted = onCommitted;
    }

    /** Returns once all that it took from the queue is committed. A stop does not wait for a source that is stuck. */
    void drain(PollQueue queue, @Nullable Position start, StopSignal stop) throws InterruptedException {
        latest = start;
        while (!queue.isDrained()) {
            Optional<Delivery> delivery = queue.take(TICK);
            if (delivery.isEmpty() && stop.isRaised()) {
                break;
            }
            delivery.map(Delivery::poll)
                    .filter(poll -> poll.position().isPresent())
                    .ifPresent(this::accept);
            delivery.map(Delivery::errand).ifPresent(this::finish);
            // While the last checkpoint is in flight, an overdue buffer goes on filling: only a full one waits.
            boolean idle = committer.isIdle();
            if (unsaved != null && (isFull() || (idle && System.nanoTime() - dueAtNanos >= 0))) {
                checkpoint(prepare());
            }
        }
        commitAll();
    }

    private void accept(Poll poll) {
        boolean barrier = poll.events().stream().anyMatch(Event::isBarrier);
        if (barrier) {
            checkpointIfNeeded();
        }
        monitor.took(poll);
        poll.events().forEach(this::write);
        if (unsaved == null) {
            dueAtNanos = System.nanoTime() + policy.interval().toNanos();
        }
        unsaved = poll.position().orElseThrow();
        latest = unsaved;
        if (barrier) {
            checkpointIfNeeded();
        }
    }

    private void finish(Errand errand) {
        commitAll();
        errand.repair().filter(repair -> latest != null).ifPresent(repair -> {
            repair.writeTo(processors, targets);
            unsaved = latest;
            commitAll();
        });
        errand.answer();
    }

    private void commitAll() {
        checkpoint(prepare());
        committer.awaitIdle();
    }

    private void write(Event event) {
        if (event instanceof ChangeBatch batch) {
            bufferedRows += batch.changes().size();
        }
        ProcessorStep.applyAll(processors, event)
                .ifPresent(processed -> targets.forEach(target -> target.write(processed)));
    }

    private boolean isFull() {
        return policy.isFull(
                bufferedRows,
                targets.stream()
                        .mapToLong(target -> target.writer().bufferedBytes())
                        .sum());
    }

    /** Leaves nothing buffered or in flight. With nothing to commit, the position can wait for a later checkpoint. */
    private void checkpointIfNeeded() {
        List<Checkpoint.Pending> commits = prepare();
        if (!commits.isEmpty()) {
            checkpoint(commits);
        }
        committer.awaitIdle();
    }

    private List<Checkpoint.Pending> prepare() {
        bufferedRows = 0;
        return unsaved == null
                ? List.of()
                : targets.stream().flatMap(target -> target.prepare().stream()).toList();
    }

    private void checkpoint(List<Checkpoint.Pending> commits) {
        Position position = unsaved;
        if (position == null) {
            return;
        }
        Map<String, SavedState> states = new HashMap<>();
        states.put(Parts.SOURCE_ID, SourceReader.save(position));
        processors.forEach(step -> step.saveInto(states));
        targets.forEach(target -> target.saveInto(states));
        Set<String> names = targets.stream().map(Target::name).collect(toSet());
        committer.submit(
                new Checkpoint(sourceType, names, position.describe(), states, 0, commits),
                () -> onCommitted.accept(position));
        unsaved = null;
    }
}
