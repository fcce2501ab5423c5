package io.penstock.source.oracle.stream;

import io.penstock.jdbc.read.Connections;
import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Held;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.state.TableState.Stage;
import io.penstock.jdbc.stream.Batches;
import io.penstock.source.oracle.log.Bookmark;
import io.penstock.source.oracle.log.Entry;
import io.penstock.source.oracle.log.Redo;
import io.penstock.source.oracle.redo.Alteration;
import io.penstock.source.oracle.redo.Ddl;
import io.penstock.source.oracle.redo.RowDecoder;
import io.penstock.source.oracle.redo.Values;
import io.penstock.source.oracle.server.OracleDatabase;
import io.penstock.source.oracle.server.ServerFailures;
import io.penstock.source.oracle.table.TableDefinition;
import io.penstock.source.oracle.table.Untrackable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out what the entries of the log mean for the targets. */
final class Follower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

    private final OracleDatabase database;
    private final Values values;
    private final Untracked untracked;
    private final Map<TableName, RowDecoder> decoders = new HashMap<>();
    private @Nullable Connection lookups;

    Follower(OracleDatabase database, Values values, Untracked untracked) {
        this.database = database;
        this.values = values;
        this.untracked = untracked;
    }

    private static Predicate<Long> holding(long scn) {
        return cut -> scn <= cut;
    }

    /** Adds the changes that are news, and returns their bytes. */
    long add(Entry.Changes entry, Batches<TableDefinition, Long> batches) {
        Predicate<Long> holds = holding(entry.scn());
        long bytes = 0;
        for (Redo redo : entry.changes()) {
            Optional<TableState<TableDefinition, Long>> state =
                    batches.inventory().table(redo.table());
            Optional<TableDefinition> table = batches.inventory().followed(redo.table(), holds);
            if (state.isEmpty()) {
                batches.discover(redo.table());
            } else if (table.isPresent() && !state.get().needsCopy()) {
                RowDecoder decoder = decoder(table.get());
                try {
                    Optional<Change> change =
                            decoder.decode(redo, (key, columns) -> lookUp(table.get(), key, columns, entry.scn()));
                    change.ifPresent(
                            news -> batches.add(decoder.schema(), news.from(entry.origin(), entry.scn()), holds));
                    bytes += change.map(news -> news.row().footprint()).orElse(0L);
                } catch (Untrackable e) {
                    batches.reload(reloading(state.get(), entry.scn(), e.getMessage()));
                }
            }
        }
        return bytes;
    }

    private RowDecoder decoder(TableDefinition table) {
        return decoders.compute(
                table.name(),
                (name, known) -> known != null && known.table().equals(table) ? known : new RowDecoder(table, values));
    }

    private Optional<Row> lookUp(TableDefinition table, List<Object> key, List<String> columns, long scn) {
        try {
            if (lookups == null) {
                lookups = database.connect();
            }
            return database.lookUp(lookups, table, key, columns, scn);
        } catch (SQLException e) {
            if (ServerFailures.OUTDATED.contains(e.getErrorCode())) {
                throw new Untrackable("has a change to " + columns + ", whose value then can no longer be read (ORA-"
                        + e.getErrorCode() + ")");
            }
            throw database.explain(e).at(table.name() + " at SCN " + scn);
        }
    }

    Inventory<TableDefinition, Long> lose(Entry.Loss loss, Inventory<TableDefinition, Long> inventory) {
        Inventory<TableDefinition, Long> changed = inventory;
        for (TableName name : loss.table()
                .map(List::of)
                .orElseGet(
                        () -> inventory.tables().stream().map(TableState::name).toList())) {
            changed = rewrite(name, loss.scn(), loss.reason(), changed);
        }
        return changed;
    }

    private Inventory<TableDefinition, Long> rewrite(
            TableName name, long scn, String reason, Inventory<TableDefinition, Long> inventory) {
        if (inventory.followed(name, holding(scn)).isPresent()) {
            return inventory.with(reloading(inventory.table(name).orElseThrow(), scn, reason));
        }
        return inventory.table(name).isEmpty() && inventory.selection().test(name)
                ? inventory.with(TableState.of(name, Stage.NEW))
                : inventory;
    }

    private TableState<TableDefinition, Long> reloading(
            TableState<TableDefinition, Long> table, long scn, @Nullable String reason) {
        if (untracked == Untracked.STOP) {
            throw PenstockException.external(table.name() + " " + reason)
                    .at("SCN " + scn)
                    .remedy("Load it anew with 'penstock resync', or set on-untracked-change = reload.");
        }
        LOG.warn("Copying {} again: at SCN {} it {}", table.name(), scn, reason);
        return table.reloading();
    }

    /** Of a statement's effects, only the first can have an event. */
    Advance<TableDefinition, Long, Bookmark> define(
            Entry.Definition entry, DatabasePosition<TableDefinition, Long, Bookmark> position) {
        List<Event> events = new ArrayList<>();
        Inventory<TableDefinition, Long> inventory = position.inventory();
        for (Ddl effect : effects(entry)) {
            if (effect instanceof Ddl.Cascade) {
                for (TableName dependent : database.dependents(effect.table())) {
                    inventory =
                            rewrite(dependent, entry.scn(), "lost rows to a TRUNCATE of " + effect.table(), inventory);
                }
            } else if (inventory.concerns(effect.table(), holding(entry.scn()))) {
                inventory = apply(effect, entry.scn(), inventory, events);
            }
        }
        return new Advance<>(events, position.with(inventory).at(entry.after()));
    }

    private static List<Ddl> effects(Entry.Definition entry) {
        try {
            return Ddl.parse(entry.sql(), entry.table().namespace());
        } catch (Untrackable e) {
            return List.of(new Ddl.Rewrite(entry.table(), String.valueOf(e.getMessage())));
        }
    }

    private Inventory<TableDefinition, Long> apply(
            Ddl effect, long scn, Inventory<TableDefinition, Long> inventory, List<Event> events) {
        TableName name = effect.table();
        TableState<TableDefinition, Long> state = inventory.table(name).orElse(null);
        TableDefinition table = state == null ? null : state.definition();
        if (state == null || table == null) {
            // A table that the targets lack is looked for. Whatever else was done to it, its copy will hold.
            return effect instanceof Ddl.Drop ? inventory : inventory.with(TableState.of(name, Stage.NEW));
        }
        if (inventory.held(name, holding(scn)) == Held.SOME) {
            return inventory.with(state.reloadingSteadily());
        }
        if (effect instanceof Ddl.Drop) {
            events.add(SchemaChange.drop(table.schema(true)));
            return inventory.without(name);
        }
        if (effect instanceof Ddl.Empty) {
            events.add(new Truncate(table.schema(true)));
            return inventory;
        }
        if (effect instanceof Ddl.Alter alter) {
            try {
                Alteration alteration = Alteration.of(table, alter.clauses());
                if (!alteration.table().schema(true).equals(table.schema(true))) {
                    events.add(alteration.event());
                }
                return inventory.redefining(name, alteration.table());
            } catch (Untrackable e) {
                return inventory.with(reloading(state, scn, e.getMessage()));
            }
        }
        return inventory.with(
                reloading(state, scn, effect instanceof Ddl.Rewrite rewrite ? rewrite.reason() : "was created anew"));
    }

    @Override
    public void close() {
        if (lookups != null) {
            Connections.close(lookups);
            lookups = null;
        }
    }
}
