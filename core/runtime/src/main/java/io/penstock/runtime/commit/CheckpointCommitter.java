package io.penstock.runtime.commit;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.checkpoint.CommitStages;
import io.penstock.runtime.reject.RejectHandler;
import io.penstock.runtime.reject.RejectStore;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.runtime.target.OpenTarget;
import io.penstock.spi.type.TableName;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Saves and applies checkpoints, one at a time, beside the pipeline thread. Nothing reaches a target before it is on
 * disk, and a stage is recorded as done before anything later begins.
 */
@Singleton
public final class CheckpointCommitter implements AutoCloseable {
    private final RejectStore rejectStore;
    private final RejectHandler rejects;
    private final InFlightCheckpoint inFlight;
    private final PipelineMonitor monitor;
    private final List<ExecutorService> pools = new ArrayList<>();
    private final ExecutorService sequence = pool(1, "penstock-checkpoint");
    private final StageApplier applier;
    private final LongAdder rowsWritten = new LongAdder();

    /** Of all runs, as the last checkpoint saved has it. */
    private volatile long rowsSinceReset;

    /** Of the commits that were applied aside since the last checkpoint was cut. */
    private long rowsAside;

    @Inject
    CheckpointCommitter(
            List<OpenTarget> open,
            RejectStore rejectStore,
            RejectHandler rejects,
            InFlightCheckpoint inFlight,
            PipelineMonitor monitor) {
        this.rejectStore = rejectStore;
        this.rejects = rejects;
        this.inFlight = inFlight;
        this.monitor = monitor;
        List<TargetCommitter> targets = open.stream()
                .map(target -> new TargetCommitter(
                        target.name(),
                        target.committing(),
                        target.retrier(),
                        pool(target.parallelism(), "penstock-commit")))
                .toList();
        applier = new StageApplier(targets, rejects.takesRefusedRows(), monitor);
    }

    /** Threads that end when this is closed. */
    ExecutorService pool(int threads, String name) {
        ExecutorService pool = Executors.newFixedThreadPool(
                threads,
                new ThreadFactoryBuilder()
                        .setNameFormat(name + "-%d")
                        .setDaemon(true)
                        .build());
        pools.add(pool);
        return pool;
    }

    StageApplier applier() {
        return applier;
    }

    /**
     * Applies what an earlier run saved and may have applied in part. The commits of tables that are about to be replaced are passed
     * over. They stay on disk until the next checkpoint, whose position is sure to bring the replacement.
     */
    public void recover(Checkpoint checkpoint, Predicate<TableName> replaced) {
        Predicate<Checkpoint.Pending> superseded =
                each -> applier.writerOf(each).isSuperseded(each.commit(), replaced);
        apply(
                checkpoint.withPending(checkpoint.stages().without(superseded).commits()),
                true,
                checkpoint.stages().without(superseded.negate()).commits());
    }

    /** The tables whose rows a commit may hold, by their names at its target. For the pipeline thread. */
    public Set<TableName> tablesOf(Checkpoint.Pending commit) {
        return applier.writerOf(commit).tablesOf(commit.commit());
    }

    /** The commit that met a failure, if one did. */
    public Optional<Checkpoint.Pending> refusedWith(RuntimeException failure) {
        return applier.refusedWith(failure);
    }

    /** Waits for the checkpoint before, then starts on this one, to which it hands on the count of rows written. The listener hears how long it took. */
    public void submit(Checkpoint next, Consumer<Duration> whenApplied) {
        inFlight.await();
        long rowsBefore = rowsSinceReset + rowsAside;
        rowsAside = 0;
        RejectStore.Edits edits = rejectStore.takeEdits();
        monitor.checkpointBegun();
        inFlight.start(
                () -> {
                    long start = System.nanoTime();
                    Checkpoint checkpoint = next.withRowsWritten(rowsBefore)
                            .withPending(applier.begin(next.stages()).commits());
                    rejects.save(checkpoint, edits);
                    monitor.checkpointSaved();
                    apply(checkpoint, false, List.of());
                    Duration took = Duration.ofNanos(System.nanoTime() - start);
                    monitor.checkpointApplied(checkpoint, took);
                    whenApplied.accept(took);
                },
                sequence);
    }

    private void apply(Checkpoint checkpoint, boolean recovered, List<Checkpoint.Pending> passedOver) {
        CommitStages rest = checkpoint.stages();
        long rows = checkpoint.rowsWritten();
        // Of a recovered checkpoint, only the first stage left can have been begun.
        boolean repeat = recovered;
        while (!rest.isEmpty()) {
            StageApplier.Applied applied = applier.applyNext(rest, repeat);
            rest = applied.rest();
            rows += applied.rows();
            rowsWritten.add(applied.rows());
            rejects.saveWithRefusedRows(
                    checkpoint
                            .withRowsWritten(rows)
                            .withPending(Stream.concat(rest.commits().stream(), passedOver.stream())
                                    .toList()),
                    applied.sifted());
            repeat = !applied.sifted().isEmpty();
        }
        rowsSinceReset = rows;
    }

    /** Counts rows that were applied aside. For the pipeline thread. */
    void countAside(long rows) {
        rowsWritten.add(rows);
        rowsAside += rows;
    }

    public long rowsWritten() {
        return rowsWritten.sum();
    }

    /** Waits for the checkpoint in flight to end. */
    @Override
    public void close() {
        inFlight.awaitEnd();
        pools.forEach(ExecutorService::shutdown);
    }
}
