package io.penstock.core.pipeline;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.status.Monitor;
import io.penstock.spi.PenstockException;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The processors and targets of a pipeline, under the same checkpoints, for a {@link Host} that has its own loop. The host's thread is
 * the pipeline thread. After a failure it must be closed.
 */
public final class HostedPipeline implements AutoCloseable {
    private final Host host;
    private final Monitor monitor;
    private final Downstream downstream;

    /**
     * Finishes what the last checkpoint left undone.
     *
     * @param saver does what {@link io.penstock.core.checkpoint.CheckpointStore#save} does, on the checkpoint thread
     */
    public HostedPipeline(
            PipelineConfig config,
            Catalog catalog,
            Optional<Checkpoint> last,
            Consumer<Checkpoint> saver,
            Monitor monitor,
            Host host) {
        this.host = host;
        this.monitor = monitor;

        last.flatMap(new StateFit(config)::misfit).ifPresent(reason -> {
            throw PenstockException.config("The checkpoint " + reason)
                    .remedy("Undo the change, or reset the offsets to start over.");
        });
        last.ifPresent(monitor::resumed);
        downstream = new Downstream(
                new Parts(config, Optional.of(host.identity()), catalog, monitor, new StopSignal()),
                last,
                new ForwardedRejects(config, host, saver),
                host.sharing(),
                host::heapBytes,
                table -> false);
        downstream.flow().onCommitted(host::committed);
        monitor.opened(() -> 0, 1, downstream.flushInterval());
    }

    /** The processors that hold rows back or count them, which would give each of the host's pipelines a result of its own. */
    public static List<String> statefulProcessors(PipelineConfig config, Catalog catalog) {
        try (Parts parts = Pipeline.idleParts(config, catalog)) {
            List<ProcessorStep> shared = parts.openProcessors(Map.of());
            return config.targets().stream()
                    .flatMap(target -> parts.stepsTo(target, shared, Map.of()).stream())
                    .filter(ProcessorStep::keepsState)
                    .map(ProcessorStep::id)
                    .distinct()
                    .toList();
        }
    }

    /** As {@link io.penstock.spi.source.SourceContext#targetColumns}. */
    public List<Column> targetColumns(TableName table) {
        return downstream.course().targetColumns(table).orElse(List.of());
    }

    /** As {@link io.penstock.spi.writer.Writer#givenColumns}. */
    public List<Column> givenColumns(TableName table) {
        return downstream.course().givenColumns(table).orElse(List.of());
    }

    /** Sends a poll along. It waits only for a barrier, or while the buffers are full. */
    public void write(Poll poll) {
        if (host.takesRejects()) {
            // The host may have left out a record that nobody here saw.
            poll.events()
                    .forEach(event -> downstream.course().noteGap(event.schema().name()));
        }
        monitor.polled(poll);
        downstream.flow().advance(Optional.of(new Delivery(poll, null)), Duration.ZERO);
    }

    /** Says that nothing has arrived. It flushes what is due, and throws the failure of a commit. */
    public void idle() {
        monitor.polled(Poll.nothing().with(Poll.Progress.CAUGHT_UP));
        downstream.flow().advance(Optional.empty(), Duration.ZERO);
    }

    /** Returns once the targets hold all that was written. */
    public void flush() {
        downstream.flow().commitAll();
    }

    /** Drops what is buffered, and lets the checkpoint in flight end with no more retries. */
    @Override
    public void close() {
        downstream.close();
    }
}
