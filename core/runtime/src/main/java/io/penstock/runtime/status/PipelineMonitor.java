package io.penstock.runtime.status;

import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.metrics.RegistryMetrics;
import io.penstock.runtime.metrics.RuntimeMetric;
import io.penstock.runtime.table.TableLedger;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.Amount;
import io.penstock.spi.source.Load;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Commit;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * All that one run of a pipeline reports goes here, and comes out as metrics and as its {@link PipelineStatus}. Any thread may
 * call it. No call does I/O or calls a plugin, and none is made per row.
 */
public final class PipelineMonitor {

    private final PipelineConfig config;
    private final InstantSource clock;
    private final Instant startedAt;
    private final RegistryMetrics metrics = new RegistryMetrics();
    private final TableHealth health = new TableHealth(metrics);
    private final SourceSilence silence = new SourceSilence();
    private final LagTracker lag;
    private final BacklogGauge backlog;
    private final StallDetector stalls;
    private final TargetCounters targets;
    private final LoadProgress loads = new LoadProgress(this::watchLoad);
    private final Map<String, TableCounters> tables = new TreeMap<>();
    private final RecentEvents recent = new RecentEvents(metrics);
    private final RateSampler readRate = new RateSampler();
    private final RateSampler writeRate = new RateSampler();

    private PipelineStatus.Phase phase = PipelineStatus.Phase.STARTING;
    private PipelineStatus.@Nullable State end;

    private @Nullable String position;
    private @Nullable Instant checkpointAt;
    private HeldRejects held = HeldRejects.NONE;
    private DoubleSupplier queueFill = () -> 0;
    private boolean exhausted;
    private boolean hasCheckpoint;
    private long rowsWrittenEarlier;
    private long rowsRead;
    private long rowsRejected;

    private long retries;

    public PipelineMonitor(PipelineConfig config, InstantSource clock) {
        this.config = config;
        this.clock = clock;
        startedAt = clock.instant();
        backlog = new BacklogGauge(metrics, clock);
        lag = new LagTracker(startedAt, silence);
        stalls = new StallDetector(config, startedAt, silence);
        targets = new TargetCounters(config.targets(), metrics);
        Arrays.stream(RuntimeMetric.values()).forEach(measure -> metrics.describe(measure.key(), measure.help()));
        gauge(
                RuntimeMetric.PIPELINE_INFO,
                () -> 1,
                "pipeline",
                config.name(),
                "source",
                config.source().factory().name());
        gauge(RuntimeMetric.START_TIME_SECONDS, () -> unixTime(startedAt));
        gauge(RuntimeMetric.STUCK, () -> whyStuck().isPresent() ? 1 : 0);
        gauge(RuntimeMetric.REJECTS_HELD, () -> (double) held.count());
        gauge(RuntimeMetric.LAG_SECONDS, () -> lag.seconds(clock.instant()));
        gauge(RuntimeMetric.SNAPSHOT_TABLES_REMAINING, () -> (double) loads.remaining());
        gauge(RuntimeMetric.LAST_CHECKPOINT_TIMESTAMP_SECONDS, () -> unixTime(checkpointAt));
    }

    private void gauge(RuntimeMetric measure, DoubleSupplier value, String... labels) {
        metrics.fractionalGauge(measure.key(), () -> read(value), labels);
    }

    private synchronized double read(DoubleSupplier value) {
        return value.getAsDouble();
    }

    private static double unixTime(@Nullable Instant time) {
        return time == null ? Double.NaN : time.toEpochMilli() / 1e3;
    }

    private void watchLoad(String table) {
        countersOf(table);
        gauge(RuntimeMetric.SNAPSHOT_PROGRESS_RATIO, () -> loads.ratioOf(table), "table", table);
    }

    private TableCounters countersOf(String table) {
        return tables.computeIfAbsent(table, first -> new TableCounters(first, metrics));
    }

    /** The registry, which the plugins share. */
    public RegistryMetrics metrics() {
        return metrics;
    }

    /** Takes over from the run before how far its loads had come. */
    public synchronized void follows(PipelineStatus.Run earlier) {
        loads.follows(earlier.tables());
    }

    /** What earlier attempts at the run read, and did not save, will be read again or skipped. */
    public synchronized void attemptBegun() {
        tables.values().forEach(TableCounters::discardUnsaved);
    }

    /** The run goes on from this checkpoint, whose pending commits it is about to apply. */
    public synchronized void resumed(Checkpoint checkpoint) {
        hasCheckpoint = true;
        position = checkpoint.position();
        rowsWrittenEarlier = checkpoint.rowsWritten() - targets.rowsWritten();
    }

    public void watch(TableLedger ledger) {
        health.watch(ledger);
    }

    /** The source is open, and fills a queue of the given capacity. */
    public synchronized void opened(LongSupplier queueBytes, long capacity, Duration flushInterval) {
        phase = PipelineStatus.Phase.CATCHING_UP;
        stalls.flushesEvery(flushInterval);
        lag.opened();
        queueFill = () -> Math.min(1, (double) queueBytes.getAsLong() / capacity);
        metrics.gauge(RuntimeMetric.QUEUE_BYTES.key(), queueBytes);
        metrics.gauge(RuntimeMetric.QUEUE_CAPACITY_BYTES.key(), () -> capacity);
    }

    /** The source is about to be polled. */
    public synchronized void polling() {
        silence.polling(clock.instant());
    }

    /** The source's poll has returned, perhaps with nothing. */
    public synchronized void polled(Poll poll) {
        Instant now = clock.instant();
        silence.polled(poll);
        lag.polled(poll, now);
        stalls.polled(poll, now);
        exhausted = poll.progress() == Poll.Progress.FINISHED;
        phase = poll.progress() == Poll.Progress.CAUGHT_UP
                ? PipelineStatus.Phase.STREAMING
                : PipelineStatus.Phase.CATCHING_UP;
    }

    /** A poll has left the queue, and those of its events that are not held back will be in the next checkpoint. */
    public synchronized void dequeued(Poll poll, List<Event> admitted) {
        lag.dequeued(poll, clock.instant());
        admitted(admitted);
    }

    /** Events from the queue, or from a spool, will be in the next checkpoint. */
    public synchronized void admitted(List<Event> events) {
        Instant now = clock.instant();
        stalls.dequeued(now);
        for (Event event : events) {
            String table = event.schema().name().toString();
            TableCounters counters = countersOf(table);
            if (event instanceof ChangeBatch batch) {
                rowsRead += batch.changes().size();
                loads.read(table, batch.changes().size(), counters.read(batch, now));
            } else if (event instanceof SnapshotBoundary boundary) {
                loads.onBoundary(table, boundary.phase());
            } else {
                recent.altered(now, event);
            }
        }
    }

    /** Says for how long a table has lacked changes that the source did not log. */
    public synchronized void correctionsHaveWaited(Duration wait) {
        lag.correctionsHaveWaited(wait);
    }

    public synchronized void flushesEvery(Duration interval) {
        stalls.flushesEvery(interval);
    }

    /** All that was taken so far is in the checkpoint that is now to be saved and applied. */
    public synchronized void checkpointBegun() {
        lag.checkpointBegun();
        stalls.checkpointBegun(clock.instant());
        tables.values().forEach(TableCounters::checkpointBegun);
    }

    public synchronized void checkpointSaved() {
        hasCheckpoint = true;
        tables.values().forEach(TableCounters::checkpointSaved);
    }

    public synchronized void written(String target, Commit commit, Duration took) {
        stalls.committed(clock.instant());
        targets.written(target, commit, took);
    }

    /** The checkpoint is given as it was first saved, with all its commits. */
    public synchronized void checkpointApplied(Checkpoint checkpoint, Duration took) {
        checkpointAt = clock.instant();
        position = checkpoint.position();
        lag.checkpointApplied();
        stalls.checkpointApplied(checkpointAt);
        tables.values().forEach(TableCounters::checkpointApplied);
        targets.flushed(checkpoint, took);
    }

    /**
     * A record's rejection has been saved.
     *
     * @param operation null if the record could not be read far enough to tell
     */
    public synchronized void rejected(String table, @Nullable Operation operation, String place, String reason) {
        PipelineStatus.Reject reject = PipelineStatus.Reject.of(clock.instant(), table, operation, place, reason);
        rowsRejected++;
        countersOf(table).rejected(reject.operation());
        recent.rejected(reject);
    }

    /** A rejected record is among the changes that were counted as read. */
    public synchronized void refusedAfterReading(String table) {
        countersOf(table).refusedAfterReading();
    }

    public synchronized void rejectsHeld(HeldRejects now) {
        held = now;
    }

    public synchronized HeldRejects heldRejects() {
        return held;
    }

    /** The view of one source, processor or target on its own retries. */
    public RetryListener retriesOf(String part) {
        LongConsumer counter = metrics.counter(RuntimeMetric.RETRIES.key(), "part", part);
        return new RetryListener() {
            @Override
            public void failed(PenstockException failure) {
                counter.accept(1);
                retrying(part, failure);
            }

            @Override
            public void settled() {
                synchronized (PipelineMonitor.this) {
                    stalls.settled();
                }
            }
        };
    }

    private synchronized void retrying(String part, PenstockException failure) {
        retries++;
        // The remedy is for when the retries have run out.
        stalls.retrying(part, recent.failed(clock.instant(), failure, null).message(), clock.instant());
    }

    /** An outage has ended an attempt at the run, and there will be another. */
    public synchronized void halted(PenstockException outage) {
        phase = PipelineStatus.Phase.STARTING;
        stalls.halted(recent.failed(clock.instant(), outage, null).message(), clock.instant());
    }

    /** Whether the run has yet to do any work since it was last {@linkplain #halted halted}. */
    public synchronized boolean isHalted() {
        return stalls.isHalted();
    }

    /** Whether the present attempt has got as far as reading. */
    public synchronized boolean hasOpenedSource() {
        return phase != PipelineStatus.Phase.STARTING;
    }

    /** Whether this run or an earlier one is known to have saved a checkpoint. */
    public synchronized boolean hasCheckpoint() {
        return hasCheckpoint;
    }

    public void measuredBacklog(Amount amount) {
        backlog.measured(amount);
    }

    public synchronized void measuredLoads(Map<TableName, Load> unfinished) {
        loads.measured(unfinished);
    }

    /** The run has ended well. It is complete if it committed all that it was to read. */
    public synchronized void stopped(boolean complete) {
        end = PipelineStatus.State.STOPPED;
        phase = complete && exhausted ? PipelineStatus.Phase.FINISHED : phase;
    }

    public synchronized void standsBy() {
        end = PipelineStatus.State.STANDBY;
    }

    public synchronized void failed(PenstockException failure) {
        end = PipelineStatus.State.FAILED;
        recent.failed(clock.instant(), failure, failure.remedy().orElse(null));
    }

    /** Notes the totals that rates are worked out from. Call it about once a second. */
    public synchronized void sample() {
        Instant now = clock.instant();
        readRate.sample(now, rowsRead);
        writeRate.sample(now, targets.rowsWritten());
        loads.sample(now);
        health.sample();
    }

    public synchronized Optional<String> whyStuck() {
        StallDetector.Verdict verdict = verdict(clock.instant(), List.of());
        return Optional.ofNullable(verdict.reason()).filter(reason -> verdict.state() == PipelineStatus.State.STUCK);
    }

    public TableHealth health() {
        return health;
    }

    /** Whether the stream lags by more than its flushes explain. */
    public synchronized boolean isBehind() {
        return loads.remaining() == 0
                && hasOpenedSource()
                && lag.seconds(clock.instant()) > stalls.usualLag().toSeconds();
    }

    private StallDetector.Verdict verdict(Instant now, List<PipelineStatus.TableStatus> states) {
        StallDetector.Verdict verdict = end == null ? stalls.verdict(now) : new StallDetector.Verdict(end, null);
        return health.summaryOf(states)
                .filter(summary -> verdict.state() == PipelineStatus.State.RUNNING)
                .map(summary -> new StallDetector.Verdict(PipelineStatus.State.DEGRADED, summary))
                .orElse(verdict);
    }

    public synchronized PipelineStatus status() {
        Instant now = clock.instant();
        List<PipelineStatus.TableStatus> states = health.tables();
        StallDetector.Verdict verdict = verdict(now, states);
        Map<String, PipelineStatus.TableLoad> tableLoads = loads.byTable();
        PipelineStatus.Run run = new PipelineStatus.Run(
                loads.remaining() > 0 && phase != PipelineStatus.Phase.FINISHED ? PipelineStatus.Phase.SNAPSHOT : phase,
                startedAt,
                now,
                checkpointAt,
                rowsRead,
                targets.rowsWritten(),
                rowsRejected,
                held.count(),
                metrics.counts("empty_rows_skipped").values().stream().reduce(0L, Long::sum),
                retries,
                end == null ? readRate.perSecond() : 0,
                end == null ? writeRate.perSecond() : 0,
                phase == PipelineStatus.Phase.FINISHED ? 0 : lag.seconds(now),
                backlog.value().filter(known -> end == null).orElse(null),
                loads.summary(),
                queueFill.getAsDouble(),
                config.source().factory().name(),
                TargetCounters.typesOf(config.processors()),
                targets.toStatus(),
                tables.entrySet().stream()
                        .map(table -> table.getValue().toStatus(tableLoads.get(table.getKey())))
                        .toList(),
                recent.alterations(),
                recent.rejects(),
                targets.outOfRange());
        return new PipelineStatus(
                config.name(),
                verdict.state(),
                verdict.reason(),
                null,
                null,
                position,
                rowsWrittenEarlier + run.rowsWritten(),
                recent.lastError(),
                states,
                run);
    }
}
