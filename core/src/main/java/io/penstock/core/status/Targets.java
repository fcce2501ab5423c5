package io.penstock.core.status;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.metrics.Measure;
import io.penstock.core.metrics.RegistryMetrics;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.writer.Commit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the targets have been sent in this run. */
final class Targets {
    private final RegistryMetrics metrics;
    private final List<PipelineConfig.Target> configured;
    private final Map<String, Long> rows = new HashMap<>();
    private final Map<String, Long> bytes = new HashMap<>();

    Targets(List<PipelineConfig.Target> configured, RegistryMetrics metrics) {
        this.configured = configured;
        this.metrics = metrics;
    }

    static List<String> typesOf(List<PipelineConfig.Part<ProcessorFactory>> processors) {
        return processors.stream().map(part -> part.factory().name()).toList();
    }

    void written(String target, Commit commit, Duration took) {
        rows.merge(target, commit.rows(), Long::sum);
        bytes.merge(target, sizeOf(commit), Long::sum);
        metrics.timer(Measure.COMMIT_DURATION.key(), "target", target).accept(took);
        String[] labels = {"target", target, "table", commit.table()};
        // A commit with no rows may concern a working table, whose name would be one more series for ever.
        if (commit.rows() > 0) {
            metrics.counter(Measure.ROWS_WRITTEN.key(), labels).accept(commit.rows());
            metrics.counter(Measure.WRITTEN_BYTES.key(), labels).accept(sizeOf(commit));
        }
    }

    void flushed(Checkpoint checkpoint, Duration took) {
        List<Commit> commits =
                checkpoint.pending().stream().map(Checkpoint.Pending::commit).toList();
        if (!commits.isEmpty()) {
            metrics.histogram(Measure.FLUSH_ROWS.key())
                    .accept(commits.stream().mapToLong(Commit::rows).sum());
            metrics.histogram(Measure.FLUSH_BYTES.key())
                    .accept(commits.stream().mapToLong(Targets::sizeOf).sum());
            metrics.timer(Measure.FLUSH_DURATION.key()).accept(took);
        }
    }

    private static long sizeOf(Commit commit) {
        return commit.content().bytes().length();
    }

    long rowsWritten() {
        return rows.values().stream().mapToLong(Long::longValue).sum();
    }

    List<Status.Target> toStatus() {
        return configured.stream()
                .map(target -> new Status.Target(
                        target.name(),
                        target.writer().factory().name(),
                        typesOf(target.processors()),
                        rows.getOrDefault(target.name(), 0L),
                        bytes.getOrDefault(target.name(), 0L)))
                .toList();
    }
}
