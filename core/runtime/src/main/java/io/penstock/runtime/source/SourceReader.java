package io.penstock.runtime.source;

import com.google.common.util.concurrent.Uninterruptibles;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.context.StopSignal;
import io.penstock.runtime.plugin.PluginGuard;
import io.penstock.runtime.request.PendingRequest;
import io.penstock.runtime.request.RequestPoller;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.check.Findings;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.TableName;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reader thread: polls the source into the queue, until it has given enough or the pipeline stops. */
@Singleton
public final class SourceReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReader.class);
    private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(15);

    private final SourceSession session;
    private final RequestPoller requests;
    private final PollQueue queue;
    private final StopSignal stop;
    private final PipelineMonitor monitor;
    private final Thread thread = new Thread(this::run, "penstock-reader");
    private final AtomicReference<@Nullable Position> committed = new AtomicReference<>();
    private Predicate<Poll.Progress> isEnough = progress -> false;
    private Poll.Progress progress = Poll.Progress.BEHIND;
    private long ordersReported;
    private volatile @Nullable Throwable failure;
    private volatile boolean reachedEnd;

    @Inject
    SourceReader(
            SourceSession session, RequestPoller requests, PollQueue queue, StopSignal stop, PipelineMonitor monitor) {
        this.session = session;
        this.requests = requests;
        this.queue = queue;
        this.stop = stop;
        this.monitor = monitor;
    }

    /**
     * Opens the source, on the calling thread and with no retry, so that a wrong address shows at once. Returns its tables, if it knows them.
     *
     * @param tablesFailed hears of a failure that the source blames on some tables, after which it is opened again
     */
    public Optional<Set<TableName>> open(Consumer<Findings> furtherChecks, Consumer<PenstockException> tablesFailed) {
        while (true) {
            try {
                return session.ready(furtherChecks).tables();
            } catch (PenstockException e) {
                if (!session.blamesTables(e)) {
                    throw e.stoppingPipeline();
                }
                tablesFailed.accept(e);
            }
        }
    }

    /** Where the polls go. */
    public PollQueue queue() {
        return queue;
    }

    public static SavedState save(Position position) {
        return PluginGuard.withContextLoader(position.getClass().getClassLoader(), position::save);
    }

    /** Reads until the source's progress is enough, or the pipeline is asked to stop. */
    public void start(Predicate<Poll.Progress> isEnough) {
        this.isEnough = isEnough;
        session.mirrors().close();
        thread.setDaemon(true);
        thread.start();
        session.backlog().start();
    }

    /** Notes that the targets hold all up to this position. The source hears of it between polls. */
    public void committed(Position position) {
        committed.set(position);
        session.backlog().committed(position);
    }

    /** What ended the reading, if it was a failure. Known once the queue is drained. */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether the source gave all that was asked of it, and all of that has left the queue. */
    public boolean isExhausted() {
        return queue.isDrained() && reachedEnd;
    }

    private void run() {
        try {
            do {
                readNext();
            } while (!reachedEnd && !stop.isRaised());
        } catch (InterruptedException | RuntimeException | Error e) {
            // An outage that outlasts a request to stop loses nothing, and is no reason to fail.
            failure = Retrier.isTransient(e) && stop.isRaised() ? null : e;
        } finally {
            queue.close();
        }
    }

    private void readNext() throws InterruptedException {
        if (requests.takeNext()) {
            session.close();
            if (requests.resync().isPresent()) {
                report(new QueuedPoll.ResyncBegun(requests.resync().get()));
            }
        }
        monitor.polling();
        try {
            handOn(session.retrier().call(this::attempt));
        } catch (PenstockException e) {
            if (!session.blamesTables(e)) {
                throw e;
            }
            session.close();
            report(new QueuedPoll.TablesFailed(e));
        }
    }

    private void report(QueuedPoll.Notice notice) throws InterruptedException {
        progress = Poll.Progress.BEHIND;
        queue.put(new QueuedPoll(Poll.nothing(), session.ordersHeard(), notice));
        queue.awaitHandled();
    }

    private void handOn(Poll poll) throws InterruptedException {
        monitor.polled(poll);
        poll.position().ifPresent(session::reached);
        PendingRequest done = requests.observe(poll);
        if (poll.position().isPresent()
                || done != null
                || poll.progress() != progress
                || ordersReported != session.ordersHeard()) {
            ordersReported = session.ordersHeard();
            queue.put(new QueuedPoll(poll, ordersReported, done == null ? null : new QueuedPoll.RequestRead(done)));
        }
        progress = poll.progress();
        if (progress != Poll.Progress.BEHIND) {
            session.caughtUp();
        }
        if (isEnough.test(progress)) {
            // What is still in the queue may yet call for a repair.
            queue.awaitHandled();
            reachedEnd = session.hasHeardAllOrders();
            if (!reachedEnd && progress == Poll.Progress.FINISHED) {
                session.close();
            }
        }
    }

    private Poll attempt(boolean repeat) {
        try {
            // By now the processors belong to the pipeline thread, and the writers know more than the checkpoint does.
            Source open = session.ready(findings -> {});
            requests.current().ifPresent(pending -> pending.begin(open, session::openTables));
            session.acknowledge(committed.getAndSet(null));
            Poll poll = open.poll();
            // A source may open well, say where it is, and fail a moment later. Only real progress ends the back-off.
            while (repeat && !makesProgress(poll) && !stop.isRaised()) {
                if (poll.position().isPresent()) {
                    handOn(poll);
                }
                poll = open.poll();
            }
            return poll;
        } catch (InterruptedException e) {
            throw new CancellationException("The pipeline is stopping");
        } catch (PenstockException e) {
            if (Retrier.isTransient(e)) {
                session.close();
            }
            throw e;
        }
    }

    private boolean makesProgress(Poll poll) {
        return poll.progress() != Poll.Progress.BEHIND
                || poll.events().stream().anyMatch(ChangeBatch.class::isInstance)
                || poll.position().filter(session::isNew).isPresent();
    }

    /** Ends the thread, passes on the last commit, and closes the source. */
    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, PATIENCE_AT_CLOSE);
        session.backlog().close();
        if (thread.isAlive()) {
            LOG.warn("The source is stuck in a call, and is left unclosed");
            return;
        }
        try {
            session.acknowledge(committed.getAndSet(null));
        } catch (PenstockException e) {
            LOG.warn("The source was not told of the last commit: {}", e.getMessage());
        } finally {
            session.close();
        }
    }
}
