package io.penstock.core.pipeline;

import com.google.common.collect.Lists;
import io.penstock.core.check.Grid;
import io.penstock.core.check.PreviewReport;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.checkpoint.StateFolder;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.RuntimeOptions;
import io.penstock.core.plugin.Catalog;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.source.Preview;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.PlannedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the first rows of a source's tables through the processors, and asks each target what it would store. */
public final class Previewer implements Preview {
    private static final Logger LOG = LoggerFactory.getLogger(Previewer.class);

    /** Processors may drop rows, so reading goes on until enough are left, or this many more have been read. */
    private static final int MOST_SPARE_ROWS = 100_000;

    /** What one source table has given to one target. */
    private static final class Portion {
        final Map<List<Object>, Grid> grids = new LinkedHashMap<>();
        int rows;
        boolean failed;
    }

    private final List<ProcessorStep> shared;
    private final List<DryTarget> targets;
    private final Predicate<TableName> asked;
    private final int rows;
    private final boolean rejects;
    private final Map<TableName, List<Portion>> portions = new LinkedHashMap<>();
    private final Map<TableName, Long> read = new HashMap<>();
    private final List<PenstockException> failures = new ArrayList<>();

    private Previewer(
            List<ProcessorStep> shared,
            List<DryTarget> targets,
            Predicate<TableName> asked,
            int rows,
            boolean rejects) {
        this.rejects = rejects;
        this.shared = shared;
        this.targets = targets;
        this.asked = asked;
        this.rows = rows;
    }

    /** It needs no lock, and writes nothing. Processors start with no state, as they did for these rows. */
    public static PreviewReport preview(PipelineConfig config, Catalog catalog, Predicate<TableName> tables, int rows)
            throws InterruptedException {
        try (Parts parts = Pipeline.idleParts(config, catalog)) {
            Optional<Checkpoint> last = StateFolder.peek(config.stateDir());
            last.ifPresent(parts::checkFit);
            Map<String, SavedState> states = last.map(Checkpoint::states).orElse(Map.of());
            List<ProcessorStep> shared = parts.openProcessors(Map.of());
            List<DryTarget> targets = config.targets().stream()
                    .map(target -> parts.rehearse(target, parts.stepsTo(target, shared, Map.of()), states)
                            .orElseThrow(() -> PenstockException.config(
                                    "The " + target.writer().factory().name() + " target cannot be previewed")))
                    .toList();
            Previewer previewer =
                    new Previewer(shared, targets, tables, rows, RuntimeOptions.takesRejects(config.settings()));
            config.source().factory().preview(config.source().settings(), parts.drySource(states, targets), previewer);
            return new PreviewReport(
                    previewer.portions.values().stream()
                            .flatMap(List::stream)
                            .flatMap(each -> each.grids.values().stream())
                            .toList(),
                    previewer.failures);
        }
    }

    @Override
    public boolean wants(TableName table) {
        return asked.test(table)
                && read.getOrDefault(table, 0L) < (long) rows + MOST_SPARE_ROWS
                && portionsOf(table).stream().anyMatch(this::wants);
    }

    private boolean wants(Portion portion) {
        return !portion.failed && portion.rows < rows;
    }

    private List<Portion> portionsOf(TableName table) {
        return portions.computeIfAbsent(
                table,
                unused -> Stream.generate(Portion::new).limit(targets.size()).toList());
    }

    @Override
    public void fail(TableName table, PenstockException failure) {
        if (wants(table)) {
            portionsOf(table).forEach(each -> each.failed = true);
            note(table, failure);
        }
    }

    private void note(TableName table, PenstockException failure) {
        failures.add(failure.at(failure.place().orElse(table.toString())));
    }

    @Override
    public void add(ChangeBatch batch) {
        TableName table = batch.schema().name();
        // A processor may be slow, or be paid by the row, so it gets few more than are shown.
        for (List<Change> some :
                batch.changes().isEmpty() ? List.of(batch.changes()) : Lists.partition(batch.changes(), rows)) {
            if (!wants(table)) {
                return;
            }
            read.merge(table, (long) some.size(), Long::sum);
            try {
                share(table, process(shared, ChangeBatch.of(batch.schema(), some)));
            } catch (PenstockException e) {
                fail(table, e);
            }
        }
    }

    private static ChangeBatch process(List<ProcessorStep> steps, ChangeBatch batch) {
        return Optional.of(batch)
                .filter(input -> !input.changes().isEmpty())
                .flatMap(input -> ProcessorStep.applyAll(steps, input))
                .map(ChangeBatch.class::cast)
                .orElseGet(() -> ChangeBatch.of(ProcessorStep.outputOf(steps, batch.schema()), List.of()));
    }

    private void share(TableName table, ChangeBatch batch) {
        for (int i = 0; i < targets.size(); i++) {
            DryTarget target = targets.get(i);
            Portion portion = portionsOf(table).get(i);
            try {
                if (wants(portion)) {
                    show(
                            table,
                            process(
                                    target.steps()
                                            .subList(
                                                    shared.size(),
                                                    target.steps().size()),
                                    batch),
                            target,
                            portion);
                }
            } catch (PenstockException e) {
                portion.failed = true;
                note(table, e);
            }
        }
    }

    private void show(TableName table, ChangeBatch batch, DryTarget target, Portion portion) {
        if (portion.rows == 0) {
            // Only the latest columns of a table with no rows are worth showing.
            portion.grids.clear();
        }
        for (Change change : batch.changes()) {
            if (change.hasAfter() && wants(portion)) {
                PlannedTable planned = target.rehearsal().table(batch.schema(), Optional.of(change));
                Grid grid = gridOf(table, planned, target, portion);
                cellsOf(change, planned).ifPresent(grid::add);
                portion.rows++;
            }
        }
        if (portion.rows == 0) {
            gridOf(table, target.rehearsal().table(batch.schema(), Optional.empty()), target, portion);
        }
    }

    private Optional<List<String>> cellsOf(Change change, PlannedTable planned) {
        try {
            return Optional.of(planned.cells(change));
        } catch (PenstockException e) {
            if (!rejects || e.kind() != PenstockException.Kind.DATA) {
                throw e;
            }
            LOG.warn("A run would reject {}: {}", e.place().orElse("a row"), e.getMessage());
            return Optional.empty();
        }
    }

    private Grid gridOf(TableName table, PlannedTable planned, DryTarget target, Portion portion) {
        return portion.grids.computeIfAbsent(
                List.of(planned.name(), planned.columns(), planned.types()),
                unused -> new Grid(
                        table + " → " + planned.name() + (targets.size() > 1 ? " in " + target.name() : "")
                                + (planned.exists() ? "" : " (new table)"),
                        planned.columns(),
                        planned.types()));
    }
}
