package io.penstock.core.pipeline;

import com.google.common.util.concurrent.Uninterruptibles;
import io.penstock.core.plugin.PluginGuard;
import io.penstock.core.status.Monitor;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceTables;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reader thread: polls the source into the queue, and opens it anew after a transient failure. */
final class SourceReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReader.class);
    private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(15);

    /** The two ways into the source system. */
    interface Opener {
        Source source(@Nullable SavedState state, Predicate<TableName> reloads);

        SourceTables tables(@Nullable SavedState state);
    }

    private final Opener opener;
    private final Errands errands;
    private final @Nullable SavedState start;
    private final Retrier retrier;
    private final PollQueue queue;
    private final Thread thread = new Thread(this::run, "penstock-reader");
    private final AtomicReference<@Nullable Position> committed = new AtomicReference<>();

    /** The positions that the open instance gave. Only those can be acknowledged to it. */
    private final Deque<Position> unacknowledged = new ArrayDeque<>();

    private final Predicate<Poll.Progress> isEnough;
    private final StopSignal stop;
    private final Monitor monitor;
    private final Metering metering;

    private @Nullable Source source;
    private @Nullable Position last;
    private Poll.Progress progress = Poll.Progress.BEHIND;
    private volatile @Nullable Throwable failure;
    private volatile boolean reachedEnd;

    /** Opens the source, on the calling thread and with no retry, so that a wrong address shows at once. */
    SourceReader(
            Opener opener,
            Errands errands,
            PartContext context,
            PollQueue queue,
            Predicate<Poll.Progress> isEnough,
            StopSignal stop,
            Monitor monitor) {
        this.opener = opener;
        this.errands = errands;
        this.start = context.savedState().orElse(null);
        this.retrier = context.retrier();
        this.queue = queue;
        this.isEnough = isEnough;
        this.stop = stop;
        this.monitor = monitor;
        this.metering = new Metering(monitor);
        this.source = open(start);
    }

    private Source open(@Nullable SavedState state) {
        Source opened = opener.source(state, errands.reloads());
        metering.watch(opened);
        return opened;
    }

    static SavedState save(Position position) {
        return PluginGuard.withContextLoader(position.getClass().getClassLoader(), position::save);
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
        metering.start();
    }

    /** Notes that the targets hold all up to this position. The source hears of it between polls. */
    void committed(Position position) {
        committed.set(position);
        metering.committed(position);
    }

    /** What ended the reading, if it was a failure. Known once the queue is drained. */
    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether the source gave all that was asked of it, and all of that has left the queue. */
    boolean isExhausted() {
        return queue.isDrained() && reachedEnd;
    }

    private void run() {
        try {
            do {
                monitor.polling();
                Poll poll = retrier.call(this::attempt);
                monitor.polled(poll);
                if (poll.position().isPresent()) {
                    last = poll.position().get();
                    unacknowledged.add(last);
                }
                Errand done = errands.observe(poll);
                if (poll.position().isPresent() || done != null || poll.progress() != progress) {
                    queue.put(new Delivery(poll, done));
                }
                progress = poll.progress();
                reachedEnd = isEnough.test(poll.progress());
            } while (!reachedEnd && !stop.isRaised());
        } catch (InterruptedException | RuntimeException | Error e) {
            // An outage that outlasts a request to stop loses nothing, and is no reason to fail.
            failure = Retrier.isTransient(e) && stop.isRaised() ? null : e;
        } finally {
            queue.close();
        }
    }

    private Poll attempt(boolean repeat) {
        try {
            if (errands.look()) {
                closeSource();
            }
            if (source == null) {
                source = open(latest());
            }
            Source open = source;
            errands.current().ifPresent(errand -> errand.begin(open, () -> opener.tables(latest())));
            acknowledge();
            Poll poll = open.poll();
            // A source may open well and fail a moment later. Only real progress ends the back-off.
            while (repeat && poll.position().isEmpty() && poll.progress() == Poll.Progress.BEHIND && !stop.isRaised()) {
                poll = open.poll();
            }
            return poll;
        } catch (InterruptedException e) {
            throw new CancellationException("The pipeline is stopping");
        } catch (PenstockException e) {
            if (Retrier.isTransient(e)) {
                closeSource();
            }
            throw e;
        }
    }

    private @Nullable SavedState latest() {
        return last == null ? start : save(last);
    }

    private void acknowledge() {
        Position position = committed.getAndSet(null);
        if (source != null && position != null && unacknowledged.contains(position)) {
            Position passed;
            do {
                passed = unacknowledged.remove();
            } while (!passed.equals(position));
            source.acknowledge(position);
        }
    }

    private void closeSource() {
        Source closing = source;
        source = null;
        unacknowledged.clear();
        try {
            if (closing != null) {
                closing.close();
            }
        } catch (PenstockException e) {
            LOG.warn("The source did not close cleanly: {}", e.getMessage());
        }
    }

    /** Ends the thread, passes on the last commit, and closes the source. */
    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, PATIENCE_AT_CLOSE);
        metering.close();
        if (thread.isAlive()) {
            LOG.warn("The source is stuck in a call, and is left unclosed");
            return;
        }
        try {
            acknowledge();
        } catch (PenstockException e) {
            LOG.warn("The source was not told of the last commit: {}", e.getMessage());
        } finally {
            closeSource();
        }
    }
}
