package io.penstock.clickhouse;

import com.google.common.util.concurrent.Uninterruptibles;
import io.penstock.clickhouse.commit.Applier;
import io.penstock.clickhouse.commit.Script;
import io.penstock.clickhouse.commit.Sifter;
import io.penstock.clickhouse.commit.StageAllocator;
import io.penstock.clickhouse.commit.Token;
import io.penstock.clickhouse.commit.WatchedTables;
import io.penstock.clickhouse.commit.Work;
import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.load.Loads;
import io.penstock.clickhouse.open.Ledger;
import io.penstock.clickhouse.open.OpenTables;
import io.penstock.clickhouse.open.UnrecordedTables;
import io.penstock.clickhouse.open.WriterServices;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.schema.SchemaChanges;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.SourceView;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sifted;
import io.penstock.spi.writer.UncertainOutcomeException;
import io.penstock.spi.writer.Writer;
import io.penstock.spi.writer.WriterContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Sends each kind of event to the part that handles it. */
final class ClickHouseWriter implements Writer {
    private final Server server;
    private final Routing routing;
    private final Tables tables;
    private final Ledger ledger;
    private final OpenTables open;
    private final Loads loads;
    private final SchemaChanges schemaChanges;
    private final Applier applier;
    private final Sifter sifter;
    private final Ownership ownership;
    private final UnrecordedTables unrecorded;
    private final WatchedTables watched;
    private final Script script = new Script();
    private final Optional<RateLimit> rateLimit;
    private final int parallelism;

    ClickHouseWriter(Settings settings, WriterContext context) {
        routing = new Routing(settings);
        parallelism = context.parallelism();
        ledger = new Ledger(context.savedState());
        rateLimit = settings.find(ClickHousePlugin.RATE)
                .map(rate -> new RateLimit(
                        rate, settings.find(ClickHousePlugin.BURST).orElse(rate), System.nanoTime()));
        // Every statement names its database, and this one is sure to exist.
        server = Server.connect(settings, "system", context.pipeline());
        Queries queries = new Queries(server, context);
        tables = new Tables(queries);
        ownership = new Ownership(queries, context, ledger.progress());
        unrecorded = new UnrecordedTables(queries, ledger, context);
        watched = new WatchedTables(server, tables, routing);
        open = new OpenTables(
                routing,
                new WriterServices(queries, tables, ledger, ownership, unrecorded, watched),
                context,
                settings.get(ClickHousePlugin.COMPRESSION));
        loads = new Loads(open, queries, tables, ledger);
        schemaChanges = new SchemaChanges(open, queries, tables, ledger);
        applier = new Applier(server, queries, tables, routing, open.isShared());
        sifter = new Sifter(queries, tables, watched);
        try {
            ownership.resume(ledger.claims());
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public Optional<List<Column>> targetColumns(TableName source) {
        return view(source, TargetTable::definition);
    }

    @Override
    public Optional<List<Column>> givenColumns(TableName source) {
        return view(source, table -> table.definition().without(open.grownColumns(table.id())));
    }

    private Optional<List<Column>> view(TableName source, Function<TargetTable, Definition> shown) {
        Route route = routing.route(source);
        return route.fixedTarget()
                .flatMap(tables::describe)
                .filter(table -> !unrecorded.contains(table))
                .map(table -> SourceView.of(
                        shown.apply(table), route.settings(), server.info().zone()));
    }

    @Override
    public void write(Event event) {
        if (event instanceof ChangeBatch batch) {
            pace(batch.changes().size());
            open.write(batch);
        } else if (event instanceof SnapshotBoundary boundary) {
            loads.apply(boundary, script);
            if (boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT
                    && boundary.phase() != SnapshotBoundary.Phase.FINISHED) {
                ledger.closeGaps(boundary.schema().name());
            }
        } else if (event instanceof SchemaChange change) {
            schemaChanges.apply(change, script);
        } else if (event instanceof Truncate truncate) {
            schemaChanges.truncate(truncate, script);
        }
    }

    private void pace(int changes) {
        rateLimit
                .map(limit -> limit.admit(changes, System.nanoTime()))
                .ifPresent(Uninterruptibles::sleepUninterruptibly);
    }

    @Override
    public Optional<Refusal> offer(ChangeBatch batch) {
        Optional<Refusal> refusal = open.offer(batch);
        pace(refusal.map(Refusal::index).orElse(batch.changes().size()));
        return refusal;
    }

    @Override
    public Set<String> keysOf(TableSchema schema, Change change) {
        return open.keysOf(schema, change);
    }

    @Override
    public Identity identityOf(TableSchema schema) {
        return open.identityOf(schema);
    }

    @Override
    public boolean mayHold(TableSchema schema, Change change) {
        return open.mayHold(schema, change);
    }

    @Override
    public void noteGap(TableName table) {
        ledger.noteGap(ledger.routedName(table));
    }

    @Override
    public Optional<Sifted> sift(Commit commit, boolean repeat) {
        Optional<Sifted> sifted = sifter.sift(commit, repeat);
        sifted.ifPresent(each -> each.refused().forEach(row -> ledger.noteGap(row.table())));
        return sifted;
    }

    @Override
    public void resend(SavedState content) {
        sifter.resend(content);
    }

    @Override
    public void repair(ChangeBatch rows, List<Row> keys) {
        open.repair(rows, keys);
    }

    @Override
    public boolean isSuperseded(Commit commit, Predicate<TableName> replaced) {
        return ledger.fedOnlyBy(replaced).stream().anyMatch(id -> commit.table().equals(id.toString()));
    }

    @Override
    public long bufferedBytes() {
        return open.footprint();
    }

    @Override
    public List<Commit> prepare(String checkpoint) {
        Supplier<Token> tokens = Token.series(checkpoint, parallelism);
        Set<String> databases = new HashSet<>(open.filledDatabases());
        databases.addAll(script.databases());
        databases.addAll(sifter.databases());
        StageAllocator stages = new StageAllocator();
        List<Commit> commits = new ArrayList<>(script.isEmpty() ? open.seal(tokens, stages) : script.drain(tokens));
        commits.addAll(sifter.seal(tokens, stages));
        if (!commits.isEmpty()) {
            ownership.prepare(ledger.advance(checkpoint), databases, ledger.claims());
        }
        return commits;
    }

    @Override
    public Optional<SavedState> save() {
        return Optional.of(ledger.save());
    }

    @Override
    public List<Commit> beginStage(List<Commit> stage) {
        return watched.withBaselines(stage);
    }

    @Override
    public void commit(Commit commit, boolean repeat) {
        apply(commit, repeat, Optional.empty());
    }

    @Override
    public void settle(Commit commit, UncertainOutcomeException.Decision decision) {
        apply(commit, true, Optional.of(decision));
    }

    private void apply(Commit commit, boolean repeat, Optional<UncertainOutcomeException.Decision> decision) {
        Work work = Work.load(commit.content());
        ownership.guard(work.token().checkpoint(), commit, () -> applier.apply(commit, work, repeat, decision));
    }

    @Override
    public void close() {
        server.close();
    }
}
