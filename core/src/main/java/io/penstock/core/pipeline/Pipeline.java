package io.penstock.core.pipeline;

import com.google.common.base.Throwables;
import com.google.inject.Guice;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.checkpoint.CheckpointStore;
import io.penstock.core.checkpoint.FolderIdentity;
import io.penstock.core.checkpoint.StateFolder;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.request.Inbox;
import io.penstock.core.request.Request;
import io.penstock.core.status.Monitor;
import io.penstock.spi.PenstockException;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.UncertainOutcomeException;
import jakarta.inject.Inject;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** One run of a pipeline: finishes what the last run left, then reads on from its position. */
public final class Pipeline {
    /** Enough to keep both threads busy, and small enough that rows die before the collector has to move them. */
    private static final long QUEUE_BYTES = 8 << 20;

    /** When a run ends by itself. */
    public enum Until {
        /** When a bounded source has no more. */
        FINISHED,
        /** Also when all that the source held at the start has been committed. */
        CAUGHT_UP;

        private boolean isReachedAt(Poll.Progress progress) {
            return progress == Poll.Progress.FINISHED || (this == CAUGHT_UP && progress == Poll.Progress.CAUGHT_UP);
        }
    }

    /**
     * How a run ended.
     *
     * @param complete false if it was stopped before it reached its {@link Until}
     */
    public record Outcome(long rowsWritten, boolean complete) {}

    private final PipelineConfig config;
    private final CheckpointStore store;
    private final Parts parts;

    private final Monitor monitor;
    private final StopSignal stop;

    @Inject
    Pipeline(PipelineConfig config, CheckpointStore store, Parts parts, Monitor monitor, StopSignal stop) {
        this.config = config;
        this.store = store;
        this.parts = parts;

        this.monitor = monitor;
        this.stop = stop;
    }

    /** Wires a pipeline. This is the only use of the injector. */
    public static Pipeline create(
            PipelineConfig config, Catalog catalog, CheckpointStore store, Monitor monitor, StopSignal stop) {
        return Guice.createInjector(binder -> {
                    binder.requireAtInjectOnConstructors();
                    binder.disableCircularProxies();
                    binder.bind(PipelineConfig.class).toInstance(config);
                    binder.bind(Catalog.class).toInstance(catalog);
                    binder.bind(CheckpointStore.class).toInstance(store);
                    binder.bind(Monitor.class).toInstance(monitor);
                    binder.bind(StopSignal.class).toInstance(stop);
                })
                .getInstance(Pipeline.class);
    }

    /** Opens a pipeline's ends for reading, as of its last checkpoint. */
    public static Inspection inspect(PipelineConfig config, Catalog catalog) {
        Optional<Checkpoint> last = StateFolder.peek(config.stateDir());
        Parts parts = idleParts(config, catalog);
        last.ifPresent(new StateFit(config)::check);
        return new Inspection(parts, last.map(Checkpoint::states).orElse(Map.of()));
    }

    /** Removes what the pipeline made at its source, and says what that was. The checkpoint is empty if none can be read. */
    public static List<String> release(PipelineConfig config, Catalog catalog, Optional<Checkpoint> last) {
        return idleParts(config, catalog)
                .releaseSource(last.filter(checkpoint -> checkpoint
                                .sourceType()
                                .equals(config.source().factory().name()))
                        .map(Checkpoint::states)
                        .orElse(Map.of()));
    }

    /** Gives up the tables that the pipeline has claimed at its targets, and says which they were. */
    public static List<String> releaseTargets(PipelineConfig config, Catalog catalog) {
        return idleParts(config, catalog).releaseTargets();
    }

    /** Parts that commit nothing. Someone is waiting for them, so they retry nothing either. */
    static Parts idleParts(PipelineConfig config, Catalog catalog) {
        StopSignal stop = new StopSignal();
        stop.raise();
        return new Parts(
                config,
                Optional.of(FolderIdentity.peek(config.stateDir())),
                catalog,
                new Monitor(config, InstantSource.system()),
                stop);
    }

    /** Runs on the calling thread, which becomes the pipeline thread. */
    public Outcome run(Until until) throws InterruptedException {
        Errands errands = new Errands(new Inbox(config.stateDir()));
        errands.look();
        Optional<Checkpoint> last = store.load();
        try (Downstream downstream = resume(last, errands.reloads())) {
            PollQueue queue = new PollQueue(QUEUE_BYTES);
            SourceReader reader = parts.openSource(
                    last.map(Checkpoint::states).orElse(Map.of()),
                    downstream.course()::targetColumns,
                    errands,
                    queue,
                    until::isReachedAt);
            monitor.opened(queue::bytes, QUEUE_BYTES, downstream.flushInterval());
            reader.start();
            downstream.flow().onCommitted(reader::committed);
            downstream.flow().drain(queue, stop);
            reader.failure().ifPresent(failure -> {
                Throwables.throwIfUnchecked(failure);
                throw new IllegalStateException(failure);
            });
            return new Outcome(downstream.rowsWritten(), reader.isExhausted());
        }
    }

    /** Deals with some rejects and ends, with no need of the source. */
    public void handle(Request.OfRejects request) {
        try (Downstream downstream = resume(store.load(), table -> false)) {
            downstream.flow().handle(request);
        }
    }

    /** Finishes one commit whose outcome is uncertain, as a person has decided, and records it as done. */
    public void settle(String id, UncertainOutcomeException.Decision decision) {
        Optional<Checkpoint> last = store.load();
        Checkpoint.Pending uncertain = last.stream()
                .flatMap(checkpoint -> checkpoint.nextStage().stream())
                .filter(each -> UncertainCommit.idOf(each.commit()).equals(id))
                .findFirst()
                .orElseThrow(() -> PenstockException.external(config.name() + " has no unfinished insert '" + id + "'")
                        .remedy("Run the pipeline. If an insert is still in doubt, the error names it."));
        Checkpoint checkpoint = last.orElseThrow();
        new StateFit(config).check(checkpoint);
        Rejects rejects = new StoredRejects(config, last, store, monitor, InstantSource.system());
        try (parts;
                Committer committer = new Committer(rejects, monitor)) {
            parts.openTargets(checkpoint.states(), committer, Sharing.NONE).forEach(committer::add);
            store.save(committer.settle(checkpoint, uncertain, decision));
        }
    }

    private Downstream resume(Optional<Checkpoint> last, Predicate<TableName> replaced) {
        last.ifPresent(monitor::resumed);
        last.ifPresent(new StateFit(config)::check);
        Rejects rejects = new StoredRejects(config, last, store, monitor, InstantSource.system());
        return new Downstream(parts, last, rejects, Sharing.NONE, Runtime.getRuntime()::maxMemory, replaced);
    }
}
