package io.penstock.core.tql.flow;

import io.penstock.core.tql.adapter.Writers;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One way from a source to a writer. */
record Branch(List<Step> steps, Script.Target target) {
    private static final int MOST_STEPS = 10_000;
    private static final int MOST_DEPTH = 100;

    /** What an event passes on the way. */
    sealed interface Step {}

    /** A CQ. */
    record Querying(Script.Query query) implements Step {}

    /** The routes of a router by which an event may go on. */
    record Routing(Script.Router router, List<Script.Route> routes) implements Step {}

    static List<Branch> allFrom(Script.Source source, Script script, Report report) {
        Walk walk = new Walk(script.all(Script.Consumer.class), report);
        source.outputs().forEach(output -> walk.from(output, source, List.of()));
        return walk.branches;
    }

    /** Whether a step and those after it do nothing but filter, up to a CQ that makes typed events. */
    boolean onlyFiltersUntilTyped(int from) {
        return IntStream.range(from, steps.size())
                .dropWhile(
                        at -> !(steps.get(at) instanceof Querying querying) || Selection.onlyFilters(querying.query()))
                .limit(1)
                .anyMatch(at -> at > from && Selection.types(((Querying) steps.get(at)).query()));
    }

    /** Streams that part and meet again multiply the ways, hence the limit. */
    private static final class Walk {
        final List<Script.Consumer> consumers;
        final Report report;
        final List<Branch> branches = new ArrayList<>();
        int stepsTaken;

        Walk(List<Script.Consumer> consumers, Report report) {
            this.consumers = consumers;
            this.report = report;
        }

        void from(String stream, Script.Declaration producer, List<Step> steps) {
            if (++stepsTaken > MOST_STEPS || steps.size() > MOST_DEPTH) {
                throw new Fault(
                        producer.line(),
                        "The streams form a circle, or pass the limit of 100 queries and routers in a row or 10,000 in all");
            }
            List<Script.Consumer> readers = consumers.stream()
                    .filter(consumer -> consumer.input().equalsIgnoreCase(stream))
                    .toList();
            if (readers.isEmpty()) {
                report.note(producer.line(), "Nothing reads " + stream + ", so its rows are dropped.");
            }
            readers.forEach(consumer -> through(consumer, steps));
        }

        private void through(Script.Consumer consumer, List<Step> steps) {
            if (consumer instanceof Script.Query query) {
                from(query.output(), query, with(steps, new Querying(query)));
            } else if (consumer instanceof Script.Router router) {
                router.routes()
                        .forEach(route ->
                                from(route.output(), router, with(steps, new Routing(router, List.of(route)))));
            } else if (Writers.isConsole((Script.Target) consumer)) {
                report.note(consumer.line(), consumer.name() + " has no effect: 'penstock preview' shows rows.");
            } else {
                branches.add(new Branch(steps, (Script.Target) consumer));
            }
        }

        private static List<Step> with(List<Step> steps, Step next) {
            return Stream.concat(steps.stream(), Stream.of(next)).toList();
        }
    }
}
