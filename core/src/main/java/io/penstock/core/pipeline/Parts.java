package io.penstock.core.pipeline;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.checkpoint.CheckpointStore;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineConfig.Part;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.config.RuntimeOptions;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.status.Monitor;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.SavedState;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.source.SourceTables;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Rehearsal;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.TargetTables;
import io.penstock.spi.writer.Writer;
import io.penstock.spi.writer.WriterFactory;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a pipeline's processors, writers and source from its config, each with what it saved, and closes them. */
@Singleton
final class Parts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

    private final PipelineConfig config;
    private final Optional<PipelineIdentity> identity;
    private final Catalog catalog;
    private final Monitor monitor;
    private final StopSignal stop;

    private final Deque<Runnable> closers = new ArrayDeque<>();

    /** The steps that are open: each target's own under its name, and the shared ones under an empty name. */
    private final Map<String, List<ProcessorStep>> opened = new HashMap<>();

    @Inject
    Parts(PipelineConfig config, CheckpointStore store, Catalog catalog, Monitor monitor, StopSignal stop) {
        this(config, store.identity(), catalog, monitor, stop);
    }

    Parts(
            PipelineConfig config,
            Optional<PipelineIdentity> identity,
            Catalog catalog,
            Monitor monitor,
            StopSignal stop) {
        this.identity = identity;
        this.config = config;
        this.catalog = catalog;
        this.monitor = monitor;
        this.stop = stop;
    }

    PipelineConfig config() {
        return config;
    }

    Monitor monitor() {
        return monitor;
    }

    StopSignal stop() {
        return stop;
    }

    List<ProcessorStep> openProcessors(Map<String, SavedState> states) {
        return openProcessors("", config.processors(), states);
    }

    private List<ProcessorStep> openProcessors(
            String target, List<Part<ProcessorFactory>> parts, Map<String, SavedState> states) {
        List<String> ids = StateFit.processorIds(target, parts);
        List<ProcessorStep> steps = new ArrayList<>();
        for (Part<ProcessorFactory> part : parts) {
            String id = ids.get(steps.size());
            Processor processor = part.factory()
                    .create(part.settings(), new PartContext.ForProcessor(context(id, part, states), catalog));
            int next = steps.size() + 1;
            closers.push(processor::close);
            steps.add(new ProcessorStep(
                    id,
                    processor,
                    part.settings().get(RuntimeOptions.PROCESSOR_TABLES),
                    output -> vet(output, id, target, steps.subList(next, steps.size()))));
        }
        opened.put(target, steps);
        return steps;
    }

    /** The owner is the target whose own processor gives the output, or empty. */
    private void vet(Binding.Output output, String id, String owner, List<ProcessorStep> later) {
        output.target().ifPresent(target -> {
            List<String> known =
                    config.targets().stream().map(PipelineConfig.Target::name).toList();
            String route = "The " + id + " sends " + output.schema().name() + " to the target '" + target + "'";
            if (!known.contains(target)) {
                throw PenstockException.config(route + ", which the file does not have")
                        .remedy("Its targets are " + known + ".");
            }
            if (!owner.isEmpty() || new Chain(later).selects(output.schema().name())) {
                throw PenstockException.config(
                                route + ", so it must be the last of the pipeline's own processors for that table")
                        .remedy("Put it there. What is to come after it goes in that target's processors.");
            }
        });
    }

    /** The shared steps, and then the target's own, which this opens. */
    List<ProcessorStep> stepsTo(
            PipelineConfig.Target target, List<ProcessorStep> shared, Map<String, SavedState> states) {
        return Stream.concat(shared.stream(), openProcessors(target.name(), target.processors(), states).stream())
                .toList();
    }

    void checkProcessors(Map<String, SavedState> states, Findings findings) {
        checkProcessors("", config.processors(), states, findings);
        config.targets().forEach(target -> checkProcessors(target.name(), target.processors(), states, findings));
    }

    private void checkProcessors(
            String target, List<Part<ProcessorFactory>> parts, Map<String, SavedState> states, Findings findings) {
        Iterator<String> ids = StateFit.processorIds(target, parts).iterator();
        parts.forEach(part -> findings.passes(
                () -> part.factory().check(part.settings(), context(ids.next(), part, states), findings)));
    }

    /** Empty if the target makes no checks. */
    Optional<DryTarget> rehearse(
            PipelineConfig.Target target, List<ProcessorStep> steps, Map<String, SavedState> states) {
        Optional<Rehearsal> rehearsal = openRehearsal(target, states);
        rehearsal.ifPresent(open -> closers.push(open::close));
        return rehearsal.map(open -> new DryTarget(target.name(), steps, open));
    }

    private Optional<Rehearsal> openRehearsal(PipelineConfig.Target target, Map<String, SavedState> states) {
        Part<WriterFactory> part = target.writer();
        return part.factory().rehearse(part.settings(), context(Target.stateId(target.name()), part, states));
    }

    /** The context of a source that is checked or previewed. */
    SourceContext drySource(Map<String, SavedState> states, List<DryTarget> targets) {
        return idleSource(states.get(Checkpoint.SOURCE_ID), table -> DryTarget.columnsOf(table, targets));
    }

    /** The context of a source that is not opened to run. */
    private SourceContext idleSource(
            @Nullable SavedState state, Function<TableName, Optional<List<Column>>> targetColumns) {
        return new PartContext.ForSource(
                context(Checkpoint.SOURCE_ID, config.source(), Map.of()),
                config,
                catalog,
                state,
                targetColumns,
                table -> false,
                findings -> {});
    }

    /** Adds the faults of the open processors, and those of the targets, to a starting source's. A writer logs its own warnings. */
    private void checkDownstream(Findings findings, Map<String, SavedState> states) {
        checkProcessors(states, findings);
        for (PipelineConfig.Target target :
                findings.tables().isEmpty() ? List.<PipelineConfig.Target>of() : config.targets()) {
            List<ProcessorStep> steps = Stream.of("", target.name())
                    .flatMap(owner -> opened.getOrDefault(owner, List.of()).stream())
                    .toList();
            Findings ofTarget = new Findings(Findings.Occasion.START);
            openRehearsal(target, states).ifPresent(rehearsal -> {
                try (rehearsal) {
                    new DryTarget(target.name(), steps, rehearsal).check(findings.tables(), findings, ofTarget);
                }
            });
            ofTarget.ofSeverity(Finding.Severity.FAULT).forEach(findings::add);
        }
    }

    List<Target> openTargets(Map<String, SavedState> states, Committer committer, Sharing sharing) {
        List<Target> targets = new ArrayList<>();
        Owners owners = new Owners();
        for (PipelineConfig.Target target : config.targets()) {
            List<ProcessorStep> processors = openProcessors(target.name(), target.processors(), states);
            Part<WriterFactory> part = target.writer();
            int parallelism = part.settings().get(RuntimeOptions.PARALLELISM);
            PartContext.ForWriter context = new PartContext.ForWriter(
                    context(Target.stateId(target.name()), part, states),
                    parallelism,
                    committer,
                    sharing,
                    (place, alone) -> owners.claim(place, target.name(), alone));
            Writer writer = part.factory().open(part.settings(), context);
            closers.push(writer::close);
            targets.add(new Target(target.name(), processors, writer, context.retrier(), parallelism));
        }
        return targets;
    }

    SourceReader openSource(
            Map<String, SavedState> states,
            Function<TableName, Optional<List<Column>>> targetColumns,
            Errands errands,
            PollQueue queue,
            Predicate<Poll.Progress> isEnough) {
        Part<SourceFactory> part = config.source();
        PartContext services = context(Checkpoint.SOURCE_ID, part, states);
        SourceReader.Opener opener = new SourceReader.Opener() {
            private boolean openedBefore;

            @Override
            public Source source(@Nullable SavedState state, Predicate<TableName> reloads) {
                // Later the processors are the pipeline thread's, and the writers know more than the checkpoint does.
                Consumer<Findings> downstream =
                        openedBefore ? findings -> {} : findings -> checkDownstream(findings, states);
                openedBefore = true;
                return part.factory()
                        .open(
                                part.settings(),
                                new PartContext.ForSource(
                                        services, config, catalog, state, targetColumns, reloads, downstream));
            }

            @Override
            public SourceTables tables(@Nullable SavedState state) {
                return openSourceTables(state == null ? Map.of() : Map.of(Checkpoint.SOURCE_ID, state));
            }
        };
        SourceReader reader = new SourceReader(opener, errands, services, queue, isEnough, stop, monitor);
        closers.push(reader::close);
        return reader;
    }

    RecordRereader openRereader(SavedState state, Function<TableName, Optional<List<Column>>> targetColumns) {
        Part<SourceFactory> part = config.source();
        return part.factory()
                .openRereader(part.settings(), idleSource(state, targetColumns))
                .orElseThrow(() -> PenstockException.config(
                        "The " + part.factory().name() + " source cannot read a bad record again"));
    }

    /** The caller closes them. */
    SourceTables openSourceTables(Map<String, SavedState> states) {
        Part<SourceFactory> part = config.source();
        return part.factory()
                .openTables(part.settings(), context(Checkpoint.SOURCE_ID, part, states))
                .orElseThrow(() -> PenstockException.config("The "
                        + part.factory().name() + " source cannot read a table again, as verify and resync need"));
    }

    List<Inspection.Destination> openDestinations(Map<String, SavedState> states) {
        List<ProcessorStep> shared = openProcessors(states);
        List<Inspection.Destination> destinations = new ArrayList<>();
        for (PipelineConfig.Target target : config.targets()) {
            Part<WriterFactory> part = target.writer();
            TargetTables tables = part.factory()
                    .openTables(part.settings(), context(Target.stateId(target.name()), part, states))
                    .orElseThrow(() -> PenstockException.config(
                            "The " + part.factory().name() + " target cannot be read back, as verify and resync need"));
            closers.push(tables::close);
            destinations.add(new Inspection.Destination(target.name(), tables, stepsTo(target, shared, states)));
        }
        return destinations;
    }

    List<String> releaseSource(Map<String, SavedState> states) {
        Part<SourceFactory> part = config.source();
        return part.factory().release(part.settings(), context(Checkpoint.SOURCE_ID, part, states));
    }

    List<String> releaseTargets() {
        return config.targets().stream()
                .flatMap(target -> target
                        .writer()
                        .factory()
                        .release(
                                target.writer().settings(),
                                context(Target.stateId(target.name()), target.writer(), Map.of()))
                        .stream())
                .toList();
    }

    private PartContext context(String id, Part<?> part, Map<String, SavedState> states) {
        Retrier retrier = new Retrier(
                part.settings(),
                stop,
                monitor.retriesOf(id.equals(Target.stateId(PipelineFile.SOLE_TARGET)) ? PipelineFile.SOLE_TARGET : id));
        return new PartContext(
                config.name(), identity.map(whole -> whole.ofPart(id)), states.get(id), monitor.metrics(), retrier);
    }

    /** Closes in the reverse order of opening. By now all is committed or saved, so a failure is only worth a warning. */
    @Override
    public void close() {
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (PenstockException e) {
                LOG.warn("While closing: {}", e.getMessage());
            }
        }
    }
}
