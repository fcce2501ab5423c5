package io.penstock.clickhouse.load;

import io.penstock.clickhouse.commit.Script;
import io.penstock.clickhouse.commit.Site;
import io.penstock.clickhouse.commit.Statement;
import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.Strategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.open.Ledger;
import io.penstock.clickhouse.open.OpenTable;
import io.penstock.clickhouse.open.OpenTables;
import io.penstock.clickhouse.open.TableRecord;
import io.penstock.clickhouse.open.TableRecord.Load;
import io.penstock.clickhouse.schema.Shadow;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Optional;

/**
 * Starts, restarts and finishes bounded loads. A load goes straight into its table where that can be undone by a
 * truncate, or never has to be. Any other is staged beside the table, which does not change until the load is whole.
 */
public final class Loads {
    private final OpenTables open;
    private final Queries queries;
    private final Tables tables;
    private final Ledger ledger;

    public Loads(OpenTables open, Queries queries, Tables tables, Ledger ledger) {
        this.tables = tables;
        this.ledger = ledger;
        this.open = open;
        this.queries = queries;
    }

    public void apply(SnapshotBoundary boundary, Script script) {
        TableSchema schema = boundary.schema();
        Route route = open.route(schema.name());
        if (boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT
                && boundary.phase() != SnapshotBoundary.Phase.FINISHED
                && !keepsOtherRows(route, schema.name())) {
            replace(boundary, route, script);
            return;
        }
        for (TableId id : open.targetsOf(schema.name())) {
            OpenTable table = open.open(schema, id);
            Optional<Load> running =
                    table.record().load().filter(load -> load.source().equals(schema.name()));
            if (boundary.phase() == SnapshotBoundary.Phase.FINISHED) {
                running.ifPresent(load -> finish(boundary, load, table, route.settings(), script));
            } else if (boundary.scope() == SnapshotBoundary.Scope.OVERLAY
                    && running.filter(Load::staged).isEmpty()) {
                stage(schema, table, Strategy.MERGE, route.settings(), script);
            } else if (boundary.phase() == SnapshotBoundary.Phase.RESTARTED
                    && (running.isPresent() || route.fixedTarget().isEmpty())) {
                restart(running, table, route.settings(), script);
            } else if (route.fixedTarget().isPresent()) {
                start(boundary, table, route.settings(), script);
            }
            if (table.record().load().or(() -> running).filter(Load::staged).isPresent()) {
                open.close(id);
            }
        }
    }

    /** Whether a source's first load is under way, and is meant to leave the rows that it found. */
    private boolean keepsOtherRows(Route route, TableName source) {
        return route.fixedTarget()
                .flatMap(ledger::find)
                .flatMap(TableRecord::load)
                .filter(load -> load.source().equals(source)
                        && load.strategy() != Strategy.REPLACE
                        && (load.staged() || !load.alone()))
                .isPresent();
    }

    private void replace(SnapshotBoundary boundary, Route route, Script script) {
        TableSchema schema = boundary.schema();
        Settings settings = route.settings();
        Optional<TargetTable> existing = route.fixedTarget().flatMap(tables::describe);
        Strategy strategy = Reload.choose(schema.name(), route, existing, ledger);
        TableId id = route.fixedTarget().orElseThrow();
        if (existing.isEmpty()) {
            ledger.forget(id);
        }
        // Whatever table stands there now, its rows are about to go.
        ledger.find(id).filter(record -> !record.isLeftover()).ifPresent(TableRecord::expectReplacement);
        TargetTable table = open.admit(schema, id);
        TableRecord record = ledger.find(id).orElseThrow();
        TableId staging = OpenTables.staging(id);
        TargetTable model = record.load()
                .filter(Load::reshaped)
                .flatMap(load -> tables.describe(staging))
                .orElse(table);
        Optional<List<Statement>> reshaping = strategy == Strategy.REPLACE
                ? new Shadow(queries, tables).reshape(model, staging, boundary, settings)
                : Optional.empty();
        record.finishLoad();
        if (reshaping.isPresent()) {
            script.add(id, reshaping.get());
            record.ignoredChanges().clear();
            record.begin(new Load(schema.name(), strategy, true, true, true));
        } else if (strategy == Strategy.TRUNCATE_INSERT) {
            script.add(id, Site.of(table, settings).truncate());
            record.begin(new Load(schema.name(), strategy, false, true, false));
        } else {
            stage(schema, open.open(schema, id), strategy, settings, script);
        }
        open.close(id);
    }

    private static void stage(TableSchema schema, OpenTable open, Strategy strategy, Settings settings, Script script) {
        TargetTable table = open.table();
        checkStaging(table, strategy, settings);
        script.add(
                table.id(), Script.emptyCopy(table, OpenTables.staging(table.id()), TableOptions.onCluster(settings)));
        open.record().begin(new Load(schema.name(), strategy, true, true, false));
    }

    private void start(SnapshotBoundary boundary, OpenTable open, Settings settings, Script script) {
        TargetTable table = open.table();
        boolean empty = !queries.hasRows(table.id().sql());
        Strategy strategy = settings.find(TableOptions.STRATEGY).orElse(Strategy.APPEND);
        checkStart(boundary, table, open.record(), settings, empty);
        if (isStaged(boundary, table, settings, empty)) {
            stage(boundary.schema(), open, strategy, settings, script);
            return;
        }
        if (strategy == Strategy.TRUNCATE_INSERT) {
            script.add(table.id(), Site.of(table, settings).truncate());
        }
        open.record()
                .begin(new Load(
                        boundary.schema().name(),
                        strategy,
                        false,
                        empty || strategy == Strategy.TRUNCATE_INSERT,
                        false));
    }

    /** Rows that are added go straight to a table that has views, which would miss staged ones, unless their keys must first be checked. */
    private static boolean isStaged(SnapshotBoundary boundary, TargetTable table, Settings settings, boolean empty) {
        Strategy strategy = settings.find(TableOptions.STRATEGY).orElse(Strategy.APPEND);
        boolean checksKeys = !settings.isSet(TableOptions.STRATEGY)
                && boundary.schema().isChanging()
                && !TableOptions.hasMode(settings, TableOptions.Mode.APPEND);
        return strategy.onlyAdds()
                ? boundary.scope() == SnapshotBoundary.Scope.WHOLE_TABLE
                        && !empty
                        && (table.views().isEmpty() || checksKeys)
                        && obstacleToStaging(table, strategy).isEmpty()
                : strategy != Strategy.TRUNCATE_INSERT;
    }

    /** Refuses a load that would remove, or hide among its own, rows that it does not stand for. */
    public static void checkStart(
            SnapshotBoundary boundary, TargetTable table, TableRecord record, Settings settings, boolean empty) {
        TableId id = table.id();
        TableName source = boundary.schema().name();
        boolean whole = boundary.scope() == SnapshotBoundary.Scope.WHOLE_TABLE;
        boolean shared = record.sources().size() > 1;
        Strategy strategy = settings.find(TableOptions.STRATEGY).orElse(Strategy.APPEND);
        if (whole && !empty && !shared && !settings.isSet(TableOptions.STRATEGY)) {
            throw PenstockException.external(
                            id + " already holds rows, and a snapshot of " + source + " is about to begin")
                    .remedy("Empty the table, or set strategy to replace, truncate+insert, merge or append.");
        }
        if (shared && !strategy.onlyAdds()) {
            throw settings.invalid(
                    TableOptions.STRATEGY, strategy + " would remove rows that other sources wrote to " + id);
        }
        boolean takesLoadAsAll = strategy == Strategy.REPLACE
                || strategy == Strategy.TRUNCATE_INSERT
                || (strategy == Strategy.SCD2 && !settings.isSet(TableOptions.INCREMENTAL_KEY));
        if (takesLoadAsAll && !whole && record.wasLoadedBefore()) {
            throw PenstockException.external("This run has only the new records of " + source + ", and " + strategy
                            + " would remove the earlier ones from " + id)
                    .remedy(
                            "To load all of them again, run 'penstock reset' first. To add only the new ones, set strategy to append or merge.");
        }
        if (record.load()
                .filter(load -> load.staged() && !load.source().equals(source))
                .isPresent()) {
            throw PenstockException.config("Two sources are loading " + id + " at once")
                    .remedy("Give each a table of its own.");
        }
        if (isStaged(boundary, table, settings, empty)) {
            checkStaging(table, strategy, settings);
        }
    }

    private static void checkStaging(TargetTable table, Strategy strategy, Settings settings) {
        obstacleToStaging(table, strategy).ifPresent(reason -> {
            throw settings.invalid(TableOptions.STRATEGY, strategy + " cannot be used on " + table.id() + ": " + reason)
                    .remedy("Use truncate+insert, merge or append.");
        });
        Handover.checkIncrementalKey(table, settings);
    }

    private static Optional<String> obstacleToStaging(TargetTable table, Strategy strategy) {
        return table.obstacleToCopy()
                .or(() -> Optional.of("its engine cannot delete rows or move partitions")
                        .filter(unused -> strategy != Strategy.REPLACE
                                && !table.definition().family().isMergeTree()));
    }

    /** Where each record picks its table there is no record of the load, and only a table of the writer's own is safe to empty. */
    private void restart(Optional<Load> running, OpenTable open, Settings settings, Script script) {
        TableRecord record = open.record();
        boolean staged = running.filter(Load::staged).isPresent();
        boolean alone = running.map(Load::alone).orElse(record.rows() != TableRecord.Rows.UNKNOWN);
        if (!staged && (!alone || record.sources().size() > 1)) {
            throw PenstockException.external(
                            "The interrupted copy into " + open.table().id()
                                    + " must begin again, and its rows cannot be told from the table's others")
                    .remedy("Remove them, then start over with 'penstock reset'.");
        }
        TargetTable table = open.table();
        if (!staged
                && !table.views().isEmpty()
                && TableOptions.isExactlyOnce(settings)
                && queries.hasRows(table.id().sql())) {
            throw PenstockException.external(
                            "The interrupted copy into " + table.id() + " must begin again, and the materialized views "
                                    + table.views() + " would then get its rows twice")
                    .remedy("Truncate the table and those that its views feed, and run again.");
        }
        script.add(
                table.id(),
                staged
                        ? Script.emptyCopy(table, OpenTables.staging(table.id()), TableOptions.onCluster(settings))
                        : List.of(Site.of(table, settings).truncate()));
    }

    private void finish(SnapshotBoundary boundary, Load load, OpenTable open, Settings settings, Script script) {
        if (load.staged()) {
            new Handover(queries, open, boundary.schema(), settings, script).run(load.strategy());
        }
        boolean onlyThisLoad = load.staged() ? load.strategy() == Strategy.REPLACE : load.alone();
        boolean whole = boundary.scope() != SnapshotBoundary.Scope.ADDITION
                && open.record().sources().size() == 1;
        open.record().rows(onlyThisLoad && whole ? TableRecord.Rows.MIRRORED : TableRecord.Rows.UNKNOWN);
        open.record().finishLoad();
    }
}
