package io.penstock.core.pipeline;

import static java.util.Objects.requireNonNull;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.config.PipelineConfig;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Sharing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All of one run that comes after the source: its processors and targets, and the checkpoints that cover them. */
final class Downstream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Downstream.class);

    /** The position of the last run. */
    private record Restored(Checkpoint checkpoint) implements Position {
        @Override
        public SavedState save() {
            return requireNonNull(checkpoint.states().get(Checkpoint.SOURCE_ID));
        }

        @Override
        public String describe() {
            return checkpoint.position();
        }
    }

    private final Parts parts;
    private final StopSignal stop;
    private final Committer committer;
    private final FlushPolicy policy;
    private final Course course;
    private final Flow flow;

    /**
     * Opens the parts, and applies what the last checkpoint left undone. If that fails, it closes them.
     *
     * @param replaced the tables that are about to be loaded anew
     */
    Downstream(
            Parts parts,
            Optional<Checkpoint> last,
            Rejects rejects,
            Sharing sharing,
            LongSupplier heapBytes,
            Predicate<TableName> replaced) {
        this.parts = parts;
        this.stop = parts.stop();
        PipelineConfig config = parts.config();
        committer = new Committer(rejects, parts.monitor());
        policy = FlushPolicy.strictestOf(
                config.targets().stream()
                        .map(target -> target.writer().settings())
                        .toList(),
                heapBytes);
        try {
            Map<String, SavedState> states = last.map(Checkpoint::states).orElse(Map.of());
            List<ProcessorStep> processors = parts.openProcessors(states);
            List<Target> targets = parts.openTargets(states, committer, sharing);
            targets.forEach(committer::add);
            last.ifPresent(checkpoint -> {
                LOG.info("Resuming {} from {}", config.name(), checkpoint.position());
                committer.recover(checkpoint, replaced);
            });
            course = new Course(config.source().factory().name(), processors, targets, rejects);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        flow = new Flow(
                course,
                policy,
                committer,
                rejects,
                parts.monitor(),
                position -> parts.openRereader(SourceReader.save(position), course::targetColumns),
                last.map(Restored::new).orElse(null));
    }

    Course course() {
        return course;
    }

    Flow flow() {
        return flow;
    }

    Duration flushInterval() {
        return policy.interval();
    }

    long rowsWritten() {
        return committer.rowsWritten();
    }

    @Override
    public void close() {
        // After a failure, this keeps the other threads from retrying while they are waited for.
        stop.raise();
        try (parts) {
            committer.close();
        }
    }
}
