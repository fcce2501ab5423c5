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
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.Preview;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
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
    private final Map<TableName, TableSchema> schemas = new LinkedHashMap<>();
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
            last.ifPresent(new StateFit(config)::check);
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
            previewer.end();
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
            schemas.put(table, batch.schema());
            share(ChangeBatch.of(batch.schema(), some));
        }
    }

    /** Has the processors give what they hold back, as at the end of a file. */
    private void end() {
        schemas.values()
                .forEach(schema -> share(
                        SnapshotBoundary.of(schema, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.ADDITION)));
    }

    /** Every table that comes out is shown, with rows or without. */
    private List<Routed> process(List<ProcessorStep> steps, Event event) {
        Chain chain = new Chain(steps);
        boolean isEmpty = event instanceof ChangeBatch batch && batch.changes().isEmpty();
        return Stream.concat(
                        chain.emptyOutputs(event.schema()).stream(), isEmpty ? Stream.empty() : apply(chain, event))
                .toList();
    }

    private Stream<Routed> apply(Chain chain, Event event) {
        try {
            return chain.apply(event).stream();
        } catch (PenstockException e) {
            if (!(event instanceof ChangeBatch batch)) {
                throw e;
            }
            if (batch.changes().size() == 1 || !wouldReject(e)) {
                return this.<Routed>warnOf(e).stream();
            }
            return batch.changes().stream()
                    .flatMap(change -> apply(chain, ChangeBatch.of(batch.schema(), List.of(change))));
        }
    }

    private boolean wouldReject(PenstockException failure) {
        return rejects && failure.kind() == PenstockException.Kind.DATA;
    }

    /** A failure that a run would not go on from is thrown again. */
    private <T> Optional<T> warnOf(PenstockException failure) {
        if (!wouldReject(failure)) {
            throw failure;
        }
        LOG.warn("A run would reject {}: {}", failure.place().orElse("a row"), failure.getMessage());
        return Optional.empty();
    }

    private void share(Event event) {
        TableName table = event.schema().name();
        List<Routed> outputs;
        try {
            outputs = process(shared, event);
        } catch (PenstockException e) {
            fail(table, e);
            return;
        }
        for (int i = 0; i < targets.size(); i++) {
            DryTarget target = targets.get(i);
            Portion portion = portionsOf(table).get(i);
            List<ProcessorStep> own =
                    target.steps().subList(shared.size(), target.steps().size());
            if (!wants(portion)) {
                continue;
            }
            if (portion.rows == 0) {
                // Only the latest columns of a table with no rows are worth showing.
                portion.grids.clear();
            }
            try {
                outputs.stream()
                        .filter(output -> output.reaches(target.name()))
                        .flatMap(output -> process(own, output.event()).stream())
                        .map(Routed::event)
                        .filter(ChangeBatch.class::isInstance)
                        .map(ChangeBatch.class::cast)
                        .forEach(batch -> show(table, batch, target, portion));
            } catch (PenstockException e) {
                portion.failed = true;
                note(table, e);
            }
        }
    }

    private void show(TableName table, ChangeBatch batch, DryTarget target, Portion portion) {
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
            return warnOf(e);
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
