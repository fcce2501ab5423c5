package io.penstock.core.pipeline;

import static java.util.stream.Collectors.toSet;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TablePattern;
import io.penstock.spi.type.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One processor in the stream. It sees the changes of the tables that it selects; barriers are carried past it. */
final class ProcessorStep {
    private record Bound(TableSchema input, Binding binding) {}

    private final String id;
    private final Processor processor;
    private final List<TablePattern> tables;
    private final Map<TableName, Bound> bindings = new HashMap<>();

    /** The id names this step's state in the checkpoint. */
    ProcessorStep(String id, Processor processor, List<TablePattern> tables) {
        this.id = id;
        this.processor = processor;
        this.tables = tables;
    }

    /** A step that changes nothing. */
    static ProcessorStep none() {
        return new ProcessorStep("", input -> Binding.of(input, UnaryOperator.identity()), List.of());
    }

    /** Runs an event through several steps. Empty when nothing is left of it. */
    static Optional<Event> applyAll(List<ProcessorStep> steps, Event event) {
        Optional<Event> result = Optional.of(event);
        for (ProcessorStep step : steps) {
            result = result.flatMap(step::apply);
        }
        return result;
    }

    /** What several steps make of a table's schema. */
    static TableSchema outputOf(List<ProcessorStep> steps, TableSchema input) {
        TableSchema schema = input;
        for (ProcessorStep step : steps) {
            schema = step.bind(schema).output();
        }
        return schema;
    }

    /** Several steps as one, for rows outside the stream. It fails if one of them keeps state. */
    static Binding bindStateless(List<ProcessorStep> steps, TableSchema input) {
        Binding all = Binding.of(input, UnaryOperator.identity());
        for (ProcessorStep step : steps) {
            Binding earlier = all;
            Binding next = step.bind(earlier.output());
            if (step.selects(earlier.output().name()) && step.keepsState()) {
                throw PenstockException.config("what " + step.id + " makes of a row depends on the rows before it");
            }
            all = Binding.of(next.output(), changes -> next.process(earlier.process(changes)));
        }
        return all;
    }

    String id() {
        return id;
    }

    boolean keepsState() {
        return processor.save().isPresent();
    }

    /** What a table is called after this step, as far as that has shown. */
    TableName outputName(TableName table) {
        Bound bound = bindings.get(table);
        return bound == null ? table : bound.binding().output().name();
    }

    boolean selects(TableName table) {
        return tables.stream().anyMatch(pattern -> pattern.matches(table));
    }

    void saveInto(Map<String, SavedState> states) {
        processor.save().ifPresent(state -> states.put(id, state));
    }

    /** Empty when nothing is left of the event. */
    Optional<Event> apply(Event event) {
        if (event instanceof SchemaChange change) {
            return carry(change);
        }
        Binding binding = bind(event.schema());
        if (event instanceof ChangeBatch batch) {
            List<Change> changes = binding.process(batch.changes());
            return changes.isEmpty() ? Optional.empty() : Optional.of(ChangeBatch.of(binding.output(), changes));
        }
        if (event instanceof SnapshotBoundary boundary) {
            SnapshotBoundary carried = SnapshotBoundary.of(binding.output(), boundary.phase(), boundary.scope());
            return Optional.of(boundary.previous()
                    .map(earlier -> carried.after(bind(earlier).output()))
                    .orElse(carried));
        }
        return Optional.of(new Truncate(binding.output()));
    }

    private Binding bind(TableSchema input) {
        Bound bound = bindings.get(input.name());
        if (bound == null || !bound.input().equals(input)) {
            bound = new Bound(
                    input, selects(input.name()) ? processor.bind(input) : Binding.of(input, UnaryOperator.identity()));
            bindings.put(input.name(), bound);
        }
        return bound.binding();
    }

    private Optional<Event> carry(SchemaChange change) {
        if (change.before().isEmpty()) {
            return Optional.of(SchemaChange.create(bind(change.schema()).output()));
        }
        if (change.after().isEmpty()) {
            return Optional.of(SchemaChange.drop(bind(change.schema()).output()));
        }
        boolean selectedBefore = selects(change.before().get().name());
        boolean selectedAfter = selects(change.after().get().name());
        if (!selectedBefore && !selectedAfter) {
            return Optional.of(change);
        }
        TableSchema before = bind(change.before().get()).output();
        TableSchema after = bind(change.after().get()).output();
        Map<String, String> renames = new HashMap<>(change.renames());
        renames.entrySet()
                .removeIf(rename -> before.indexOf(rename.getKey()).isEmpty()
                        || after.indexOf(rename.getValue()).isEmpty());
        SchemaChange carried = SchemaChange.alter(before, after).withRenames(renames);
        if (change.rewritesRows() || selectedBefore != selectedAfter || addsUnknownValues(change, carried)) {
            return Optional.of(carried.rewritingRows());
        }
        return before.equals(after) && renames.isEmpty() ? Optional.empty() : Optional.of(carried);
    }

    /** What a processor would have made of the old rows is known only for a new source column that was NULL in them. */
    private static boolean addsUnknownValues(SchemaChange input, SchemaChange output) {
        List<Column> nullInOldRows = added(input)
                .filter(column -> !input.backfills().containsKey(column.name()))
                .toList();
        return !added(output).allMatch(nullInOldRows::contains);
    }

    private static Stream<Column> added(SchemaChange change) {
        Set<String> kept = change.before().orElseThrow().columns().stream()
                .map(column -> change.renames().getOrDefault(column.name(), column.name()))
                .collect(toSet());
        return change.schema().columns().stream().filter(column -> !kept.contains(column.name()));
    }
}
