package io.penstock.clickhouse.load;

import com.google.common.base.Suppliers;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.config.LoadStrategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRoute;
import io.penstock.clickhouse.open.OpenTable;
import io.penstock.clickhouse.open.OpenTables;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.TargetTableState.Load;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.KeptDeletes;
import io.penstock.clickhouse.table.ReplacedTableDesigner;
import io.penstock.clickhouse.table.SyncedReader;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Starts, restarts and finishes bounded loads. A load goes straight into its table where that can be undone by a
 * truncate, or never has to be. Any other is staged beside the table, which does not change until the load is whole.
 */
public record BoundedLoads(
        OpenTables open,
        QueryRunner queries,
        ClickHouseCatalog tables,
        WriterState writerState,
        ReloadStarter reloads) {
    public void apply(SnapshotBoundary boundary, BarrierScript script) {
        TableSchema schema = boundary.schema();
        TableRoute route = open.route(schema.name());
        if (boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT
                && boundary.phase() != SnapshotBoundary.Phase.FINISHED
                && !keepsOtherRows(route, schema.name())) {
            reloads.start(boundary, script);
            return;
        }
        if (boundary.phase() == SnapshotBoundary.Phase.STARTED && startsRetyped(boundary, route, script)) {
            return;
        }
        for (TableId id : open.targetsOf(schema.name())) {
            if (boundary.phase() == SnapshotBoundary.Phase.FINISHED
                    && writerState
                            .find(id)
                            .flatMap(TargetTableState::load)
                            .filter(Load::staged)
                            .isPresent()) {
                // A view may have been added while the load was staged.
                open.close(id);
            }
            OpenTable table = boundary.phase() == SnapshotBoundary.Phase.FINISHED
                    ? open.open(schema, id)
                    : open.openUnstaged(schema, id);
            Optional<Load> running =
                    table.state().load().filter(load -> load.source().equals(schema.name()));
            LoadPlanner planner = new LoadPlanner(table.table(), table.state(), route.settings(), script);
            if (boundary.phase() == SnapshotBoundary.Phase.FINISHED) {
                running.filter(Load::staged).ifPresent(load -> publish(load, table, schema, route.settings(), script));
                running.ifPresent(load -> planner.finish(boundary, load));
            } else if (boundary.scope() == SnapshotBoundary.Scope.OVERLAY
                    && running.filter(Load::staged).isEmpty()) {
                planner.stage(schema.name(), LoadStrategy.MERGE, Load.Purpose.FIRST);
            } else if (isRestart(boundary)
                    && (running.isPresent() || route.fixedTarget().isEmpty())) {
                planner.restart(running, () -> tables.hasRows(table.table()));
            } else if (route.fixedTarget().isPresent()) {
                planner.start(boundary, !tables.hasRows(table.table()));
            }
            if (table.state().load().or(() -> running).filter(Load::staged).isPresent()) {
                open.close(id);
            }
        }
    }

    /** Starts a load that gives its table other columns, and says whether this is one. */
    private boolean startsRetyped(SnapshotBoundary boundary, TableRoute route, BarrierScript script) {
        Settings settings = route.settings();
        Optional<TableDefinition> redesigned = route.fixedTarget()
                .filter(unused -> TableOptions.hasStrategy(settings, LoadStrategy.REPLACE))
                .flatMap(tables::describe)
                .flatMap(table ->
                        ReplacedTableDesigner.redesign(table, boundary.schema(), boundary.scope(), settings, tables));
        redesigned.ifPresent(definition -> {
            TableId id = route.fixedTarget().orElseThrow();
            TargetTable table = open.findOrCreate(boundary.schema(), id);
            new LoadPlanner(table, writerState.find(id).orElseThrow(), settings, script)
                    .startRetyped(boundary, definition, !tables.hasRows(table));
        });
        return redesigned.isPresent();
    }

    /** A replacement that gets here takes the place of a first load that is under way. */
    private static boolean isRestart(SnapshotBoundary boundary) {
        return boundary.phase() == SnapshotBoundary.Phase.RESTARTED
                || boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT;
    }

    /** Whether a boundary is sure to take no statement: the start of a first copy into a new table, or the end of a load that is not staged. */
    public boolean needsNoCommit(SnapshotBoundary boundary) {
        TableRoute route = open.route(boundary.schema().name());
        TableId id = route.fixedTarget().orElse(null);
        if (id == null) {
            return false;
        }
        Optional<TargetTableState> state = writerState.find(id);
        if (boundary.phase() == SnapshotBoundary.Phase.FINISHED) {
            return state.filter(known -> known.sources().size() == 1)
                    .flatMap(TargetTableState::load)
                    .filter(load -> !load.staged())
                    .isPresent();
        }
        return boundary.phase() == SnapshotBoundary.Phase.STARTED
                && boundary.scope() == SnapshotBoundary.Scope.WHOLE_TABLE
                && route.settings().find(TableOptions.STRATEGY).orElse(LoadStrategy.APPEND) == LoadStrategy.APPEND
                && state.isEmpty()
                && !tables.exists(id);
    }

    private void publish(Load load, OpenTable table, TableSchema schema, Settings settings, BarrierScript script) {
        TargetTable staged = table.layout().table();
        if (staged.definition().engineName().isReplicated()) {
            // A mutation waits for each replica to have all the parts. Each may then read them for a later one's
            // condition.
            script.add(
                    table.table().id(),
                    StatementStep.of("ALTER TABLE " + staged.id().sql() + " DELETE WHERE 0")
                            .ofKind(StatementStep.Kind.LONG));
        }
        Supplier<StagedCopy> copy = Suppliers.memoize(() -> new StagedCopy(
                staged,
                table.plan().key(),
                table.comparedColumns(schema),
                count(table, "SELECT count() FROM " + staged.id().sql())));
        Optional<KeptRows> kept = table.plan()
                .deletedAt()
                .filter(unused -> load.replacesAll())
                .map(column -> new KeptRows(table.table(), copy.get(), column));
        if (kept.map(rows -> !rows.areExact()).orElse(load.purpose() == Load.Purpose.CAUTIOUS_RELOAD)) {
            new RemovedRows(
                            table.table(),
                            copy.get(),
                            tables.describe(RemovedRows.tableFor(table.table().id())),
                            KeptDeletes.isLive(table.table().definition(), kept.isPresent()),
                            settings,
                            sql -> count(table, sql))
                    .addTo(script, Instant.now());
        }
        kept.ifPresent(rows -> rows.addTo(script, Instant.now()));
        new StagedLoadPublisher(
                        table.table(),
                        table.layout(),
                        table.plan(),
                        table.fedColumns(schema),
                        settings,
                        script,
                        queries.info().codecs(),
                        sql -> ask(table, sql))
                .run(load, schema, () -> {
                    raiseVersions(table);
                    return new DifferencePublisher(
                            table.table(),
                            copy.get(),
                            table.layout(),
                            table.plan(),
                            settings,
                            script,
                            table.state()::takeNextVersion);
                });
    }

    /** Whatever made the table wrong may have left versions that the counter has not reached. */
    private void raiseVersions(OpenTable table) {
        table.table()
                .definition()
                .versionColumn()
                .filter(unused -> table.plan().countsVersions())
                .map(column -> count(
                        table,
                        "SELECT toUInt64(greatest(max(" + SqlText.identifier(column.name()) + "), 0)) FROM "
                                + table.table().id().sql()))
                .ifPresent(table.state()::raiseVersionAbove);
    }

    /** A query may read the whole table and its staged load, so it has no time limit. */
    private byte[] ask(OpenTable table, String sql) {
        return queries.call(node -> new SyncedReader(node, table.layout().table(), table.table()).query(sql, true));
    }

    private long count(OpenTable table, String sql) {
        return ByteBuffer.wrap(ask(table, sql)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    /** Whether a source's first load is under way, and is meant to leave the rows that it found. */
    private boolean keepsOtherRows(TableRoute route, TableName source) {
        return route.fixedTarget()
                .flatMap(writerState::find)
                .filter(state -> state.lineage() != TargetTableState.Lineage.COPIED
                        || state.sources().size() > 1)
                .flatMap(TargetTableState::load)
                .filter(load -> load.source().equals(source)
                        && load.purpose() == Load.Purpose.FIRST
                        && load.strategy() != LoadStrategy.REPLACE
                        && (load.staged() || !load.alone()))
                .isPresent();
    }
}
