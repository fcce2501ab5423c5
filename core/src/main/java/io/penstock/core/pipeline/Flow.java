package io.penstock.core.pipeline;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.request.Request;
import io.penstock.core.status.Monitor;
import io.penstock.spi.event.Event;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pipeline thread's work: sends each poll along the {@link Course}, and cuts checkpoints between polls. */
final class Flow {
    /** How often a waiting pipeline thread looks for a failed commit, or for the end of one that is overdue. */
    private static final Duration TICK = Duration.ofMillis(20);

    private final Course course;
    private final FlushPolicy policy;
    private final Committer committer;
    private final Rejects rejects;
    private final Monitor monitor;
    private final Function<Position, RecordRereader> rereaders;

    private Consumer<Position> onCommitted = position -> {};
    private @Nullable Position latest;
    private Poll.Progress progress = Poll.Progress.BEHIND;
    /** Whether anything has happened since the last checkpoint. */
    private boolean unsaved;

    private long dueAtNanos;
    private long bufferedRows;

    /** The start is the position of the last checkpoint, if there is one. */
    Flow(
            Course course,
            FlushPolicy policy,
            Committer committer,
            Rejects rejects,
            Monitor monitor,
            Function<Position, RecordRereader> rereaders,
            @Nullable Position start) {
        this.course = course;
        this.policy = policy;
        this.committer = committer;
        this.rejects = rejects;
        this.monitor = monitor;
        this.rereaders = rereaders;
        this.latest = start;
    }

    /** The listener is called on the checkpoint thread. */
    void onCommitted(Consumer<Position> listener) {
        onCommitted = listener;
    }

    /** Returns once all that it took from the queue is committed. A stop does not wait for a source that is stuck. */
    void drain(PollQueue queue, StopSignal stop) throws InterruptedException {

        while (!queue.isDrained()) {
            long start = System.nanoTime();
            Optional<Delivery> delivery = queue.take(TICK);
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (delivery.isEmpty() && stop.isRaised()) {
                break;
            }
            advance(delivery, waited);
        }
        commitAll();
    }

    /** Takes what has arrived after a wait, if anything has, and cuts a checkpoint if one is due. */
    void advance(Optional<Delivery> delivery, Duration waited) {
        delivery.map(Delivery::poll).filter(poll -> poll.position().isPresent()).ifPresent(this::accept);
        delivery.ifPresent(each -> progress = each.poll().progress());
        if (progress != Poll.Progress.BEHIND
                && latest != null
                && course.release(
                        progress == Poll.Progress.FINISHED ? Processor::finish : processor -> processor.tick(waited))) {
            touch();
        }
        delivery.map(Delivery::errand).ifPresent(this::finish);
        // While the last checkpoint is in flight, an overdue buffer goes on filling: only a full one waits.
        boolean idle = committer.isIdle();
        if (unsaved && (isFull() || (idle && System.nanoTime() - dueAtNanos >= 0))) {
            checkpoint(prepare());
        }
    }

    private void accept(Poll poll) {
        boolean barrier = poll.events().stream().anyMatch(Event::isBarrier);
        if (barrier) {
            // What the processors release belongs to the position before the barrier.
            course.announce(poll.events().get(0));
            unsaved |= latest != null;
            checkpointIfNeeded();
        }
        monitor.took(poll);
        rejects.expire();
        bufferedRows += course.write(poll);
        touch();
        latest = poll.position().orElseThrow();
        if (barrier) {
            checkpointIfNeeded();
        }
    }

    private void touch() {
        if (!unsaved) {
            dueAtNanos = System.nanoTime() + policy.interval().toNanos();
        }
        unsaved = true;
    }

    private void finish(Errand errand) {
        commitAll();
        errand.repair().filter(repair -> latest != null).ifPresent(repair -> {
            course.repair(repair);
            unsaved = true;
            commitAll();
        });
        if (errand.request() instanceof Request.OfRejects request) {
            handle(request);
        }
        errand.answer();
    }

    /** Each reject leaves the store in the checkpoint that holds its rows. Nothing may be buffered before. */
    void handle(Request.OfRejects request) {
        Supplier<RecordRereader> rereader = Suppliers.memoize(() -> rereaders.apply(requireNonNull(latest)));
        if (request.action() == Request.OfRejects.Action.PURGE) {
            rejects.store().drop(request.ids());
            unsaved = latest != null;
            commitAll();
            return;
        }
        for (long id : request.ids()) {
            rejects.store().find(id).ifPresent(held -> {
                course.replay(held.read(), rereader);
                unsaved = true;
            });
            if (isFull()) {
                commitAll();
            }
        }
        commitAll();
    }

    void commitAll() {
        checkpoint(prepare());
        committer.awaitIdle();
    }

    private boolean isFull() {
        return policy.isFull(bufferedRows, course.bufferedBytes());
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
        return unsaved ? course.prepare() : List.of();
    }

    private void checkpoint(List<Checkpoint.Pending> commits) {
        if (unsaved) {
            Position position = requireNonNull(latest);
            committer.submit(course.checkpoint(position, commits), () -> onCommitted.accept(position));
            unsaved = false;
        }
    }
}
