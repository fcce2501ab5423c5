package io.penstock.core.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.reject.RejectStore;
import io.penstock.core.status.Monitor;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sifted;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Saves and applies checkpoints, one at a time, beside the pipeline thread. Nothing reaches a target before it is on
 * disk, and a stage is recorded as done before anything later begins.
 */
final class Committer implements AutoCloseable {
    private final Rejects rejects;
    private final Monitor monitor;
    private final ExecutorService sequence = threads(1, "penstock-checkpoint");
    private final Map<String, Lanes> lanes = new LinkedHashMap<>();
    private final LongAdder rowsWritten = new LongAdder();
    /** Of all runs, as the last checkpoint saved has it. */
    private volatile long rowsSinceReset;

    private CompletableFuture<Void> current = CompletableFuture.completedFuture(null);

    private record Lanes(Target target, ExecutorService threads) {}

    Committer(Rejects rejects, Monitor monitor) {
        this.rejects = rejects;
        this.monitor = monitor;
    }

    private static ExecutorService threads(int count, String name) {
        return Executors.newFixedThreadPool(
                count,
                new ThreadFactoryBuilder()
                        .setNameFormat(name + "-%d")
                        .setDaemon(true)
                        .build());
    }

    void add(Target target) {
        lanes.put(target.name(), new Lanes(target, threads(target.parallelism(), "penstock-commit")));
    }

    /**
     * Applies what an earlier run saved and may have applied in part. The commits of tables that are about to be replaced are passed
     * over. They stay on disk until the next checkpoint, whose position is sure to bring the replacement.
     */
    void recover(Checkpoint checkpoint, Predicate<TableName> replaced) {
        Map<Boolean, List<Checkpoint.Pending>> superseded = checkpoint.pending().stream()
                .collect(Collectors.partitioningBy(each -> requireNonNull(lanes.get(each.target()))
                        .target()
                        .writer()
                        .isSuperseded(each.commit(), replaced)));
        apply(
                checkpoint.withPending(requireNonNull(superseded.get(false))),
                true,
                requireNonNull(superseded.get(true)));
    }

    /** Finishes one commit of a checkpoint's next stage as a person has decided, and returns what is left of the checkpoint. */
    Checkpoint settle(
            Checkpoint checkpoint, Checkpoint.Pending uncertain, UncertainOutcomeException.Decision decision) {
        requireNonNull(lanes.get(uncertain.target())).target().writer().settle(uncertain.commit(), decision);
        Checkpoint rest = checkpoint.withPending(checkpoint.pending().stream()
                .filter(each -> !each.equals(uncertain))
                .toList());
        return checkpoint.nextStage().size() == 1 ? withStageBegun(rest) : rest;
    }

    /** Waits for the checkpoint before, then starts on this one, to which it hands on the count of rows written. */
    void submit(Checkpoint next, Runnable whenApplied) {
        awaitIdle();
        long rowsBefore = rowsSinceReset;
        RejectStore.Edits edits = rejects.store().cut();
        monitor.checkpointBegun();
        current = CompletableFuture.runAsync(
                () -> {
                    long start = System.nanoTime();
                    Checkpoint checkpoint = withStageBegun(next.withRowsWritten(rowsBefore));
                    rejects.save(checkpoint, edits);
                    apply(checkpoint, false, List.of());
                    monitor.checkpointApplied(checkpoint, Duration.ofNanos(System.nanoTime() - start));
                    whenApplied.run();
                },
                sequence);
    }

    private void apply(Checkpoint checkpoint, boolean recovered, List<Checkpoint.Pending> passedOver) {
        Checkpoint rest = checkpoint;
        // Of a recovered checkpoint, only the first stage left can have been begun.
        boolean begun = recovered;
        while (!rest.pending().isEmpty()) {
            Map<Checkpoint.Pending, Sifted> sifted = applyStage(rest.nextStage(), begun);
            rest = rest.withoutNextStage(Maps.transformValues(sifted, Sifted::rest));
            rest = sifted.isEmpty() ? withStageBegun(rest) : rest;
            rejects.saveSifted(
                    rest.withPending(Stream.concat(rest.pending().stream(), passedOver.stream())
                            .toList()),
                    sifted);
            begun = !sifted.isEmpty();
        }
        rowsSinceReset = rest.rowsWritten();
    }

    /** Lets each writer note what its target holds just before the next stage. */
    private Checkpoint withStageBegun(Checkpoint checkpoint) {
        List<Checkpoint.Pending> stage = checkpoint.nextStage();
        List<Checkpoint.Pending> pending = new ArrayList<>();
        lanes.forEach((name, owner) -> owner.target()
                .beginStage(stage.stream()
                        .filter(each -> each.target().equals(name))
                        .map(Checkpoint.Pending::commit)
                        .toList())
                .forEach(commit -> pending.add(new Checkpoint.Pending(name, commit))));
        pending.addAll(checkpoint.laterStages());
        return checkpoint.withPending(pending);
    }

    /**
     * Returns the commits that were refused for some of their rows. It lets every commit end before a failure is thrown, so that
     * none is still running when the writers close.
     */
    private Map<Checkpoint.Pending, Sifted> applyStage(List<Checkpoint.Pending> stage, boolean begun) {
        AtomicBoolean failed = new AtomicBoolean();
        Map<Checkpoint.Pending, Sifted> sifted = new ConcurrentHashMap<>();
        join(CompletableFuture.allOf(stage.stream()
                .map(pending -> start(pending, begun, failed, sifted))
                .toArray(CompletableFuture<?>[]::new)));
        return sifted;
    }

    private CompletableFuture<Void> start(
            Checkpoint.Pending pending, boolean begun, AtomicBoolean failed, Map<Checkpoint.Pending, Sifted> sifted) {
        Lanes owner = requireNonNull(lanes.get(pending.target()));
        Commit commit = pending.commit();
        Runnable work = () -> {
            try {
                if (!failed.get()) {
                    long start = System.nanoTime();
                    owner.target()
                            .commit(commit, begun, rejects.areSifted())
                            .ifPresentOrElse(parts -> sifted.put(pending, parts), () -> {
                                rowsWritten.add(commit.rows());
                                monitor.written(pending.target(), commit, Duration.ofNanos(System.nanoTime() - start));
                            });
                }
            } catch (RuntimeException e) {
                failed.set(true);
                throw e;
            }
        };
        return CompletableFuture.runAsync(work, owner.threads());
    }

    /** Whether the last checkpoint has been applied. If it failed, this throws its failure. */
    boolean isIdle() {
        if (!current.isDone()) {
            return false;
        }
        awaitIdle();
        return true;
    }

    void awaitIdle() {
        join(current);
    }

    private static void join(CompletableFuture<Void> work) {
        try {
            work.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNullElse(e.getCause(), e));
            throw e;
        }
    }

    long rowsWritten() {
        return rowsWritten.sum();
    }

    /** Lets the checkpoint in flight end, well or badly. What it leaves undone is on disk for the next run. */
    @Override
    public void close() {
        current.exceptionally(failure -> null).join();
        sequence.shutdown();
        lanes.values().forEach(each -> each.threads().shutdown());
    }
}
