package io.penstock.runtime.suspend;

import static java.util.stream.Collectors.toSet;

import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.processor.PipelineProcessors;
import io.penstock.runtime.processor.ProcessorChain;
import io.penstock.runtime.processor.ProcessorStep;
import io.penstock.runtime.table.TableStateMachine;
import io.penstock.runtime.target.OpenTarget;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.RepairObstacle;
import io.penstock.spi.writer.RepairingWriter;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows a source table through the processors to the targets, to tell whether it is a mirror. For the pipeline thread alone. */
public record MirrorJudge(
        PipelineConfig config, PipelineProcessors processors, List<OpenTarget> targets, TableStateMachine tables) {
    /**
     * The way from a source table to one target, as far as the processors have shown it.
     *
     * @param steps those that select the table
     * @param outputs the names under which it arrives
     */
    private record Way(List<ProcessorStep> steps, List<TableName> outputs) {}

    @Inject
    public MirrorJudge {}

    /** Has the processors work out where a table goes. It fails if one of them cannot take the table. */
    public void bind(TableSchema schema) {
        targets.forEach(target -> processors.leadingTo(target.name()).emptyOutputs(schema));
    }

    private Stream<Way> waysOf(TableName table) {
        return targets.stream().map(target -> wayThrough(processors.leadingTo(target.name()), table));
    }

    private static Way wayThrough(ProcessorChain chain, TableName table) {
        List<ProcessorStep> steps = new ArrayList<>();
        List<TableName> names = List.of(table);
        for (ProcessorStep step : chain.steps()) {
            if (names.stream().anyMatch(step::selects)) {
                steps.add(step);
            }
            names = names.stream()
                    .flatMap(name -> step.outputNames(name).stream())
                    .toList();
        }
        return new Way(steps, names);
    }

    /** Such a table cannot wait: its windows would close meanwhile, and its changes then come late. */
    public boolean feedsState(TableName table) {
        return waysOf(table).flatMap(way -> way.steps().stream()).anyMatch(ProcessorStep::keepsState);
    }

    /** Empty for a table that is a mirror in every target. */
    public Optional<RepairObstacle> obstacleFor(TableName table) {
        return obstacleFor(table, List.of());
    }

    /** As {@link #obstacleFor(TableName)}, where some targets are new. A copy can do no harm to a table that one of those has yet to make. */
    Optional<RepairObstacle> obstacleFor(TableName table, List<String> newTargets) {
        if (tables.ledger().groups().has(table)) {
            return Optional.of(new RepairObstacle("it waits with a rename, a drop or another table's changes", true));
        }
        return verdict(config, targets.stream().flatMap(target -> {
            ProcessorChain chain = processors.leadingTo(target.name());
            return obstaclesOn(chain, table, target.repairing()::obstacleToRepair)
                    .filter(obstacle -> obstacle.isAbsolute()
                            || !newTargets.contains(target.name())
                            || wayThrough(chain, table).outputs().stream().anyMatch(target::has));
        }));
    }

    /** The weightiest of the obstacles on a table's ways, or else one in its source's settings. */
    public static Optional<RepairObstacle> verdict(PipelineConfig config, Stream<RepairObstacle> onWays) {
        return onWays.max(Comparator.comparing(RepairObstacle::isAbsolute))
                .or(() -> config.source()
                        .factory()
                        .whyNoMirrors(config.source().settings())
                        .map(reason -> new RepairObstacle(reason, false)));
    }

    /** The obstacles among the processors that lead to a target, and in that target. */
    public static Stream<RepairObstacle> obstaclesOn(
            ProcessorChain chain, TableName table, Function<TableName, Optional<RepairObstacle>> inTarget) {
        Way way = wayThrough(chain, table);
        return Stream.concat(
                way.outputs().stream().flatMap(name -> inTarget.apply(name).stream()),
                way.steps().stream()
                        .filter(step -> step.processor().chargesForRows())
                        .map(step -> new RepairObstacle(step.id() + " charges for each row", false)));
    }

    /** As {@link RepairingWriter#needsEveryChange}, in any target. */
    boolean needsEveryChange(TableName table) {
        return targets.stream()
                .anyMatch(target -> wayThrough(processors.leadingTo(target.name()), table).outputs().stream()
                        .anyMatch(target.repairing()::needsEveryChange));
    }

    public void expectRepair(TableName table) {
        targets.forEach(target -> wayThrough(processors.leadingTo(target.name()), table)
                .outputs()
                .forEach(target.repairing()::expectRepair));
    }

    /** The names under which a source table reaches any target. */
    public Set<TableName> outputsOf(TableName table) {
        return waysOf(table).flatMap(way -> way.outputs().stream()).collect(toSet());
    }
}
