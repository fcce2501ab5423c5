package io.penstock.runtime.target;

import io.penstock.runtime.checkpoint.PartIds;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.config.PipelineConfig.Part;
import io.penstock.runtime.config.RuntimeOptions;
import io.penstock.runtime.context.OpenResources;
import io.penstock.runtime.context.PartContext;
import io.penstock.runtime.context.PartContextFactory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.writer.Rehearsal;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.TargetTables;
import io.penstock.spi.writer.Writer;
import io.penstock.spi.writer.WriterContext;
import io.penstock.spi.writer.WriterFactory;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens the targets of a pipeline file, each with the state that its writer saved. */
public record TargetOpener(PipelineConfig config, PartContextFactory contexts, OpenResources resources) {
    @Inject
    public TargetOpener {}

    /** Opens every target for writing. The writers call {@code awaitCommitted} before they read their tables back. */
    public List<OpenTarget> openAll(Map<String, SavedState> states, Sharing sharing, Runnable awaitCommitted) {
        TargetClaims claims = new TargetClaims();
        List<OpenTarget> targets = new ArrayList<>();
        for (PipelineConfig.Target target : config.targets()) {
            Part<WriterFactory> part = target.writer();
            boolean hasProcessors =
                    !config.processors().isEmpty() || !target.processors().isEmpty();
            Context context =
                    new Context(contextOf(target, states), target, hasProcessors, sharing, claims, awaitCommitted);
            Writer writer = part.factory().open(part.settings(), context);
            resources.onClose(writer::close);
            targets.add(new OpenTarget(target.name(), writer, context.retrier(), context.parallelism()));
        }
        return targets;
    }

    /** Empty if the target makes no checks. The caller closes it. */
    public Optional<Rehearsal> openDryRun(PipelineConfig.Target target, Map<String, SavedState> states) {
        return target.writer().factory().rehearse(target.writer().settings(), contextOf(target, states));
    }

    /** Opens a target's tables for reading. */
    public TargetTables openTables(PipelineConfig.Target target, Map<String, SavedState> states) {
        Part<WriterFactory> part = target.writer();
        TargetTables tables = part.factory()
                .openTables(part.settings(), contextOf(target, states))
                .orElseThrow(() -> PenstockException.config(
                        "The " + part.factory().name() + " target cannot be read back, as verify and resync need"));
        resources.onClose(tables::close);
        return tables;
    }

    /** Gives up the tables that the pipeline has claimed at its targets, and says which they were. */
    public List<String> release() {
        return config.targets().stream()
                .flatMap(target ->
                        target
                                .writer()
                                .factory()
                                .release(target.writer().settings(), contextOf(target, Map.of()))
                                .stream())
                .toList();
    }

    private PartContext contextOf(PipelineConfig.Target target, Map<String, SavedState> states) {
        return contexts.create(PartIds.ofTarget(target.name()), target.writer(), states);
    }

    private final class Context extends PartContext implements WriterContext {
        private final PipelineConfig.Target target;
        private final boolean hasProcessors;
        private final Sharing sharing;
        private final TargetClaims claims;
        private final Runnable awaitCommitted;

        Context(
                PartContext services,
                PipelineConfig.Target target,
                boolean hasProcessors,
                Sharing sharing,
                TargetClaims claims,
                Runnable awaitCommitted) {
            super(services);
            this.target = target;
            this.hasProcessors = hasProcessors;
            this.sharing = sharing;
            this.claims = claims;
            this.awaitCommitted = awaitCommitted;
        }

        @Override
        public void claim(String place, boolean alone) {
            claims.claim(place, target.name(), alone);
        }

        @Override
        public void reportRollups(Map<String, Optional<PenstockException>> rollups) {
            contexts.monitor().health().rollupsOf(target.name(), rollups);
        }

        @Override
        public void pause(Duration time) {
            retrier().pause(time);
        }

        @Override
        public boolean hasProcessors() {
            return hasProcessors;
        }

        @Override
        public Sharing sharing() {
            return sharing;
        }

        @Override
        public int parallelism() {
            return target.writer().settings().get(RuntimeOptions.PARALLELISM);
        }

        @Override
        public void awaitCommitted() {
            awaitCommitted.run();
        }
    }
}
