package io.penstock.core.tql.flow;

import io.penstock.core.tql.adapter.Events;
import io.penstock.core.tql.adapter.Generators;
import io.penstock.core.tql.adapter.Profiles;
import io.penstock.core.tql.adapter.Reading;
import io.penstock.core.tql.adapter.Writers;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;
import io.penstock.core.tql.syntax.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes the lanes of one source. */
final class Lanes {
    private final Script script;
    private final Reading reading;
    private final Profiles profiles;
    private final Report report;

    Lanes(Script script, Reading reading, Profiles profiles, Report report) {
        this.script = script;
        this.reading = reading;
        this.profiles = profiles;
        this.report = report;
    }

    /** Equal writers behind one router become one lane, which keeps each key's changes in order by itself. */
    Map<Lane, Integer> withParallelism(List<Branch> branches) {
        Map<List<Object>, List<Branch>> alike = new LinkedHashMap<>();
        for (Branch branch : branches) {
            report.attempt(() -> lane(branch, false))
                    .ifPresent(lane -> alike.computeIfAbsent(
                                    List.of(lane.shape(), routers(branch)), shape -> new ArrayList<>())
                            .add(branch));
        }
        Map<Lane, Integer> lanes = new LinkedHashMap<>();
        for (List<Branch> group : alike.values()) {
            Optional<Branch> merged = merge(group);
            for (Branch branch : merged.map(List::of).orElse(group)) {
                report.attempt(() -> lane(branch, true))
                        .ifPresent(lane ->
                                lanes.put(lane, lane.writing().threads() * (merged.isPresent() ? group.size() : 1)));
            }
        }
        return lanes;
    }

    private static List<Integer> routers(Branch branch) {
        return routings(branch).stream().map(routing -> routing.router().line()).toList();
    }

    private static List<Branch.Routing> routings(Branch branch) {
        return branch.steps().stream()
                .filter(Branch.Routing.class::isInstance)
                .map(Branch.Routing.class::cast)
                .toList();
    }

    /** Empty unless they part at just one router, each by a route of its own. */
    private Optional<Branch> merge(List<Branch> group) {
        Branch first = group.get(0);
        List<List<Branch.Routing>> partings = IntStream.range(0, routings(first).size())
                .mapToObj(index -> group.stream()
                        .map(branch -> routings(branch).get(index))
                        .distinct()
                        .toList())
                .filter(ways -> ways.size() > 1)
                .toList();
        if (partings.size() != 1 || partings.get(0).size() != group.size()) {
            return Optional.empty();
        }
        List<Branch.Routing> ways = partings.get(0);
        Script.Router router = ways.get(0).router();
        report.note(
                router.line(),
                group.size() + " equal writers behind " + router.name()
                        + " are one target, which writes each row once.");
        Branch.Routing together = new Branch.Routing(
                router, ways.stream().flatMap(way -> way.routes().stream()).toList());
        return Optional.of(new Branch(
                first.steps().stream()
                        .map(step -> step.equals(ways.get(0)) ? together : step)
                        .toList(),
                first.target()));
    }

    private Lane lane(Branch branch, boolean withConditions) {
        Writers.Writing writing = Writers.map(branch.target(), reading, profiles, report);
        int line = branch.target().line();
        List<Draft> processors = new ArrayList<>();
        writing.routes()
                .selection()
                .ifPresent(tables -> processors.add(filter(new Draft(line).setTexts("from", tables, line))));
        boolean typed = branch.steps().stream()
                .anyMatch(step -> step instanceof Branch.Querying querying && Selection.types(querying.query()));
        Events events = Events.OF_READER;
        List<String> held = new ArrayList<>();
        for (int at = 0; at < branch.steps().size(); at++) {
            Branch.Step step = branch.steps().get(at);
            // By itself, a filter would make a delete of an update that leaves it, and the typed stream a row of that.
            boolean holds = reading.changes() && !events.isTyped() && branch.onlyFiltersUntilTyped(at);
            if (step instanceof Branch.Routing routing) {
                Sql sql = new Sql(routing.router().alias(), events);
                Optional<String> condition = withConditions ? Conditions.of(routing, sql) : Optional.empty();
                condition.ifPresent(
                        holds
                                ? held::add
                                : when -> processors.add(
                                        filter(new Draft(routing.router().line()).set("when", when))));
            } else if (step instanceof Branch.Querying querying && holds) {
                Selection.where(querying.query(), new Sql(querying.query().alias(), events))
                        .ifPresent(held::add);
            } else if (step instanceof Branch.Querying querying) {
                Selection.Result result =
                        select(querying.query(), events, held, reading.changes() && (typed || writing.appends()));
                held.clear();
                processors.addAll(result.processors());
                events = result.events();
            }
        }
        List<String> metadata = writing.routes().metadataToAttach().stream()
                .map(name -> Sql.literal(name) + ", META(" + Sql.STREAM + ", " + Sql.literal(name) + ")")
                .toList();
        if (!metadata.isEmpty()) {
            processors.add(Selection.attaching(metadata, line));
        }
        if (!events.named()) {
            report.note(
                    line,
                    "The table of " + branch.target().name() + " must exist, since its stream's fields have no names.");
        }
        return new Lane(branch.target(), processors, writing, writing.routes().entries(events));
    }

    /** Each of Striim's routes is judged by itself, so each target gets a router of its own that only lets rows through. */
    private static Draft filter(Draft route) {
        return new Draft(route.line())
                .set("type", "router")
                .setBlocks("routes", List.of(route))
                .set("unmatched", "drop");
    }

    private Selection.Result select(
            Script.Query query, Events input, List<String> conditions, boolean embedsEveryChange) {
        Optional<Script.Type> type = script.find(Script.Stream.class, query.output())
                .filter(stream -> !stream.type().matches("(?i)(WA|JSONNode|Avro|Parquet)Event"))
                .map(stream -> script.find(Script.Type.class, stream.type())
                        .orElseThrow(() -> new Fault(stream.line(), "The file creates no type " + stream.type())));
        Sql sql = new Sql(query.alias(), input);
        return new Selection(query, input, sql, new Embeddings(this::generator, sql, input, embedsEveryChange))
                .translate(type, conditions, !reading.tables().isEmpty());
    }

    private Draft generator(Token name) {
        return Generators.map(
                script.find(Script.Generator.class, name.text())
                        .orElseThrow(
                                () -> new Fault(name.line(), "The file creates no embedding generator " + name.text())),
                profiles,
                report);
    }
}
