package io.penstock.core.pipeline;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sifted;
import io.penstock.spi.writer.Writer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** One open target: its own processors, its writer, and how its commits are retried. */
record Target(String name, List<ProcessorStep> processors, Writer writer, Retrier retrier, int parallelism) {
    static String stateId(String name) {
        return "target " + name;
    }

    /** All the steps that a change passes on its way here. */
    List<ProcessorStep> processorsAfter(List<ProcessorStep> shared) {
        return Stream.concat(shared.stream(), processors.stream()).toList();
    }

    List<Checkpoint.Pending> prepare() {
        // Random, not a count: a count repeats when a state folder is restored from a copy, and ClickHouse would then
        // drop new rows as duplicates.
        return writer.prepare(UUID.randomUUID().toString()).stream()
                .map(commit -> new Checkpoint.Pending(name, commit))
                .toList();
    }

    /** The commits of one stage, as they are to be saved and applied. */
    List<Commit> beginStage(List<Commit> stage) {
        return stage.isEmpty() ? stage : retrier.call(retry -> writer.beginStage(stage));
    }

    void saveInto(Map<String, SavedState> states) {
        processors.forEach(step -> step.saveInto(states));
        writer.save().ifPresent(state -> states.put(stateId(name), state));
    }

    /** Applies a commit. If the target refuses some of its rows, and those may be taken out, this returns it taken apart. */
    Optional<Sifted> commit(Commit commit, boolean recovered, boolean sifts) {
        return retrier.call(retry -> {
            try {
                writer.commit(commit, recovered || retry);
                return Optional.empty();
            } catch (PenstockException e) {
                if (!sifts || e.kind() != PenstockException.Kind.DATA) {
                    throw UncertainCommit.explain(e, commit);
                }
                return Optional.of(writer.sift(commit, recovered || retry).orElseThrow(() -> e));
            }
        });
    }
}
