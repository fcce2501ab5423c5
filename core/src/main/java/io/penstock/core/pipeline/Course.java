package io.penstock.core.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.reject.Reject;
import io.penstock.core.reject.RejectStore;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** The way from the source to the writers, with a gate before each part. For the pipeline thread alone. */
final class Course {
    private final String sourceType;
    private final List<ProcessorStep> shared;
    private final List<Target> targets;
    private final Rejects rejects;
    private final List<Gate> gates = new ArrayList<>();
    private final Map<String, Gate> lastGates = new HashMap<>();
    /** The first gate of each target's own way. */
    private final Map<String, Gate> branches = new LinkedHashMap<>();
    /** Each comes before those that it feeds. */
    private final Deque<Stage.Processing> processing = new ArrayDeque<>();

    private final Gate entrance;

    Course(String sourceType, List<ProcessorStep> shared, List<Target> targets, Rejects rejects) {
        this.sourceType = sourceType;
        this.shared = shared;
        this.targets = targets;
        this.rejects = rejects;
        for (Target target : targets) {
            Gate last = gate(table -> Target.stateId(target.name()), new Stage.Writing(target.writer()));
            lastGates.put(target.name(), last);
            branches.put(
                    target.name(),
                    chain(target.processors(), " in " + target.name(), List.of(last))
                            .get(0));
        }
        List<Gate> first = chain(shared, "", List.copyOf(branches.values()));
        entrance = gate(table -> Checkpoint.SOURCE_ID, new Stage.Processing(ProcessorStep.none(), target -> first));
        rejects.store().all().stream().map(RejectStore.Held::site).distinct().forEach(this::resume);
    }

    /** A writer may not have saved the gap that a refused commit left. And with its gate gone, nothing watches over a reject. */
    private void resume(Reject.Site site) {
        gateAt(site)
                .ifPresentOrElse(
                        gate -> gate.noteGap(site.table()),
                        () -> rejects.store().at(site).stream()
                                .filter(held -> held.order().standing() == Reject.Standing.WATCHED)
                                .forEach(held -> rejects.store().put(held.read().with(Reject.Standing.UNWATCHED))));
    }

    /** A processor is known by its place among those of a table, so that a reject goes back to no other after the file is edited. */
    private static String placeOf(ProcessorStep step, List<ProcessorStep> steps, TableName table) {
        List<ProcessorStep> selecting =
                steps.stream().filter(each -> each.selects(table)).toList();
        return "processor " + (selecting.indexOf(step) + 1) + " of " + selecting.size();
    }

    private List<Gate> chain(List<ProcessorStep> steps, String owner, List<Gate> last) {
        List<Gate> next = last;
        for (ProcessorStep step : Lists.reverse(steps)) {
            List<Gate> all = next;
            processing.push(new Stage.Processing(
                    step, target -> target.map(branches::get).map(List::of).orElse(all)));
            next = List.of(gate(table -> placeOf(step, steps, table) + owner, processing.element()));
        }
        return next;
    }

    private Gate gate(Function<TableName, String> part, Stage stage) {
        Gate gate = new Gate(part, stage, rejects);
        gates.add(gate);
        return gate;
    }

    private Optional<Gate> gateAt(Reject.Site site) {
        return gates.stream()
                .filter(gate -> gate.siteOf(site.table()).equals(site))
                .findFirst();
    }

    /** Returns how many changes the poll held. */
    int write(Poll poll) {
        int changes = poll.events().stream()
                .mapToInt(event ->
                        event instanceof ChangeBatch batch ? batch.changes().size() : 0)
                .sum();
        rejects.passed(poll.badRecord().isPresent() ? 1 : changes);
        poll.events().forEach(event -> entrance.write(event, Turn.LIVE));
        poll.badRecord().ifPresent(entrance::reject);
        return changes;
    }

    void noteGap(TableName table) {
        entrance.noteGap(table);
    }

    void announce(Event barrier) {
        entrance.announce(barrier);
    }

    /** Sends on what each processor gives of its own accord, and says whether there was anything. */
    boolean release(Function<Processor, List<ChangeBatch>> asking) {
        boolean any = false;
        for (Stage.Processing stage : processing) {
            List<ChangeBatch> batches = asking.apply(stage.step().processor());
            stage.handOn(batches.stream().map(Routed::toAll).toList(), Turn.LIVE);
            any |= !batches.isEmpty();
        }
        return any;
    }

    void repair(KeyRepair repair) {
        for (Target target : targets) {
            repair.writeTo(shared, target, requireNonNull(lastGates.get(target.name()))::repaired);
        }
    }

    /** Sends a reject on from where it was refused. If it is still bad it stays, with its new reason. */
    void replay(Reject reject, Supplier<RecordRereader> source) {
        if (reject.order().standing() == Reject.Standing.SUPERSEDED) {
            return;
        }
        rejects.store().remove(reject.id());
        Gate gate;
        Optional<ChangeBatch> changes;
        try {
            gate = gateAt(reject.site())
                    .orElseThrow(() -> PenstockException.data(
                            "It was refused by " + reject.site().part() + ", which its table no longer has"));
            changes = takeUp(reject, source);
        } catch (PenstockException e) {
            if (e.kind() != PenstockException.Kind.DATA && e.kind() != PenstockException.Kind.CONFIG) {
                throw e;
            }
            rejects.store().put(reject.because(e.getMessage()));
            return;
        }
        changes.ifPresent(batch -> gate.replay(reject, batch));
    }

    /** Empty for a sealed row, which goes straight back to its writer. */
    private Optional<ChangeBatch> takeUp(Reject reject, Supplier<RecordRereader> source) {
        if (reject.order().standing() == Reject.Standing.OUTDATED) {
            throw PenstockException.data(
                    "Its table has changed in a way that it cannot follow, or it builds on a reject that was dropped");
        }
        if (reject.content() instanceof Reject.Changed changed) {
            return Optional.of(ChangeBatch.of(changed.schema(), List.of(changed.change())));
        }
        SavedState content = ((Reject.Opaque) reject.content()).state();
        if (reject.site().part().equals(Checkpoint.SOURCE_ID)) {
            return Optional.of(source.get().read(reject.site().table(), content));
        }
        targets.stream()
                .filter(target ->
                        Target.stateId(target.name()).equals(reject.site().part()))
                .forEach(target -> target.writer().resend(content));
        return Optional.empty();
    }

    /** A target's columns say how to read the source's only where no processor can have changed them on the way. Any thread may ask. */
    Optional<List<Column>> targetColumns(TableName table) {
        return columns(table, Writer::targetColumns);
    }

    Optional<List<Column>> givenColumns(TableName table) {
        return columns(table, Writer::givenColumns);
    }

    private Optional<List<Column>> columns(
            TableName table, BiFunction<Writer, TableName, Optional<List<Column>>> asking) {
        return targets.stream()
                .filter(target -> !new Chain(target.processorsAfter(shared)).selects(table))
                .flatMap(target -> asking.apply(target.writer(), table).stream())
                .findFirst();
    }

    long bufferedBytes() {
        return targets.stream()
                .mapToLong(target -> target.writer().bufferedBytes())
                .sum();
    }

    List<Checkpoint.Pending> prepare() {
        return targets.stream().flatMap(target -> target.prepare().stream()).toList();
    }

    /** The checkpoint of all that has been prepared. */
    Checkpoint checkpoint(Position position, List<Checkpoint.Pending> commits) {
        Map<String, SavedState> states = new HashMap<>();
        states.put(Checkpoint.SOURCE_ID, SourceReader.save(position));
        shared.forEach(step -> step.saveInto(states));
        targets.forEach(target -> target.saveInto(states));
        return new Checkpoint(
                sourceType,
                targets.stream().map(Target::name).collect(toSet()),
                position.describe(),
                states,
                0,
                commits);
    }
}
