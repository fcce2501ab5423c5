package io.penstock.clickhouse.open;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.penstock.clickhouse.commit.StageAllocator;
import io.penstock.clickhouse.commit.Token;
import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.share.SharedTables;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.WriterContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Routes changes to open tables, and opens each at its first event. For the pipeline thread alone. */
public final class OpenTables {
    /** How stale a table's metadata may be when a flush begins to fill. */
    private static final Duration METADATA_AGE = Duration.ofSeconds(1);

    /** The server keeps the time of a table's last change in whole seconds. */
    private static final int CLOCK_SLACK_SECONDS = 2;

    private final Routing routing;
    private final Tables tables;
    private final Ledger ledger;
    private final Optional<SharedTables> shared;
    private final Ownership ownership;
    private final Survey survey;
    private final Opener opener;
    private final Map<TableId, OpenTable> open = new HashMap<>();
    private final Set<OpenTable> filled = new LinkedHashSet<>();
    private long footprint;
    private long checkedAtNanos = System.nanoTime();

    public OpenTables(Routing routing, WriterServices services, WriterContext context, Compression compression) {
        this.routing = routing;
        Queries queries = services.queries();
        this.tables = services.tables();
        this.ledger = services.ledger();
        this.ownership = services.ownership();
        this.shared =
                context.sharing() == Sharing.NONE ? Optional.empty() : Optional.of(new SharedTables(queries, tables));
        this.survey = new Survey(queries, tables, ledger);
        this.opener = new Opener(services, survey, context, compression, shared);
    }

    /** The table in which a load into the given one is staged. */
    public static TableId staging(TableId table) {
        return table.sibling("penstock_load");
    }

    /** Whether other writers write the same tables. */
    public boolean isShared() {
        return shared.isPresent();
    }

    /** Any thread may ask. */
    public Set<String> grownColumns(TableId id) {
        return shared.map(each -> each.grownColumns(id)).orElse(Set.of());
    }

    /** Makes the shared tables of a source fit a version of it. */
    public void grow(SchemaChange change) {
        shared.orElseThrow().expect(change);
        for (TableId id : targetsOf(change.schema().name())) {
            close(id);
            open(change.schema(), id);
        }
    }

    public Route route(TableName source) {
        return routing.route(ledger.routedName(source));
    }

    /** The tables that a source table's barriers concern: its one target, or all that its records have picked so far. */
    public List<TableId> targetsOf(TableName source) {
        return route(source).fixedTarget().map(List::of).orElseGet(() -> ledger.targetsOf(ledger.routedName(source)));
    }

    public OpenTable open(TableSchema schema, TableId id) {
        Route route = route(schema.name());
        OpenTable table = open.computeIfAbsent(id, unused -> opener.open(schema, route, id));
        table.feeders().computeIfAbsent(schema, unused -> opener.bind(schema, route, table));
        return table;
    }

    /** Makes the table's next event read its metadata again. Its buffer must be empty, as it is at a barrier. */
    public void close(TableId id) {
        open.remove(id);
        survey.forget(id);
    }

    /** Fails if a table that the pipeline has never opened, and is about to alter, is another's. */
    public void checkOwner(TargetTable table, TableName source) {
        if (ledger.find(table.id()).isEmpty()) {
            ownership.check(table, TableRecord.claim(table.id(), table.identity(), false, source));
        }
    }

    /** Frees a name that the table of a dropped source still holds. */
    public void clearLeftover(TableId id, Settings settings) {
        opener.admission().clearLeftover(id, settings);
    }

    public void write(ChangeBatch batch) {
        closeAlteredTables();
        TableSchema schema = batch.schema();
        Route route = route(schema.name());
        Map<TableId, List<Change>> byTarget = route.fixedTarget()
                .map(id -> Map.of(id, batch.changes()))
                .orElseGet(() -> batch.changes().stream()
                        .collect(groupingBy(route::target, LinkedHashMap::new, Collectors.toList())));
        byTarget.forEach((id, changes) -> fill(
                        schema, id, table -> table.add(schema, changes, ledger.hasGaps(table.record())))
                .ifPresent(refusal -> {
                    throw refusal.reason();
                }));
    }

    /** Where each change picks its own table they go one by one, since none may pass a bad one. */
    public Optional<Refusal> offer(ChangeBatch batch) {
        closeAlteredTables();
        TableSchema schema = batch.schema();
        Route route = route(schema.name());
        int step = route.fixedTarget().isPresent() ? batch.changes().size() : 1;
        for (int first = 0; first < batch.changes().size(); first += step) {
            List<Change> changes = batch.changes().subList(first, first + step);
            TableId id;
            try {
                id = route.target(changes.get(0));
            } catch (PenstockException e) {
                return Optional.of(Refusal.of(first, e));
            }
            Optional<Refusal> refusal =
                    fill(schema, id, table -> table.offer(schema, changes, ledger.hasGaps(table.record())));
            if (refusal.isPresent()) {
                return Optional.of(
                        new Refusal(first + refusal.get().index(), refusal.get().reason()));
            }
        }
        return Optional.empty();
    }

    private Optional<Refusal> fill(TableSchema schema, TableId id, Function<OpenTable, Optional<Refusal>> filling) {
        OpenTable table = open(schema, id);
        if (isShared() && !filled.contains(table)) {
            table.countFromNow();
        }
        long before = table.footprint();
        Optional<Refusal> refusal = filling.apply(table);
        footprint += table.footprint() - before;
        filled.add(table);
        return refusal;
    }

    public Set<String> keysOf(TableSchema schema, Change change) {
        Route route = route(schema.name());
        TableId id = route.fixedTarget().orElseGet(() -> route.target(change));
        Set<String> keys = open(schema, id).keysOf(schema, change);
        return route.fixedTarget().isPresent()
                ? keys
                : keys.stream().map(key -> id.sql() + key).collect(toSet());
    }

    public Identity identityOf(TableSchema schema) {
        return route(schema.name())
                .fixedTarget()
                .map(id -> open(schema, id).identityOf(schema))
                .orElse(Identity.OTHER);
    }

    public boolean mayHold(TableSchema schema, Change change) {
        closeAlteredTables();
        return open(schema, route(schema.name()).target(change)).mayHold(schema, change);
    }

    public void repair(ChangeBatch rows, List<Row> keys) {
        TableId id = route(rows.schema().name()).fixedTarget().orElseThrow();
        close(id);
        OpenTable table = open(rows.schema(), id);
        table.repair(rows, keys);
        filled.add(table);
    }

    /** Finds or creates a table, without asking whether the schema fits its columns. */
    public TargetTable admit(TableSchema schema, TableId id) {
        close(id);
        return opener.admit(schema, route(schema.name()), id);
    }

    /** Notices what users did to the tables, with one query for all of them. */
    private void closeAlteredTables() {
        long now = System.nanoTime();
        Duration age = Duration.ofNanos(now - checkedAtNanos);
        if (filled.isEmpty() && !open.isEmpty() && age.compareTo(METADATA_AGE) >= 0) {
            tables.alteredLately(Sets.union(open.keySet(), survey.waiting()), age.toSeconds() + CLOCK_SLACK_SECONDS)
                    .forEach(this::close);
            checkedAtNanos = now;
        }
    }

    public long footprint() {
        return footprint;
    }

    /** The databases of the tables that hold changes. */
    public Set<String> filledDatabases() {
        return filled.stream().map(table -> table.table().id().database()).collect(toSet());
    }

    public List<Commit> seal(Supplier<Token> tokens, StageAllocator stages) {
        List<Commit> commits = new ArrayList<>();
        filled.forEach(table -> commits.addAll(table.seal(tokens, stages)));
        filled.clear();
        footprint = 0;
        return commits;
    }
}
