package io.penstock.source.salesforce;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.penstock.source.salesforce.api.InterruptibleWaits;
import io.penstock.source.salesforce.api.SalesforceFault;
import io.penstock.source.salesforce.api.SalesforceSession;
import io.penstock.source.salesforce.api.SoapApi;
import io.penstock.source.salesforce.option.ReadOptions;
import io.penstock.source.salesforce.read.OrgClients;
import io.penstock.source.salesforce.read.ReaderOutput;
import io.penstock.source.salesforce.read.SalesforceObjectReader;
import io.penstock.source.salesforce.state.LoadStage;
import io.penstock.source.salesforce.state.ObjectProgress;
import io.penstock.source.salesforce.state.SalesforcePosition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Poll.Progress;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.RowEstimates;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the objects' turns on threads, and merges what they read into one stream. Copies have threads of their own, so that no poll waits for one. */
final class SalesforceSource implements Source {
    private static final long PATIENCE_MILLIS = 100;

    private final Map<String, SalesforceObjectReader> readers = new HashMap<>();
    /** As of the last step that was returned. The readers are further on. */
    private final Map<String, ObjectProgress> progress = new LinkedHashMap<>();

    private final BlockingQueue<ReaderOutput> steps;
    private final ExecutorService copiers;
    private final ExecutorService pollers;
    private final SalesforceSession session;
    private final SoapApi api;
    private final ObjectScheduler scheduler;
    private final boolean polls;
    private boolean announced;
    private @Nullable Throwable failure;

    SalesforceSource(
            List<ObjectProgress> objects,
            Predicate<TableName> suspended,
            SalesforceSession session,
            Settings settings) {
        this.session = session;
        OrgClients org = OrgClients.of(session, settings);
        int threads = settings.get(ReadOptions.PARALLELISM);
        steps = new ArrayBlockingQueue<>(threads);
        ThreadFactory factory = new ThreadFactoryBuilder()
                .setNameFormat("penstock-salesforce-%d")
                .setDaemon(true)
                .build();
        copiers = Executors.newFixedThreadPool(threads, factory);
        pollers = Executors.newFixedThreadPool(threads, factory);
        api = org.soap();
        polls = ReadOptions.polls(settings);
        for (ObjectProgress object : objects) {
            progress.put(object.shape().name(), object);
            if ((polls || object.stage() != LoadStage.LOADED)
                    && !suspended.test(TableName.of(object.shape().name()))) {
                readers.put(object.shape().name(), new SalesforceObjectReader(object, org, settings, this::handOver));
            }
        }
        scheduler = new ObjectScheduler(
                progress.keySet().stream().filter(readers::containsKey).toList(),
                settings.get(ReadOptions.POLL_INTERVAL));
    }

    @Override
    public Poll poll() throws InterruptedException {
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
        }
        // Tables to reload, and the time at which a stream starts, are known only to this instance until it gives a
        // position.
        Poll poll = announced ? next() : Poll.of(List.of(), position());
        announced = true;
        return poll.withSilence(session.silence())
                .with(
                        scheduler.isBehind() || failure != null
                                ? Progress.BEHIND
                                : polls ? Progress.CAUGHT_UP : Progress.FINISHED);
    }

    private Poll next() throws InterruptedException {
        for (String object : scheduler.begin()) {
            boolean loaded = requireNonNull(progress.get(object)).stage() == LoadStage.LOADED;
            (loaded ? pollers : copiers).execute(() -> turn(object));
        }
        ReaderOutput output = steps.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        if (output instanceof ReaderOutput.Moved moved) {
            progress.put(moved.progress().shape().name(), moved.progress());
            return moved.event()
                    .map(event -> Poll.of(event, position()))
                    .orElseGet(() -> Poll.of(List.of(), position()));
        }
        if (output instanceof ReaderOutput.Ended ended) {
            scheduler.end(ended);
            if (!polls) {
                scheduler.retire(ended.object());
            }
        } else if (output instanceof ReaderOutput.Failed failed) {
            // It waits for the next poll. If a stop cut the retries short, there is none, and nothing to report.
            failure = failed.cause();
        }
        return Poll.nothing();
    }

    private void turn(String object) {
        ReaderOutput last;
        try {
            last = requireNonNull(readers.get(object)).turn();
        } catch (PenstockException e) {
            last = new ReaderOutput.Failed(blame(e, object));
        } catch (RuntimeException | Error e) {
            last = new ReaderOutput.Failed(e);
        }
        try {
            steps.put(last);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The call has had its retries. A query that is still too slow is its object's fault, but any other transient failure is an outage. */
    private static PenstockException blame(PenstockException failure, String object) {
        PenstockException result = failure;
        if (SalesforceFault.is(failure, SalesforceFault.QUERY_TIMEOUT, SalesforceFault.REQUEST_RUNNING_TOO_LONG)) {
            result = PenstockException.external(failure.getMessage()).because(failure);
            failure.remedy().ifPresent(result::remedy);
        }
        return result.about(TableName.of(object)).at(failure.place().orElse(object));
    }

    private void handOver(ReaderOutput output) {
        try {
            steps.put(output);
        } catch (InterruptedException e) {
            throw InterruptibleWaits.cancelled();
        }
    }

    private Position position() {
        return new SalesforcePosition(List.copyOf(progress.values()));
    }

    @Override
    public Optional<Meter> meter() {
        return Optional.of(new SalesforceMeter(api, position(), Set.copyOf(readers.keySet()), new RowEstimates()));
    }

    @Override
    public Optional<Set<TableName>> tables() {
        return Optional.of(progress.keySet().stream().map(TableName::of).collect(toSet()));
    }

    @Override
    public void markNow() {
        scheduler.mark();
    }

    @Override
    public void close() {
        copiers.shutdownNow();
        pollers.shutdownNow();
    }
}
