package io.penstock.core.tql.flow;

import io.penstock.core.tql.adapter.Applications;
import io.penstock.core.tql.adapter.Profiles;
import io.penstock.core.tql.adapter.Readers;
import io.penstock.core.tql.adapter.Reading;
import io.penstock.core.tql.adapter.TableEntry;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One source of a script as a pipeline file.
 *
 * @param outlets the tables that it writes
 */
public record Assembly(Draft file, List<Outlet> outlets) {
    private static final int MOST_PARALLELISM = 256;

    /**
     * Some target tables on one server.
     *
     * @param onlyAdds whether rows are added to them, and nothing else is ever done
     */
    public record Outlet(List<Object> server, String tables, boolean onlyAdds) {
        public boolean meets(Outlet other) {
            return server.equals(other.server) && TableEntry.overlap(tables, other.tables);
        }
    }

    public static Assembly of(String name, Script.Source source, Script script, Profiles profiles, Report report) {
        Draft file = new Draft(source.line()).set("name", name);
        source.application().ifPresent(application -> Applications.map(application, file, report));
        Reading reading = Readers.map(source, profiles, report);
        file.setBlock("source", reading.source());
        List<Branch> branches = Branch.allFrom(source, script, report);
        if (branches.isEmpty()) {
            throw new Fault(source.line(), "No ClickHouseWriter reads from " + source.name());
        }
        Map<Lane, Integer> lanes = new Lanes(script, reading, profiles, report).withParallelism(branches);
        List<Draft> shared = sharedStart(lanes.keySet());
        file.setBlocks("processors", shared);
        List<Outlet> outlets = new ArrayList<>();
        lanes.forEach((lane, parallelism) -> {
            claim(lane, !reading.copies() && !reading.changes(), outlets);
            Draft target = target(lane, parallelism, shared.size());
            if (lanes.size() == 1) {
                file.setBlock("target", target);
            } else {
                file.block("targets", target.line()).setBlock(lane.declared().name(), target);
            }
        });
        return new Assembly(file, outlets);
    }

    private static List<Draft> sharedStart(Set<Lane> lanes) {
        return lanes.stream()
                .map(Lane::processors)
                .reduce((one, other) -> IntStream.range(0, Math.min(one.size(), other.size()))
                        .takeWhile(index -> one.get(index).equals(other.get(index)))
                        .mapToObj(one::get)
                        .toList())
                .orElse(List.of());
    }

    private static void claim(Lane lane, boolean ofRecords, List<Outlet> claimed) {
        List<Outlet> own = lane.writing().routes().targets().stream()
                .map(tables -> new Outlet(
                        lane.server(), tables, ofRecords && lane.writing().appends()))
                .toList();
        own.stream()
                .filter(outlet -> claimed.stream().anyMatch(outlet::meets))
                .findFirst()
                .ifPresent(outlet -> {
                    throw new Fault(
                            lane.declared().line(),
                            "Rows reach " + outlet.tables() + " by several ways, and only one may write a table."
                                    + " Give each its own table, or make the writers behind a router equal");
                });
        claimed.addAll(own);
    }

    private static Draft target(Lane lane, int parallelism, int sharedProcessors) {
        Draft target = new Draft(lane.declared().line()).setAll(lane.writing().target());
        if (parallelism > 1) {
            target.set("parallelism", Integer.toString(Math.min(parallelism, MOST_PARALLELISM)));
        }
        return target.setBlocks(
                        "processors",
                        lane.processors()
                                .subList(sharedProcessors, lane.processors().size()))
                .setBlocks("tables", lane.tables());
    }
}
