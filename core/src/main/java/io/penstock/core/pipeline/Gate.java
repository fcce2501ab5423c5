package io.penstock.core.pipeline;

import io.penstock.core.reject.Reject;
import io.penstock.core.reject.RejectStore;
import io.penstock.core.reject.Reshaping;
import io.penstock.core.reject.Supersession;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.reject.BadRecord;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Stands before one part of the pipeline, sets aside the changes that it refuses, and keeps each row's changes in order around
 * them. A later change to a rejected row either supersedes the reject, or is rejected behind it.
 */
final class Gate {
    private final Function<TableName, String> part;
    private final Map<TableName, Reject.Site> sites = new HashMap<>();
    /** Of the tables as they were when a batch began to pass. */
    private final Map<TableSchema, Set<Identity>> identities = new HashMap<>();

    private final Stage stage;
    private final Rejects rejects;
    private final RejectStore store;

    /** The function names the part for each table. */
    Gate(Function<TableName, String> part, Stage stage, Rejects rejects) {
        this.part = part;
        this.stage = stage;
        this.rejects = rejects;
        this.store = rejects.store();
    }

    void write(Event event, Turn turn) {
        identities.clear();
        if (!(event instanceof ChangeBatch batch)) {
            follow(event);
            stage.write(event);
        } else if (turn.isLive() && !rejects.areTaken() && !store.watches(siteOf(batch.schema()))) {
            stage.write(batch);
        } else {
            for (int next = 0; next < batch.changes().size(); ) {
                next += pass(
                        batch.schema(),
                        batch.changes().subList(next, batch.changes().size()),
                        turn);
            }
        }
    }

    /** Sends a reject's changes on from here. It is no longer in the store. */
    void replay(Reject reject, ChangeBatch batch) {
        identities.clear();
        Set<String> keys = new HashSet<>();
        batch.changes().forEach(change -> keys.addAll(keysOf(batch.schema(), change)));
        // The key is another if the pipeline file or the table has changed, or a target goes by other columns.
        boolean isWatched = reject.order().standing() == Reject.Standing.WATCHED
                && keys.equals(reject.order().keys())
                && (isLast() || !identitiesOf(batch.schema()).contains(Identity.OTHER));
        write(batch, new Turn(reject, isWatched));
    }

    private boolean isLast() {
        return stage instanceof Stage.Writing;
    }

    Set<Identity> identitiesOf(TableSchema schema) {
        return identities.computeIfAbsent(schema, stage::identitiesOf);
    }

    /** Deals with some of the first changes, and says how many. */
    private int pass(TableSchema schema, List<Change> changes, Turn turn) {
        int free = turn.isLive() && !store.watches(siteOf(schema))
                ? changes.size()
                : (int) changes.stream()
                        .limit(turn.isLive() ? changes.size() : 1)
                        .takeWhile(change ->
                                earlier(schema, change, turn).findAny().isEmpty())
                        .count();
        Change first = changes.get(0);
        if (free == 0 && !supersedes(schema, first, turn)) {
            long id = earlier(schema, first, turn).findFirst().orElseThrow().id();
            reject(
                    schema,
                    first,
                    PenstockException.data("The change builds on reject " + id + ", and can only be written after it")
                            .remedy("Replay or purge that reject, or set on-error = reject."),
                    turn);
            return 1;
        }
        List<Change> offered = changes.subList(0, Math.max(1, free));
        List<Change> shown = free > 0 || isLast()
                ? offered
                : Supersession.inPlaceOf(
                        earlier(schema, first, turn).findFirst().orElseThrow().read(), schema, first);
        Optional<Refusal> refusal = shown.isEmpty() ? Optional.empty() : offer(ChangeBatch.of(schema, shown), turn);
        if (refusal.isPresent()) {
            reject(schema, offered.get(refusal.get().index()), refusal.get().reason(), turn);
            return refusal.get().index() + 1;
        }
        if (free == 0) {
            supersede(earlier(schema, first, turn));
        }
        return offered.size();
    }

    /** That an old change no longer suits its table is no reason for the pipeline to stop. */
    private Optional<Refusal> offer(ChangeBatch batch, Turn turn) {
        try {
            return stage.offer(batch, turn);
        } catch (PenstockException e) {
            if (turn.isLive() || e.kind() != PenstockException.Kind.CONFIG) {
                throw e;
            }
            return Optional.of(new Refusal(0, e));
        }
    }

    /** The rejects from before a change that concern its rows. */
    private Stream<RejectStore.Held> earlier(TableSchema schema, Change change, Turn turn) {
        return keysOf(schema, change).stream()
                .flatMap(key -> store.changing(siteOf(schema), key).stream().takeWhile(turn::isAfter));
    }

    private boolean supersedes(TableSchema schema, Change change, Turn turn) {
        Set<String> keys = keysOf(schema, change);

        // A processor needs the row as it last saw it, and a target that keeps every change needs the reject too.
        boolean isAllowed =
                isLast() || (keys.size() == 1 && !identitiesOf(schema).contains(Identity.NONE));
        return Supersession.isWhole(change)
                && isAllowed
                && earlier(schema, change, turn)
                        .allMatch(held -> keys.containsAll(held.order().keys()));
    }

    private void supersede(Stream<RejectStore.Held> rejected) {
        rejected.toList().forEach(held -> store.put(held.read().with(Reject.Standing.SUPERSEDED)));
    }

    /** Notes that some rows were given their source's values outside the stream. */
    void repaired(TableSchema schema, List<Row> keys) {
        keys.forEach(key -> supersede(earlier(schema, Change.delete(key), Turn.LIVE)
                .filter(held -> held.order().keys().size() == 1)));
    }

    /** A change whose rows cannot even be named is refused when it is offered. */
    private Set<String> keysOf(TableSchema schema, Change change) {
        try {
            return !isLast() && Set.of(Identity.NONE).containsAll(identitiesOf(schema))
                    ? Set.of()
                    : stage.keysOf(schema, change);
        } catch (PenstockException e) {
            if (e.kind() != PenstockException.Kind.DATA && e.kind() != PenstockException.Kind.CONFIG) {
                throw e;
            }
            return Set.of();
        }
    }

    private void reject(TableSchema schema, Change change, PenstockException reason, Turn turn) {
        if (reason.place().isEmpty()) {
            change.location().ifPresent(reason::at);
        }
        rejects.keep(siteOf(schema), new Reject.Changed(schema, change), keysOf(schema, change), reason, turn);
        noteGap(schema.name());
    }

    void reject(BadRecord record) {
        rejects.keep(
                siteOf(record.table()),
                new Reject.Opaque(record.text(), record.content()),
                record.keys(),
                record.reason(),
                Turn.LIVE);
        noteGap(record.table());
    }

    void announce(Event barrier) {
        stage.announce(barrier);
    }

    void noteGap(TableName table) {
        stage.noteGap(table);
    }

    /** Does to the rejects of a table what a barrier does to its rows. */
    private void follow(Event barrier) {
        if (barrier instanceof SchemaChange change
                && change.before().isPresent()
                && change.after().isPresent()) {
            Reshaping reshaping = new Reshaping(change);
            store.at(siteOf(change.before().get())).forEach(held -> store.put(reshaping.apply(held.read())));
        } else if (barrier instanceof Truncate
                || (barrier instanceof SchemaChange change && change.after().isEmpty())) {
            supersede(store.at(siteOf(barrier.schema())).stream());
        } else if (barrier instanceof SnapshotBoundary boundary && startsOver(boundary)) {
            // The copy rejects anew what is still bad.
            store.at(siteOf(boundary.previous().orElse(boundary.schema()))).forEach(held -> store.remove(held.id()));
        }
    }

    private static boolean startsOver(SnapshotBoundary boundary) {
        return boundary.phase() == SnapshotBoundary.Phase.RESTARTED
                || (boundary.phase() == SnapshotBoundary.Phase.STARTED
                        && boundary.scope() == SnapshotBoundary.Scope.REPLACEMENT);
    }

    private Reject.Site siteOf(TableSchema schema) {
        return siteOf(schema.name());
    }

    Reject.Site siteOf(TableName table) {
        return sites.computeIfAbsent(table, name -> new Reject.Site(part.apply(name), name));
    }
}
