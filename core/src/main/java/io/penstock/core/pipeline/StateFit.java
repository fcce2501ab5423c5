package io.penstock.core.pipeline;

import static java.util.stream.Collectors.toSet;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineConfig.Part;
import io.penstock.spi.PenstockException;
import io.penstock.spi.processor.ProcessorFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Matches the states in a checkpoint to the parts of a pipeline file. */
record StateFit(PipelineConfig config) {
    private static final String PROCESSOR_ID = "processor ";

    /** Refuses a checkpoint that this config cannot go on from without leaving something out. */
    void check(Checkpoint checkpoint) {
        misfit(checkpoint).ifPresent(reason -> {
            throw PenstockException.config("The state folder " + reason)
                    .at(config.stateDir().toString())
                    .remedy(
                            "Undo the change to the pipeline file, or start over with 'penstock reset' or another state-dir.");
        });
    }

    /** The reason for refusing a checkpoint. It reads on from the checkpoint's name. */
    Optional<String> misfit(Checkpoint checkpoint) {
        String sourceType = config.source().factory().name();
        if (!checkpoint.sourceType().equals(sourceType)) {
            return Optional.of(
                    "was written for a " + checkpoint.sourceType() + " source, not a " + sourceType + " source");
        }
        Set<String> targets =
                config.targets().stream().map(PipelineConfig.Target::name).collect(toSet());
        for (String target : targets) {
            if (!checkpoint.targets().contains(target)) {
                return Optional.of(
                        "does not know the target '" + target + "', which would miss all that was read so far");
            }
        }
        for (Checkpoint.Pending pending : checkpoint.pending()) {
            if (!targets.contains(pending.target())) {
                return Optional.of("holds unfinished commits for the target '" + pending.target() + "'");
            }
        }
        Set<String> processors = new HashSet<>(processorIds("", config.processors()));
        config.targets().forEach(target -> processors.addAll(processorIds(target.name(), target.processors())));
        for (String id : checkpoint.states().keySet()) {
            if (id.startsWith(PROCESSOR_ID) && !processors.contains(id)) {
                return Optional.of("holds the state of " + id + ", which the file no longer has");
            }
        }
        return Optional.empty();
    }

    /** Processors are numbered within their type, so that adding one of another type moves no state. */
    static List<String> processorIds(String target, List<Part<ProcessorFactory>> processors) {
        Map<String, Integer> counts = new HashMap<>();
        List<String> ids = new ArrayList<>();
        for (Part<ProcessorFactory> processor : processors) {
            String type = processor.factory().name();
            ids.add(PROCESSOR_ID + type + " " + counts.merge(type, 1, Integer::sum)
                    + (target.isEmpty() ? "" : " of " + target));
        }
        return ids;
    }
}
