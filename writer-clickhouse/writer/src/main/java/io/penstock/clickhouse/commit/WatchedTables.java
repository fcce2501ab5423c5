package io.penstock.clickhouse.commit;

import static java.util.Objects.requireNonNull;

import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.evidence.Baseline;
import io.penstock.clickhouse.evidence.BaselineReader;
import io.penstock.clickhouse.evidence.InsertTarget;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Destination;
import io.penstock.clickhouse.table.Destinations;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.writer.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which tables' parts must be noted before an insert, and notes them. Safe to use from several threads. */
public final class WatchedTables {
    private final Tables tables;
    private final Routing routing;
    private final BaselineReader baselines;
    private final Map<TableId, Destinations> destinations = new ConcurrentHashMap<>();

    public WatchedTables(Server server, Tables tables, Routing routing) {
        this.tables = tables;
        this.routing = routing;
        this.baselines = new BaselineReader(server);
    }

    /** Takes a fresh description of a table, and follows its views. */
    public Destinations describe(TargetTable table) {
        Destinations found = Destinations.of(table, tables);
        destinations.put(table.id(), found);
        return found;
    }

    /** The watched tables that an insert writes. There are none where a repeat is allowed, or clears its keys first. */
    public List<Destination> of(TableId table, Terms terms, boolean clearsBeforeRepeat) {
        return targetOf(table, terms, clearsBeforeRepeat, 0)
                .map(InsertTarget::watched)
                .orElse(List.of());
    }

    private Optional<InsertTarget> targetOf(TableId table, Terms terms, boolean clearsBeforeRepeat, long rows) {
        return Optional.ofNullable(destinations.get(table))
                .or(() -> tables.describe(table).map(this::describe))
                .filter(found ->
                        TableOptions.isExactlyOnce(routing.route(terms.source()).settings()))
                .filter(found -> !clearsBeforeRepeat || found.hasViews())
                .map(found -> terms.target(found, rows))
                .filter(target -> !target.watched().isEmpty());
    }

    /** The commits of a stage, of which each that writes a watched table now has its baseline. For the checkpoint thread. */
    public List<Commit> withBaselines(List<Commit> stage) {
        Map<Integer, InsertTarget> targets = new LinkedHashMap<>();
        Map<Integer, Work> works = new HashMap<>();
        for (int index = 0; index < stage.size(); index++) {
            Work work = Work.load(stage.get(index).content());
            Optional<InsertTarget> target =
                    work.steps().size() == 1 && work.steps().get(0) instanceof Insert insert
                            ? targetOf(
                                    insert.table(),
                                    insert.terms(),
                                    insert.clearing().isPresent(),
                                    stage.get(index).rows())
                            : Optional.empty();
            if (target.isPresent()) {
                targets.put(index, target.get());
                works.put(index, work);
            }
        }
        List<Commit> begun = new ArrayList<>(stage);
        Iterator<Baseline> taken = baselines.read(List.copyOf(targets.values())).iterator();
        for (int index : targets.keySet()) {
            Commit commit = stage.get(index);
            Work work = requireNonNull(works.get(index)).withBaseline(taken.next());
            begun.set(
                    index, Commit.of(commit.table(), commit.rows(), work.save()).inStage(commit.stage()));
        }
        return begun;
    }
}
