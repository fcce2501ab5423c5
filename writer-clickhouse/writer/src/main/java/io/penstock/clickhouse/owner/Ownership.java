package io.penstock.clickhouse.owner;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.PluginContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the target's record of this pipeline in step with its state. A checkpoint's claims and progress are recorded after it is saved
 * and before it is applied. So the target is never ahead of the newest state, and always ahead of any older one.
 */
public final class Ownership {
    /** A thousand tables may be opened at once, and a claim is checked again when it is recorded. */
    private static final Duration RECORDS_AGE = Duration.ofSeconds(1);

    private final Queries queries;
    private final PipelineIdentity identity;
    private final OwnerRecord self;
    private final Progress atStart;

    private final Map<String, DatabaseOwners> lately = new HashMap<>();
    private long readAtNanos = System.nanoTime();
    private final Set<String> checkedDatabases = new HashSet<>();

    /** What has been recorded, or handed to a checkpoint to be. */
    private Map<TableId, TableClaim> claimed = new HashMap<>();

    /** The tables that were another pipeline's when the run began, by their names in commits. */
    private final Map<String, PenstockException> contested = new ConcurrentHashMap<>();

    /** By checkpoint. */
    private final Map<String, Update> unrecorded = new HashMap<>();

    /** The claims are those that have changed, and the added ones those that are new or stronger. */
    private record Update(
            Progress progress, Set<String> databases, Map<TableId, TableClaim> claims, Set<TableId> added) {}

    public Ownership(Queries queries, PluginContext context, Progress atStart) {
        this.queries = queries;
        this.atStart = atStart;
        identity = identityOf(context);
        self = OwnerRecord.of(identity, context.pipeline());
    }

    /** A pipeline with no identity is taken for a load that keeps no state. */
    static PipelineIdentity identityOf(PluginContext context) {
        return context.identity()
                .orElseGet(() -> new PipelineIdentity(
                        "", "", PipelineIdentity.Kind.ONE_OFF, context.pipeline(), location -> false));
    }

    private boolean claimsTables() {
        return identity.kind() != PipelineIdentity.Kind.ONE_OFF;
    }

    private boolean recordsProgress() {
        return identity.kind() == PipelineIdentity.Kind.SINGLE;
    }

    private DatabaseOwners read(String database) {
        OwnerTable table = new OwnerTable(queries, database);
        return new DatabaseOwners(self, identity, table.id(), table.readAll());
    }

    private DatabaseOwners readLately(String database) {
        if (System.nanoTime() - readAtNanos > RECORDS_AGE.toNanos()) {
            lately.clear();
            readAtNanos = System.nanoTime();
        }
        return lately.computeIfAbsent(database, this::read);
    }

    /** The first look at a database is also a check that the state is not older than what it holds. */
    private DatabaseOwners ownersOf(String database) {
        DatabaseOwners owners = readLately(database);
        if (recordsProgress() && !checkedDatabases.contains(database)) {
            owners.checkProgress(atStart);
            checkedDatabases.add(database);
        }
        return owners;
    }

    /** Refuses a state that is not the newest, and records what the last run saved and may not have recorded. */
    public void resume(Map<TableId, TableClaim> saved) {
        Map<String, List<TableId>> byDatabase = saved.keySet().stream().collect(groupingBy(TableId::database));
        Map<String, DatabaseOwners> owners =
                claimsTables() ? Maps.toMap(byDatabase.keySet(), this::ownersOf) : Map.of();
        owners.forEach((database, recorded) -> {
            Map<TableId, TableClaim> own = recorded.claims()
                    .filter(self::hasOwnerOf)
                    .map(record -> record.claim().orElseThrow())
                    .collect(toMap(claim -> new TableId(database, claim.table()), claim -> claim));
            Map<TableId, TableClaim> wanted = new HashMap<>(
                    Maps.filterKeys(saved, table -> table.database().equals(database)));
            for (TableId table : Set.copyOf(Sets.difference(wanted.keySet(), own.keySet()))) {
                recorded.refusalOf(requireNonNull(wanted.get(table))).ifPresent(refusal -> {
                    contested.put(table.toString(), refusal);
                    wanted.remove(table);
                });
            }
            boolean isBehind = recorded.ownProgress()
                    .filter(record -> record.progress().equals(atStart))
                    .isEmpty();
            record(update(atStart, isBehind ? Set.of(database) : Set.of(), own, wanted));
            claimed.putAll(wanted);
        });
    }

    /** Fails if the table is another pipeline's, or this one's under another state. For the pipeline thread. */
    public void check(TableId table, TableClaim claim) {
        ownersOf(table.database());
        checkClaim(table, claim);
        contested.remove(table.toString());
    }

    /** As {@link #check}, but with no look at how far the pipeline has got. */
    public void checkClaim(TableId table, TableClaim claim) {
        readLately(table.database()).refusalOf(claim).ifPresent(refusal -> {
            throw refusal;
        });
    }

    /** Ends the claims on an earlier table of the same name as one that was just created. For the pipeline thread. */
    public void forgetFormer(TableId table) {
        List<OwnerRecord> stale = ownersOf(table.database())
                .claims()
                .filter(record -> !record.hasOwnerOf(self))
                .filter(record -> record.claim()
                        .filter(claim -> claim.table().equals(table.name())
                                && claim.identity().isEmpty())
                        .isPresent())
                .map(OwnerRecord::released)
                .toList();
        if (!stale.isEmpty()) {
            new OwnerTable(queries, table.database()).write(stale);
            lately.remove(table.database());
        }
    }

    /** Notes what is to be recorded before a checkpoint's commits, which write to the given databases. For the pipeline thread. */
    public void prepare(Progress progress, Set<String> databases, Map<TableId, TableClaim> claims) {
        if (claimsTables()) {
            Map<TableId, TableClaim> wanted = new HashMap<>(claims);
            wanted.keySet().removeIf(table -> !contested.isEmpty() && contested.containsKey(table.toString()));
            Update update = update(progress, databases, claimed, wanted);
            claimed = wanted;
            synchronized (unrecorded) {
                unrecorded.put(progress.checkpoint(), update);
            }
        }
    }

    private Update update(
            Progress progress, Set<String> databases, Map<TableId, TableClaim> old, Map<TableId, TableClaim> wanted) {
        Map<TableId, TableClaim> changed = new HashMap<>();
        Set<TableId> added = new HashSet<>();
        wanted.forEach((table, claim) -> {
            TableClaim before = old.get(table);
            if (!claim.equals(before)) {
                changed.put(table, claim);
            }
            if (before == null || before.mode() != claim.mode()) {
                added.add(table);
            }
        });
        // Each partition of a connector knows only its own tables.
        if (recordsProgress()) {
            Sets.difference(old.keySet(), wanted.keySet())
                    .forEach(table ->
                            changed.put(table, requireNonNull(old.get(table)).released()));
        }
        return new Update(
                recordsProgress() ? progress : Progress.START,
                recordsProgress() ? databases : Set.of(),
                changed,
                added);
    }

    /** Returns once a checkpoint's commits may be applied to a table. Any thread may call this. */
    public void beforeCommit(String checkpoint, String table) {
        PenstockException refusal = contested.get(table);
        if (refusal != null) {
            throw refusal;
        }
        synchronized (unrecorded) {
            Optional.ofNullable(unrecorded.get(checkpoint)).ifPresent(this::record);
            unrecorded.remove(checkpoint);
        }
    }

    private void record(Update update) {
        update.databases().forEach(database -> recordProgress(database, update.progress()));
        update.claims().keySet().stream()
                .collect(groupingBy(TableId::database))
                .forEach((database, tables) -> recordClaims(database, tables, update));
    }

    /** Two copies of one state write the same number under the same token, and only one of them then reads its own row back. */
    private void recordProgress(String database, Progress progress) {
        OwnerTable table = new OwnerTable(queries, database);
        List<OwnerRecord> row = List.of(self.with(progress, Optional.empty()));
        table.write(row, String.join("/", self.id(), self.part(), Long.toString(progress.number())));
        List<OwnerRecord> recorded = table.readProgress(self, progress.number());
        if (recorded.isEmpty()) {
            // A crash of the server has left the token with no row.
            table.write(row);
            recorded = table.readProgress(self, progress.number());
        }
        new DatabaseOwners(self, identity, table.id(), recorded).checkProgress(progress);
    }

    /** Of two pipelines that claim a table at once, at least one sees the other's row, and withdraws. */
    private void recordClaims(String database, List<TableId> tables, Update update) {
        OwnerTable owners = new OwnerTable(queries, database);
        Map<TableId, OwnerRecord> rows = Maps.toMap(
                tables,
                table -> self.with(
                        update.progress(), Optional.ofNullable(update.claims().get(table))));
        owners.write(List.copyOf(rows.values()));
        List<OwnerRecord> added =
                List.copyOf(Maps.filterKeys(rows, update.added()::contains).values());
        if (added.isEmpty()) {
            return;
        }
        DatabaseOwners recorded = read(database);
        added.stream()
                .flatMap(row -> recorded.refusalOf(row.claim().orElseThrow()).stream())
                .findFirst()
                .ifPresent(refusal -> {
                    owners.write(added.stream().map(OwnerRecord::released).toList());
                    throw refusal;
                });
    }
}
