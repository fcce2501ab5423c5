package io.penstock.runtime.status;

import io.penstock.runtime.metrics.RuntimeMetric;
import io.penstock.spi.Metrics;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.option.Option;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What one of the source's tables has given in this run. Arrays are indexed by an {@link Operation}'s ordinal. */
@SuppressWarnings("EnumOrdinal") // This runs for every row.
final class TableCounters {
    private static final List<Operation> OPERATIONS = List.of(Operation.values());

    private final String name;
    private final Metrics metrics;
    private final Map<Operation, Counters> counters = new EnumMap<>(Operation.class);
    private final long[] read = new long[OPERATIONS.size()];
    private final long[] committed = new long[OPERATIONS.size()];
    private final long[] inCheckpoint = new long[OPERATIONS.size()];
    private final long[] saved = new long[OPERATIONS.size()];

    /** Read by an attempt that ended before it had saved them. */
    private final long[] discarded = new long[OPERATIONS.size()];

    private long rejected;
    private long refusedAfterReading;
    private @Nullable Instant lastReadAt;

    private record Counters(LongConsumer read, LongConsumer committed) {}

    TableCounters(String name, Metrics metrics) {
        this.name = name;
        this.metrics = metrics;
    }

    /** Returns how many of the rows were a snapshot's. */
    long read(ChangeBatch batch, Instant now) {
        long[] counts = new long[OPERATIONS.size()];
        for (int index = 0, size = batch.changes().size(); index < size; index++) {
            counts[batch.operation(index).ordinal()]++;
        }
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] > 0) {
                read[i] += counts[i];
                countersOf(OPERATIONS.get(i)).read().accept(counts[i]);
            }
        }
        lastReadAt = now;
        return counts[Operation.SNAPSHOT.ordinal()];
    }

    void checkpointBegun() {
        Arrays.setAll(inCheckpoint, i -> read[i] - discarded[i]);
    }

    void checkpointSaved() {
        System.arraycopy(inCheckpoint, 0, saved, 0, saved.length);
    }

    void discardUnsaved() {
        Arrays.setAll(discarded, i -> read[i] - saved[i]);
    }

    void checkpointApplied() {
        for (int i = 0; i < committed.length; i++) {
            if (inCheckpoint[i] > committed[i]) {
                countersOf(OPERATIONS.get(i)).committed().accept(inCheckpoint[i] - committed[i]);
                committed[i] = inCheckpoint[i];
            }
        }
    }

    private Counters countersOf(Operation operation) {
        return counters.computeIfAbsent(operation, first -> {
            String[] labels = {"table", name, "operation", Option.spell(first)};
            return new Counters(
                    metrics.counter(RuntimeMetric.ROWS_READ.key(), labels),
                    metrics.counter(RuntimeMetric.ROWS_COMMITTED.key(), labels));
        });
    }

    void rejected(String operation) {
        rejected++;
        metrics.counter(RuntimeMetric.ROWS_REJECTED.key(), "table", name, "operation", operation)
                .accept(1);
    }

    void refusedAfterReading() {
        refusedAfterReading++;
    }

    PipelineStatus.Table toStatus(PipelineStatus.@Nullable TableLoad load) {
        return new PipelineStatus.Table(
                name,
                Arrays.stream(read).sum(),
                readAs(Operation.SNAPSHOT),
                readAs(Operation.INSERT),
                readAs(Operation.UPDATE),
                readAs(Operation.DELETE),
                Math.max(0, Arrays.stream(committed).sum() - refusedAfterReading),
                rejected,
                lastReadAt,
                load);
    }

    private long readAs(Operation operation) {
        return read[operation.ordinal()];
    }
}
