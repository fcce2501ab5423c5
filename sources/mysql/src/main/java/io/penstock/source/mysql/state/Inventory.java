package io.penstock.source.mysql.state;

import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.type.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The selected tables, and what it takes to follow their definitions. It is immutable, and seldom changes. */
public final class Inventory {
    private static final Comparator<TableName> BY_NAME =
            Comparator.comparing(TableName::namespace).thenComparing(TableName::name);

    private final Selection selection;
    private final Map<String, String> databases;
    private final SortedMap<TableName, TableState> tables;
    private final @Nullable TableState nextCopy;

    private Inventory(Selection selection, Map<String, String> databases, SortedMap<TableName, TableState> tables) {
        this.selection = selection;
        this.databases = databases;
        this.tables = tables;
        this.nextCopy = tables.values().stream()
                .filter(TableState::needsCopy)
                .findFirst()
                .orElse(null);
    }

    /** The databases come with their default character sets. */
    public static Inventory of(Selection selection, Map<String, String> databases, Collection<TableState> tables) {
        SortedMap<TableName, TableState> byName = new TreeMap<>(BY_NAME);
        tables.forEach(table -> byName.put(table.name(), table));
        return new Inventory(selection, Map.copyOf(databases), byName);
    }

    public Selection selection() {
        return selection;
    }

    public Map<String, String> databases() {
        return databases;
    }

    public Collection<TableState> tables() {
        return Collections.unmodifiableCollection(tables.values());
    }

    public Optional<TableState> table(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    public Optional<TableState> nextCopy() {
        return Optional.ofNullable(nextCopy);
    }

    /** Whether what the log says of a name at a position is news to the targets. */
    public boolean concerns(TableName name, LogPosition position) {
        TableState state = tables.get(name);
        return state == null ? selection.test(name) : !state.accountsFor(position);
    }

    /** The definition of a table at a position, if the targets hold the table as it was there. */
    public Optional<TableDefinition> followed(TableName name, LogPosition position) {
        return table(name).filter(state -> !state.accountsFor(position)).map(TableState::definition);
    }

    public Inventory with(TableState table) {
        SortedMap<TableName, TableState> changed = new TreeMap<>(tables);
        changed.put(table.name(), table);
        return new Inventory(selection, databases, changed);
    }

    public Inventory without(TableName name) {
        SortedMap<TableName, TableState> changed = new TreeMap<>(tables);
        changed.remove(name);
        return new Inventory(selection, databases, changed);
    }

    public Inventory withDatabase(String name, String charset) {
        Map<String, String> changed = new HashMap<>(databases);
        changed.put(name, charset);
        return new Inventory(selection, Map.copyOf(changed), tables);
    }

    public Inventory withoutDatabase(String name) {
        Map<String, String> changed = new HashMap<>(databases);
        changed.remove(name);
        return new Inventory(selection, Map.copyOf(changed), tables);
    }
}
