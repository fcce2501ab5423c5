package io.penstock.clickhouse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.penstock.clickhouse.client.ClickHouseClient;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.commit.StageAllocator;
import io.penstock.clickhouse.commit.WatchedTables;
import io.penstock.clickhouse.compare.ComparedTables;
import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRouting;
import io.penstock.clickhouse.history.HistoryBarriers;
import io.penstock.clickhouse.history.HistoryScheduler;
import io.penstock.clickhouse.load.BoundedLoads;
import io.penstock.clickhouse.load.ReloadStarter;
import io.penstock.clickhouse.open.ChangeRouter;
import io.penstock.clickhouse.open.DerivedTables;
import io.penstock.clickhouse.open.OpenTables;
import io.penstock.clickhouse.open.TableOpener;
import io.penstock.clickhouse.open.WriterServices;
import io.penstock.clickhouse.owner.OwnershipGuard;
import io.penstock.clickhouse.payload.CommitToken;
import io.penstock.clickhouse.payload.TableSteps;
import io.penstock.clickhouse.reject.RefusedRows;
import io.penstock.clickhouse.resolve.TableMetadataCache;
import io.penstock.clickhouse.resolve.TableResolver;
import io.penstock.clickhouse.resolve.UnrecordedTables;
import io.penstock.clickhouse.rollup.RollupKeeper;
import io.penstock.clickhouse.rollup.RollupScheduler;
import io.penstock.clickhouse.schema.SchemaChangeHandler;
import io.penstock.clickhouse.schema.SchemaChanges;
import io.penstock.clickhouse.schema.SharedSchemaChanges;
import io.penstock.clickhouse.send.CommitExecutor;
import io.penstock.clickhouse.send.TakeoverGuard;
import io.penstock.clickhouse.share.SharedTables;
import io.penstock.clickhouse.share.SharedWriterPolicy;
import io.penstock.clickhouse.share.SharingPolicy;
import io.penstock.clickhouse.share.SoleWriterPolicy;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ReplacedTableDesigner;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TopologyCache;
import io.penstock.clickhouse.view.CurrentViews;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.CommittingWriter;
import io.penstock.spi.writer.RepairObstacle;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.Sifted;
import io.penstock.spi.writer.StoredTable;
import io.penstock.spi.writer.UncertainOutcomeException;
import io.penstock.spi.writer.Writer;
import io.penstock.spi.writer.WriterContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Sends each kind of event to the part that handles it. */
final class ClickHouseWriter implements Writer {
    private final ClickHouseClient server;
    private final TableRouting routing;
    private final ClickHouseCatalog tables;
    private final SourceFacingLookup columns;
    private final WriterState writerState;
    private final SharingPolicy sharing;
    private final QueryRunner queries;
    private final OpenTables open;
    private final boolean alone;
    private final ChangeRouter changes;
    private final BoundedLoads loads;
    private final ReloadStarter reloads;
    private final BarrierHandler barriers;
    private final DerivedTables derived;
    private final RollupKeeper rollups;
    private final ClickHouseCommitter committer;

    /** The tables whose commits have got further aside since the last checkpoint. */
    private final Set<String> steppedAside = ConcurrentHashMap.newKeySet();

    private final RefusedRows refusedRows;
    private final OwnershipGuard ownership;
    private final UnrecordedTables unrecorded;
    private final WatchedTables watched;
    private final BarrierScript script = new BarrierScript();
    private final Optional<RateLimiter> rateLimit;
    private final WriterContext context;

    ClickHouseWriter(Settings settings, WriterContext context) {
        this.context = context;
        writerState = new WriterState(context.savedState());
        rateLimit = settings.find(ClickHousePlugin.RATE)
                .map(rate -> new RateLimiter(
                        rate, settings.find(ClickHousePlugin.BURST).orElse(rate), System.nanoTime()));
        // Every statement names its database, and this one is sure to exist.
        server = ClickHouseClient.connect(settings, "system", context.pipeline());
        queries = new QueryRunner(server, context);
        routing = new TableRouting(settings, new TopologyCache(queries)::replicatesDefinitions);
        tables = new ClickHouseCatalog(queries);
        columns = new SourceFacingLookup(routing, tables, server);
        ownership = new OwnershipGuard(queries, context, writerState.progress());
        unrecorded = new UnrecordedTables(queries, writerState, context);
        watched = new WatchedTables(server, tables, routing);
        alone = context.sharing() == Sharing.NONE;
        SharedTables shared = new SharedTables(queries, tables);
        sharing = alone
                ? new SoleWriterPolicy(tables)
                : new SharedWriterPolicy(context.sharing(), shared, queries, tables);
        TableMetadataCache metadata = new TableMetadataCache(queries, tables, writerState);
        TableResolver resolver =
                new TableResolver(queries, tables, metadata, writerState, ownership, unrecorded, sharing);
        rollups = new RollupKeeper(Rollup.allIn(settings), queries, context);
        derived = new DerivedTables(
                new RollupScheduler(writerState, routing, queries, rollups),
                new HistoryScheduler(writerState, routing, tables));
        TableOpener opener = new TableOpener(
                new WriterServices(queries, writerState, ownership, resolver, watched, sharing, derived),
                context,
                settings.get(ClickHousePlugin.COMPRESSION));
        open = new OpenTables(routing, writerState, tables, metadata, opener);
        changes = new ChangeRouter(open, writerState, sharing, derived.histories());
        reloads = new ReloadStarter(open, queries, tables, writerState);
        loads = new BoundedLoads(open, queries, tables, writerState, reloads);
        SchemaChangeHandler schemaChanges = alone
                ? new SchemaChanges(open, resolver, queries, tables, writerState)
                : new SharedSchemaChanges(open, shared, queries);
        barriers = new BarrierHandler(
                open,
                loads,
                schemaChanges,
                writerState,
                new DerivedTableBarriers(
                        open,
                        writerState,
                        derived.rollups(),
                        new HistoryBarriers(derived.histories(), writerState, tables)),
                script);
        refusedRows = new RefusedRows(queries, tables, watched);
        committer = newCommitter(false, ownership::guard, commit -> {});
        try {
            server.fence(context);
            ownership.resume(writerState.claims());
            open.createMissingViews(new CurrentViews(queries));
            derived.resume();
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private ClickHouseCommitter newCommitter(boolean aside, ClickHouseCommitter.Guard guard, Consumer<Commit> onStep) {
        CommitExecutor executor = new CommitExecutor(server, queries, tables, routing, sharing, rollups, aside);
        return new ClickHouseCommitter(executor, watched, refusedRows, writerState, rollups, guard, onStep);
    }

    @Override
    public Optional<List<Column>> targetColumns(TableName source) {
        return columns.find(source, this::binds, TargetTable::definition);
    }

    @Override
    public Optional<List<Column>> givenColumns(TableName source) {
        return columns.find(
                source, this::binds, table -> table.definition().without(sharing.inferredColumns(table.id())));
    }

    @Override
    public boolean keepsApart(TableName one, TableName other) {
        return routing.keepsApart(one, other);
    }

    @Override
    public boolean isAskedToAppend(TableName source) {
        return routing.isAskedToAppend(source);
    }

    @Override
    public Optional<List<Column>> replacedColumns(TableName source) {
        return columns.find(source, ReplacedTableDesigner::applies, TargetTable::definition);
    }

    private boolean binds(TargetTable table, Settings settings) {
        return !unrecorded.contains(table) && !ReplacedTableDesigner.applies(table, settings);
    }

    @Override
    public void write(Event event) {
        if (event instanceof ChangeBatch batch) {
            pace(batch.changes().size());
            changes.write(batch);
        } else {
            barriers.handle(event);
        }
    }

    @Override
    public boolean sharesCheckpoint(Event barrier) {
        return alone && barrier instanceof SnapshotBoundary boundary && loads.needsNoCommit(boundary);
    }

    @Override
    public Optional<RepairObstacle> obstacleToRepair(TableName table) {
        return alone
                ? reloads.obstacleToRepair(table)
                : Optional.of(new RepairObstacle("other tasks write its table too", true));
    }

    @Override
    public boolean needsEveryChange(TableName table) {
        return TableOptions.keepsEarlierRows(open.route(table).settings());
    }

    @Override
    public StoredTable storedTable(TableSchema schema) {
        return ComparedTables.ofWriter(schema, queries, routing, writerState);
    }

    @Override
    public String mappingOf(TableName table) {
        return routing.route(writerState.routedName(table))
                .settings()
                .canonicalText(
                        List.of(TableOptions.COLUMN_MAP, TableOptions.EXCLUDE_COLUMNS, TableOptions.MATCH_COLUMNS));
    }

    @Override
    public void expectRepair(TableName table) {
        reloads.expectRepair(table);
    }

    private void pace(int count) {
        rateLimit.map(limit -> limit.admit(count, System.nanoTime())).ifPresent(context::pause);
    }

    @Override
    public Optional<Refusal> offer(ChangeBatch batch) {
        Optional<Refusal> refusal = changes.offer(batch);
        pace(refusal.map(Refusal::index).orElse(batch.changes().size()));
        return refusal;
    }

    @Override
    public Set<String> keysOf(TableSchema schema, Change change) {
        return changes.keysOf(schema, change);
    }

    @Override
    public Identity identityOf(TableSchema schema) {
        return changes.identityOf(schema);
    }

    @Override
    public boolean mayHold(TableSchema schema, Change change) {
        return changes.mayHold(schema, change);
    }

    @Override
    public void expectReplay() {
        changes.closeAlteredTables();
    }

    @Override
    public void noteGap(TableName table) {
        writerState.noteGap(writerState.routedName(table));
    }

    @Override
    public Optional<Sifted> sift(Commit commit, boolean repeat) {
        return committer.sift(commit, repeat);
    }

    @Override
    public void resend(SavedState content) {
        writerState.noteUnseenChange(refusedRows.resend(content));
    }

    @Override
    public void repair(ChangeBatch rows, List<Row> keys) {
        changes.repair(rows, keys);
    }

    @Override
    public boolean isSuperseded(Commit commit, Predicate<TableName> replaced) {
        return writerState.fedOnlyBy(replaced).stream()
                .anyMatch(id -> commit.table().equals(id.toString()));
    }

    @Override
    public Set<TableName> tablesOf(Commit commit) {
        return writerState.sourcesOf(commit.table());
    }

    @Override
    public boolean hasUpkeep() {
        return derived.hasUpkeep();
    }

    @Override
    public long bufferedBytes() {
        return changes.bufferedBytes();
    }

    @Override
    public List<Commit> prepare(String name) {
        String checkpoint = TakeoverGuard.checkpointName(context, name);
        Supplier<CommitToken> tokens = CommitToken.series(checkpoint, context.parallelism());
        List<TableId> movedOn = takeSteppedAside();
        movedOn.forEach(derived.rollups()::steppedAside);
        StageAllocator stages = new StageAllocator();
        CheckpointCommits all = new CheckpointCommits();
        all.addStage(derived.histories().buildEarlyCommits(tokens));
        all.addGroup(script.databases(), () -> script.drain(tokens));
        all.addGroup(
                Sets.union(changes.filledDatabases(), refusedRows.databases()),
                () -> Iterables.concat(changes.buildCommits(tokens, stages), refusedRows.buildCommits(tokens, stages)));
        all.addStage(derived.buildCommits(tokens));
        for (TableId table : movedOn) {
            open.close(table);
            all.touch(table.database());
            if (all.commits().isEmpty()) {
                // It writes nothing, but has the target record that the state has moved on.
                all.addStage(List.of(new TableSteps(table, tokens.get(), List.of())));
            }
        }
        if (!all.commits().isEmpty()) {
            ownership.prepare(writerState.advance(checkpoint), all.databases(), writerState.claims());
        }
        return all.commits();
    }

    private List<TableId> takeSteppedAside() {
        return steppedAside.isEmpty()
                ? List.of()
                : writerState.tables().stream()
                        .filter(table -> steppedAside.remove(table.toString()))
                        .toList();
    }

    @Override
    public Optional<SavedState> save() {
        return Optional.of(writerState.save());
    }

    @Override
    public List<Commit> beginStage(List<Commit> stage) {
        return committer.beginStage(stage);
    }

    @Override
    public void commit(Commit commit, boolean repeat) {
        committer.commit(commit, repeat);
    }

    @Override
    public void settle(Commit commit, UncertainOutcomeException.Decision decision) {
        committer.settle(commit, decision);
    }

    @Override
    public boolean hasSideEffects(Commit commit) {
        return committer.hasSideEffects(commit);
    }

    @Override
    public Optional<CommittingWriter> aside() {
        return alone
                ? Optional.of(newCommitter(
                        true,
                        (checkpoint, commit, work) -> ownership.guardAside(commit, work),
                        commit -> steppedAside.add(commit.table())))
                : Optional.empty();
    }

    @Override
    public void close() {
        server.close();
    }
}
