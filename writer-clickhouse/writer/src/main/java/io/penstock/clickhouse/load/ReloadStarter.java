package io.penstock.clickhouse.load;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.config.LoadStrategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRoute;
import io.penstock.clickhouse.open.OpenTables;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.schema.HistoryColumns;
import io.penstock.clickhouse.schema.StagingTable;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.TargetTableState.Load;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.RepairObstacle;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the new copies of tables that were loaded before. For the pipeline thread alone. */
public final class ReloadStarter {
    private static final Logger LOG = LoggerFactory.getLogger(ReloadStarter.class);

    private final OpenTables open;
    private final QueryRunner queries;
    private final ClickHouseCatalog tables;
    private final WriterState writerState;

    /** The sources whose next copy no person has asked for. */
    private final Set<TableName> repairs = new HashSet<>();

    public ReloadStarter(OpenTables open, QueryRunner queries, ClickHouseCatalog tables, WriterState writerState) {
        this.open = open;
        this.queries = queries;
        this.tables = tables;
        this.writerState = writerState;
    }

    public void expectRepair(TableName source) {
        repairs.add(source);
    }

    /** Why a source's table is no mirror, as the server has it now. */
    public Optional<RepairObstacle> obstacleToRepair(TableName source) {
        try {
            return obstacleToRepair(source, open.route(source).fixedTarget().flatMap(tables::describe));
        } catch (PenstockException e) {
            if (e.kind() == PenstockException.Kind.TRANSIENT) {
                throw e;
            }
            return Optional.of(new RepairObstacle("its target cannot be read (" + e.getMessage() + ")", true));
        }
    }

    private Optional<RepairObstacle> obstacleToRepair(TableName source, Optional<TargetTable> table) {
        return new MirrorRules(
                        source, open.route(source), table, writerState, () -> tables.hasRows(table.orElseThrow()))
                .obstacle();
    }

    void start(SnapshotBoundary boundary, BarrierScript script) {
        TableSchema schema = boundary.schema();
        TableRoute route = open.route(schema.name());
        Optional<TargetTable> existing = route.fixedTarget().flatMap(tables::describe);
        ReloadStrategy reload = new ReloadStrategy(schema.name(), route, existing, writerState);
        Load.Purpose purpose = purposeOf(reload);
        LoadStrategy strategy = reload.choose(schema.isChanging());
        TableId id = route.fixedTarget().orElseThrow();
        if (existing.isEmpty()) {
            writerState.forget(id);
        }
        // Whatever table stands there now, it is the one to be loaded.
        reload.state().ifPresent(TargetTableState::expectReplacement);
        TargetTable table = open.findOrCreate(schema, id);
        TargetTableState state = writerState.find(id).orElseThrow();
        LoadPlanner planner = new LoadPlanner(table, state, route.settings(), script);
        if (strategy == LoadStrategy.APPEND) {
            new HistoryColumns(writerState, queries.info().codecs(), tables)
                    .follow(boundary, table, !tables.hasRows(id), route.settings(), script);
            planner.addToHistory(schema.name());
        } else if (strategy == LoadStrategy.TRUNCATE_INSERT
                && !needsOldRows(table, state, purpose)
                && (!table.canBeRedesigned() || reshaping(boundary, planner).isEmpty())) {
            warnOfTruncate(table, purpose);
            planner.truncateForReload(schema.name());
        } else if (strategy == LoadStrategy.REPLACE || strategy == LoadStrategy.TRUNCATE_INSERT) {
            planner.stageReplacement(schema.name(), reshaping(boundary, planner), purpose);
        } else {
            planner.stage(schema.name(), strategy, Load.Purpose.RELOAD);
        }
        open.close(id);
    }

    /** A copy that starts again is as cautious as it was, though its table has counted as a mirror since. */
    private Load.Purpose purposeOf(ReloadStrategy reload) {
        boolean isRepair = repairs.remove(reload.source());
        boolean cautious = isRepair
                || reload.state()
                        .flatMap(TargetTableState::load)
                        .map(running -> running.purpose() == Load.Purpose.CAUTIOUS_RELOAD)
                        .orElseGet(() -> obstacleToRepair(reload.source(), reload.table())
                                .isPresent());
        return cautious
                        && reload.table().isPresent()
                        && !reload.route().settings().get(TableOptions.DROP_TABLES)
                ? Load.Purpose.CAUTIOUS_RELOAD
                : Load.Purpose.RELOAD;
    }

    /** Whether the old rows must still be there when the copy ends, to be compared with it, and can be. */
    private static boolean needsOldRows(TargetTable table, TargetTableState state, Load.Purpose purpose) {
        return table.obstacleToCopy().isEmpty()
                && (purpose == Load.Purpose.CAUTIOUS_RELOAD
                        || (state.isKeptByKey() && !table.views().isEmpty()));
    }

    private static void warnOfTruncate(TargetTable table, Load.Purpose purpose) {
        if (purpose == Load.Purpose.CAUTIOUS_RELOAD) {
            LOG.warn(
                    "{} is emptied and loaded in place, so the rows that its source lacks are not kept aside",
                    table.id());
        }
        if (!table.views().isEmpty()) {
            LOG.warn(
                    "{} is emptied and loaded in place, so the materialized views {} get its rows a second time",
                    table.id(),
                    table.views());
        }
    }

    private Optional<List<StatementStep>> reshaping(SnapshotBoundary boundary, LoadPlanner planner) {
        TableId staging = Load.stagingTable(planner.table().id());
        TargetTable model = planner.state()
                .load()
                .filter(Load::reshaped)
                .flatMap(load -> tables.describe(staging))
                .orElse(planner.table());
        return new StagingTable(queries.info().codecs(), tables)
                .reshape(
                        model,
                        staging,
                        boundary,
                        planner.settings(),
                        planner.state().narrowKeys());
    }
}
