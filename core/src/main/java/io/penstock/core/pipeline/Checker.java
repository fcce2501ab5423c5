package io.penstock.core.pipeline;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.ConfigUtil;
import io.penstock.core.check.CheckReport;
import io.penstock.core.check.Section;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.checkpoint.StateFolder;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.plugin.Catalog;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.check.ExpectedTable;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Makes every check of a pipeline. A part that fails hides nothing of the others. It needs no lock, and writes nothing. */
public final class Checker {
    private final PipelineConfig config;
    private final Parts parts;
    private final Findings.Occasion occasion;
    private final Findings ofState;
    private final Findings ofSource;
    private final Findings ofProcessors;
    private final Map<String, Findings> ofTargets = new HashMap<>();

    private Checker(PipelineConfig config, Parts parts, Findings.Occasion occasion) {
        this.config = config;
        this.parts = parts;
        this.occasion = occasion;
        ofState = new Findings(occasion);
        ofSource = new Findings(occasion);
        ofProcessors = new Findings(occasion);
        config.targets().forEach(target -> ofTargets.put(target.name(), new Findings(occasion)));
    }

    public static CheckReport check(PipelineConfig config, Catalog catalog) {
        boolean running = Files.isReadable(config.stateDir())
                && Files.isDirectory(config.stateDir())
                && StateFolder.isInUse(config.stateDir());
        try (Parts parts = Pipeline.idleParts(config, catalog)) {
            return new Checker(config, parts, running ? Findings.Occasion.CHECK_WHILE_RUNNING : Findings.Occasion.CHECK)
                    .check();
        }
    }

    private CheckReport check() {
        Optional<Checkpoint> last = checkState();
        Map<String, SavedState> states = last.map(Checkpoint::states).orElse(Map.of());
        Map<String, List<ProcessorStep>> ways = openProcessors(states);
        List<DryTarget> targets = new ArrayList<>();
        for (PipelineConfig.Target target : config.targets()) {
            Findings findings = findingsOf(target.name());
            guard(
                    findings,
                    () -> parts.rehearse(target, ways.getOrDefault(target.name(), List.of()), states)
                            .ifPresentOrElse(
                                    targets::add,
                                    () -> findings.add(Finding.note("This target makes no checks of its own"))));
        }
        guard(
                ofSource,
                () -> config.source()
                        .factory()
                        .check(config.source().settings(), parts.drySource(states, targets), ofSource));
        // A saved commit may be a schema change that the source counts as made.
        boolean midway = occasion == Findings.Occasion.CHECK
                && last.filter(saved -> !saved.pending().isEmpty()).isPresent();
        List<ExpectedTable> tables = ofSource.tables().stream()
                .map(table -> midway ? table.unsettled() : table)
                .toList();
        ways.forEach(
                (target, steps) -> guard(ofProcessors, () -> DryTarget.outputsOf(target, steps, tables, ofProcessors)));
        for (DryTarget target : targets) {
            Findings findings = findingsOf(target.name());
            guard(
                    findings,
                    () -> target.check(ways.containsKey(target.name()) ? tables : List.of(), ofProcessors, findings));
        }
        if (!tables.isEmpty()) {
            ofSource.add(Finding.note(tables.size() == 1 ? "1 table to load" : tables.size() + " tables to load"));
        }
        return report();
    }

    /** Gives the checkpoint, if the other parts can be checked against it. */
    private Optional<Checkpoint> checkState() {
        Path folder = config.stateDir();
        Path nearest = folder;
        while (!Files.exists(nearest) && nearest.getParent() != null) {
            nearest = nearest.getParent();
        }
        if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
            ofState.add(Finding.fault("This user cannot keep the state in " + folder + ", since " + nearest
                            + " is no folder that it may write to")
                    .remedy("Check its permissions, or set state-dir."));
        }
        Optional<Checkpoint> last =
                ofState.attempt(() -> StateFolder.peek(folder)).flatMap(Function.identity());
        if (last.isPresent() && !ofState.passes(() -> new StateFit(config).check(last.get()))) {
            return last.filter(
                    saved -> saved.sourceType().equals(config.source().factory().name()));
        }
        if (ofState.all().isEmpty()) {
            ofState.add(Finding.note(last.map(this::progress).orElse("The pipeline has not run yet")));
        }
        return last;
    }

    private String progress(Checkpoint last) {
        if (occasion == Findings.Occasion.CHECK_WHILE_RUNNING) {
            return "The pipeline is running, and has reached " + last.position();
        }
        return "The next run " + (last.pending().isEmpty() ? "" : "finishes the saved commits, then ") + "goes on from "
                + last.position();
    }

    /** The steps on the way to each target whose processors can all be created. */
    private Map<String, List<ProcessorStep>> openProcessors(Map<String, SavedState> states) {
        Map<String, List<ProcessorStep>> ways = new HashMap<>();
        guard(ofProcessors, () -> parts.checkProcessors(states, ofProcessors));
        if (ofProcessors.ofSeverity(Finding.Severity.FAULT).isEmpty()) {
            guard(ofProcessors, () -> {
                List<ProcessorStep> shared = parts.openProcessors(states);
                config.targets()
                        .forEach(target -> guard(
                                ofProcessors, () -> ways.put(target.name(), parts.stepsTo(target, shared, states))));
            });
        }
        return ways;
    }

    private static void guard(Findings findings, Runnable checks) {
        try {
            checks.run();
        } catch (PenstockException e) {
            findings.add(Finding.fault(e));
        }
    }

    private Findings findingsOf(String target) {
        return requireNonNull(ofTargets.get(target));
    }

    private CheckReport report() {
        List<Section> sections = new ArrayList<>();
        sections.add(new Section("State", "", ofState.all()));
        sections.add(new Section("Source (" + config.source().factory().name() + ")", "source", ofSource.all()));
        if (!config.processors().isEmpty()
                || config.targets().stream()
                        .anyMatch(target -> !target.processors().isEmpty())) {
            sections.add(new Section("Processors", "processors", ofProcessors.all()));
        }
        for (PipelineConfig.Target target : config.targets()) {
            boolean sole = config.targets().size() == 1 && target.name().equals(PipelineFile.SOLE_TARGET);
            sections.add(new Section(
                    "Target " + (sole ? "" : target.name() + " ") + "("
                            + target.writer().factory().name() + ")",
                    sole ? "target" : ConfigUtil.joinPath("targets", target.name()),
                    findingsOf(target.name()).all()));
        }
        return new CheckReport(sections);
    }
}
