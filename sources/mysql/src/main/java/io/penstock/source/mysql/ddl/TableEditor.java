package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.ColumnDefault;
import io.penstock.source.mysql.table.ColumnDefinition;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.PenstockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies the clauses of one ALTER TABLE as the server does: not one after another, but with DROP, CHANGE and RENAME all
 * naming the columns as they were, and AFTER naming them as they will be.
 */
final class TableEditor {
    private final TableDefinition before;
    private final Dialect dialect;
    private final Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, ColumnClause> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    /** Empty for a default that is dropped. */
    private final Map<String, Optional<Token>> newDefaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final List<ColumnClause> added = new ArrayList<>();
    private final List<ColumnClause> addedOrMoved = new ArrayList<>();
    private final List<String> newKey = new ArrayList<>();
    private boolean dropsKey;
    private boolean converts;
    private String charset;

    TableEditor(TableDefinition before, Tokens clauses, String databaseCharset) {
        this.before = before;
        this.dialect = clauses.dialect();
        this.charset = before.charset();
        // A new default holds for every column of the statement, also those before it.
        for (Tokens clause : clauses.items()) {
            converts |= clause.accept("CONVERT", "TO");
            if (!clause.acceptAny("ADD", "MODIFY", "CHANGE", "ALTER", "DROP", "RENAME", "ORDER")) {
                clause.charsetOption().ifPresent(named -> charset = named.equals("default") ? databaseCharset : named);
            }
        }
        clauses.items().forEach(this::read);
    }

    private void read(Tokens clause) {
        String verb = clause.next().keyword();
        boolean ofColumn = clause.accept("COLUMN");
        boolean ifNew = clause.accept("IF", "NOT", "EXISTS");
        if (clause.peek().is("PARTITION")
                || (clause.accept("IF", "EXISTS") && !has(clause.peek().text()))) {
            return;
        }
        switch (verb) {
            case "ADD" ->
                (clause.atGroup() ? clause.group().items() : List.of(clause))
                        .stream()
                                .filter(element -> !ifNew || !has(element.peek().text()))
                                .forEach(this::add);
            case "DROP" -> drop(clause);
            case "MODIFY" -> change(clause.peek().text(), clause);
            case "CHANGE" -> change(clause.name(), clause);
            case "ALTER" -> alter(clause.name(), clause);
            case "RENAME" -> {
                if (ofColumn) {
                    String from = clause.name();
                    clause.accept("TO");
                    renamed.put(from, clause.name());
                }
            }
            default -> {}
        }
    }

    private void alter(String name, Tokens clause) {
        if (clause.accept("SET", "DEFAULT")) {
            newDefaults.put(name, Optional.of(ColumnParser.literal(clause)));
        } else if (clause.accept("DROP", "DEFAULT")) {
            newDefaults.put(name, Optional.empty());
        }
    }

    private boolean has(String name) {
        return before.columns().stream().anyMatch(column -> column.isNamed(name));
    }

    private void add(Tokens element) {
        if (TableBody.isConstraint(element)) {
            newKey.addAll(TableBody.primaryKey(element));
        } else {
            ColumnClause column = column(element);
            added.add(column);
            addedOrMoved.add(column);
        }
    }

    private void drop(Tokens clause) {
        if (!TableBody.isConstraint(clause)) {
            dropped.add(clause.name());
        } else if (clause.accept("PRIMARY")
                || (clause.acceptAny("INDEX", "KEY", "CONSTRAINT")
                        && clause.name().equalsIgnoreCase("PRIMARY"))) {
            dropsKey = true;
        }
    }

    private void change(String oldName, Tokens clause) {
        ColumnClause column = column(clause);
        changed.put(oldName, column);
        renamed.put(oldName, column.column().name());
        if (column.after() != null) {
            addedOrMoved.add(column);
        }
    }

    private ColumnClause column(Tokens element) {
        ColumnClause clause = ColumnParser.parse(before.name(), element, charset);
        if (clause.primaryKey()) {
            newKey.add(clause.column().name());
        }
        return clause;
    }

    /** A replaced column stays if it is in the key or the only one, since no table can be without those for a moment. */
    TableDefinition withoutReplacedColumns() {
        List<ColumnDefinition> kept = before.columns().stream()
                .filter(column -> !isReplaced(column) || before.key().contains(column.name()))
                .toList();
        return kept.isEmpty() ? before : before.withColumns(kept);
    }

    private boolean isReplaced(ColumnDefinition old) {
        return dropped.contains(old.name())
                && Stream.concat(
                                renamed.values().stream(),
                                added.stream().map(clause -> clause.column().name()))
                        .anyMatch(old::isNamed);
    }

    Alteration alteration() {
        TableDefinition after = TableDefinition.of(before.name(), columns(), key(), charset);
        Map<String, String> renames = new HashMap<>();
        Map<String, Object> backfills = new HashMap<>();
        boolean rewritesRows = before.columns().stream().anyMatch(this::isReplaced)
                || changed.values().stream().anyMatch(ColumnClause::generated);
        for (ColumnDefinition old : survivors()) {
            ColumnDefinition now = after.columns().get(indexOf(after.columns(), newName(old.name())));
            if (!now.name().equals(old.name())) {
                renames.put(old.name(), now.name());
            }
            rewritesRows |= !Retyping.keepsValues(old, now, dialect.isStrict());
        }
        for (ColumnClause clause : added) {
            ColumnDefinition now =
                    after.columns().get(indexOf(after.columns(), clause.column().name()));
            Token literal = clause.defaultValue();
            if (clause.generated() || now.autoIncrement() || newDefaults.containsKey(now.name())) {
                rewritesRows = true;
            } else if (!now.nullable() || (literal != null && !literal.is("NULL"))) {
                Optional<Object> value = Backfill.of(now.type(), literal);
                value.ifPresent(known -> backfills.put(now.name(), known));
                rewritesRows |= value.isEmpty();
            }
        }
        return new Alteration(after, renames, backfills, rewritesRows);
    }

    private List<ColumnDefinition> survivors() {
        return before.columns().stream()
                .filter(column -> !dropped.contains(column.name()))
                .toList();
    }

    private String newName(String oldName) {
        return renamed.getOrDefault(oldName, oldName);
    }

    private List<ColumnDefinition> columns() {
        List<ColumnDefinition> columns = new ArrayList<>();
        for (ColumnDefinition old : survivors()) {
            ColumnClause change = changed.get(old.name());
            columns.add(change == null ? old.withName(newName(old.name())) : change.column());
        }
        for (ColumnClause clause : addedOrMoved) {
            String after = clause.after();
            columns.remove(clause.column());
            columns.add(
                    after == null ? columns.size() : after.isEmpty() ? 0 : indexOf(columns, after) + 1,
                    clause.column());
        }
        columns.replaceAll(this::withNewDefault);
        if (converts) {
            columns.replaceAll(column -> column.withType(column.type().convertedTo(charset)));
        }
        return columns;
    }

    /** Where the statement also renames or redefines a column, servers differ in which clause has the last word. */
    private ColumnDefinition withNewDefault(ColumnDefinition column) {
        boolean contested = renamed.entrySet().stream()
                .anyMatch(names -> column.isNamed(names.getValue())
                        && (newDefaults.containsKey(names.getKey()) || newDefaults.containsKey(names.getValue())));
        Optional<Token> literal = newDefaults.get(column.name());
        if (contested) {
            return column.withDefault(ColumnDefault.UNKNOWN);
        }
        return literal == null
                ? column
                : column.withDefault(Defaults.of(column.type(), column.nullable(), literal.orElse(null)));
    }

    private List<String> key() {
        return dropsKey || !newKey.isEmpty()
                ? newKey
                : before.key().stream().map(this::newName).toList();
    }

    private int indexOf(List<ColumnDefinition> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).isNamed(name))
                .findFirst()
                .orElseThrow(() -> PenstockException.external("An ALTER TABLE of " + before.name()
                                + " names the column " + name + ", which the log never added")
                        .remedy("Run penstock resync FILE " + before.name() + "."));
    }
}
