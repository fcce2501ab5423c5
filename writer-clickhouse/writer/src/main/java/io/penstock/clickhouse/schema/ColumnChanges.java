package io.penstock.clickhouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.encode.ColumnCodecs;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.BackfillLiteral;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.DottedArrays;
import io.penstock.clickhouse.table.OriginalValues;
import io.penstock.clickhouse.table.ServerLookups;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableDesigner;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TypeMapping;
import io.penstock.clickhouse.table.ValueRules;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a source's change of columns comes to on one table. It is worked out against the table as it is, so whatever a
 * user has already done by hand is left out. It needs no server.
 */
final class ColumnChanges {
    /** A column as it will be, and its name in the table as it is: empty for a new one. */
    private record ResultingColumn(TargetColumn column, String origin) {}

    /** The part of an ALTER TABLE after the table's name, and a condition on {@code system.columns} that shows it done. */
    record Action(String sql, String doneCondition) {
        StatementStep on(TableId table, String onCluster) {
            return StatementStep.of("ALTER TABLE " + table.sql() + onCluster + " " + sql)
                    .ofKind(StatementStep.Kind.LONG)
                    .doneWhen(
                            doneCondition.isEmpty()
                                    ? ""
                                    : "SELECT 1 FROM system.columns WHERE " + table.condition("table") + " AND "
                                            + doneCondition);
        }
    }

    /**
     * What only the server and the writer's state know.
     *
     *
     * @param onlyLiveRows whether the table holds just the rows that the source has now, and no history or others' rows
     */
    record TableFacts(ColumnCodecs codecs, ServerLookups server, boolean isEmpty, boolean onlyLiveRows) {}

    private final SchemaChange change;
    private final TableSchema before;
    private final TableId id;
    private final TableDefinition table;
    private final Settings settings;
    private final TableFacts facts;
    private final ValueRules rules;
    private final OriginalsChanges originals;
    private final Set<String> keyed;
    private final List<ResultingColumn> fates = new ArrayList<>();
    private final List<Action> actions = new ArrayList<>();
    private final Map<String, String> renames = new LinkedHashMap<>();
    private final List<String> respelt = new ArrayList<>();
    private boolean touchesKeys;

    ColumnChanges(SchemaChange change, TargetTable target, Settings settings, TableFacts facts) {
        this.change = change;
        this.before = change.before().orElseThrow();
        this.id = target.id();
        this.table = target.definition();
        this.settings = settings;
        this.facts = facts;
        this.rules = ValueRules.of(target, settings, facts.codecs());
        this.originals = new OriginalsChanges(
                () -> facts.isEmpty() ? Set.of() : facts.server().preservedColumns(target));
        this.keyed = table.columnsIn(table.placing());
        keyed.addAll(table.bookkeeping().values());
        table.columns().forEach(column -> fates.add(new ResultingColumn(column, column.name())));
        renames.putAll(new NameClashes(target, settings).renames(change));
        drop();
        rename();
        String previous = "";
        for (Column column : change.schema().columns()) {
            for (String name : ColumnMapping.targetNames(column.name(), settings)) {
                String after = previous;
                formerSelf(column).ifPresentOrElse(old -> retype(name, old, column), () -> add(name, column, after));
                previous =
                        find(name).map(resulting -> resulting.column().name()).orElse(previous);
            }
        }
        if (!originals.isEmpty()) {
            editOriginals();
        }
    }

    private void editOriginals() {
        String name = OriginalValues.columnIn(table.withColumns(columns())).orElseGet(() -> {
            TargetColumn added = OriginalValues.columnBeside(columns());
            fates.add(new ResultingColumn(added, ""));
            actions.add(new Action("ADD COLUMN IF NOT EXISTS " + added.sql(), ""));
            return added.name();
        });
        originals.actions(name).forEach(sql -> actions.add(new Action(sql, "")));
    }

    private Optional<Column> formerSelf(Column column) {
        return before.columns().stream()
                .filter(old -> survives(old) && newName(old).equals(column.name()))
                .findFirst();
    }

    private String newName(Column old) {
        return change.renames().getOrDefault(old.name(), old.name());
    }

    private boolean survives(Column old) {
        return change.renames().containsKey(old.name())
                || (change.schema().indexOf(old.name()).isPresent()
                        && !change.renames().containsValue(old.name()));
    }

    private Optional<ResultingColumn> find(String name) {
        return fates.stream()
                .filter(resulting -> resulting.column().name().equalsIgnoreCase(name))
                .min(Comparator.comparing(
                        resulting -> !resulting.column().name().equals(name)));
    }

    private void drop() {
        before.columns().stream()
                .filter(old -> !survives(old) && !wasTakenOverByHand(old.name()))
                .flatMap(old -> ColumnMapping.targetNames(old.name(), settings).stream())
                .flatMap(name ->
                        find(name).filter(resulting -> resulting.column().isInsertable()).stream())
                .toList()
                .forEach(resulting -> {
                    fates.remove(resulting);
                    originals.drop(resulting.origin());
                    act(resulting, "DROP COLUMN IF EXISTS " + SqlText.identifier(resulting.origin()));
                });
    }

    /** Whether the user has already dropped this column, and renamed another to its name. */
    private boolean wasTakenOverByHand(String name) {
        return change.renames().entrySet().stream()
                .anyMatch(rename ->
                        rename.getValue().equals(name) && find(rename.getKey()).isEmpty());
    }

    /** Names that trade places pass through temporary ones. */
    private void rename() {
        change.renames().forEach((from, to) -> {
            if (ColumnMapping.targetNames(from, settings).equals(List.of(from))
                    && ColumnMapping.targetNames(to, settings).equals(List.of(to))) {

                boolean doneByHand =
                        fates.stream().anyMatch(resulting -> resulting.origin().equals(to))
                                && !change.renames().containsKey(to)
                                && !renames.containsKey(to);
                find(from).filter(resulting -> !doneByHand).ifPresent(resulting -> renames.put(resulting.origin(), to));
            }
        });
        if (renames.values().stream().anyMatch(renames::containsKey)) {
            renames.keySet().forEach(from -> rename(from, from + "__penstock_renaming"));
            renames.forEach((from, to) -> rename(from + "__penstock_renaming", to));
        } else {
            renames.forEach(this::rename);
        }
    }

    private void rename(String from, String to) {
        ResultingColumn resulting = find(from).orElseThrow();
        TargetColumn column = resulting.column();
        originals.rename(column.name(), to);
        replace(resulting, new TargetColumn(to, column.type(), column.kind(), column.expression()));
        act(resulting, "RENAME COLUMN IF EXISTS " + SqlText.identifier(from) + " TO " + SqlText.identifier(to));
    }

    private void add(String name, Column source, String after) {
        Object backfill = change.backfills().get(source.name());
        Optional<TargetColumn> existing = find(name).map(ResultingColumn::column);
        if (existing.isPresent()) {

            // The user made it ready, but gave it nothing to read in the old rows.
            if (backfill != null
                    && existing.get().kind() == TargetColumn.Kind.PLAIN
                    && facts.onlyLiveRows()
                    && !facts.isEmpty()) {
                actions.add(new Action(
                        "UPDATE " + SqlText.identifier(existing.get().name()) + " = "
                                + literal(backfill, source, existing.get().type()) + " WHERE 1",
                        ""));
            }
            return;
        }
        boolean inKey = change.schema().key().contains(source.name());
        ColumnType type = facts.server().spell(TableDesigner.typeOf(name, source, inKey, table.family(), settings));
        TargetColumn plain = TargetColumn.plain(name, type);
        AddedColumn added = AddedColumn.of(
                inKey ? rules.keyWidenerOf(plain, source).widenedFor(backfill).orElse(plain) : plain,
                source,
                backfill,
                each -> inKey ? Optional.empty() : rules.preserverOf(each, source),
                each -> literal(requireNonNull(backfill), source, each));
        added.original().filter(unused -> !facts.isEmpty()).ifPresent(text -> originals.add(name, text));
        TargetColumn column = added.column();
        fates.add(
                find(after).map(resulting -> fates.indexOf(resulting) + 1).orElse(0), new ResultingColumn(column, ""));
        actions.add(new Action(
                "ADD COLUMN IF NOT EXISTS " + column.sql()
                        + (after.isEmpty() ? " FIRST" : " AFTER " + SqlText.identifier(after)),
                ""));
    }

    private String literal(Object value, Column source, ColumnType type) {
        return BackfillLiteral.literal(value, source, type, facts.codecs(), settings);
    }

    private void retype(String name, Column old, Column now) {
        Optional<ResultingColumn> found =
                find(name).filter(resulting -> resulting.column().isInsertable());
        boolean pinned =
                settings.find(TableOptions.COLUMN_TYPES).orElse(Map.of()).containsKey(name);
        if (found.isEmpty() || pinned || (old.type().equals(now.type()) && old.isNullable() == now.isNullable())) {
            return;
        }
        ResultingColumn resulting = found.get();
        boolean hasStandIns = originals.has(resulting.column().name());
        if (hasStandIns && facts.onlyLiveRows() && !ColumnRetyping.keepsStandIns(old.type(), now.type())) {
            throw SchemaChanges.needsNewCopy("The column " + name + " of " + before.name() + " changed to " + now.type()
                    + ", and some of its values are kept only as text");
        }
        ColumnType current = resulting.column().type();
        Optional<ColumnType> exact = ColumnRetyping.choose(current, old.type(), now.type(), facts.onlyLiveRows())
                .filter(type -> facts.isEmpty()
                        || facts.server().fits(id, TargetColumn.plain(resulting.origin(), current), type));
        ColumnType base = exact.or(() ->
                        Optional.of(TypeMapping.toClickHouse(now.type(), false)).filter(unused -> facts.isEmpty()))
                .orElseThrow(
                        () -> SchemaChanges.needsNewCopy("The column " + name + " of " + before.name() + " changed to "
                                + now.type() + ", and ClickHouse cannot convert its " + current + " values exactly"));
        boolean follows = old.isNullable() != now.isNullable()
                && (now.isNullable() || (facts.onlyLiveRows() && !hasStandIns))
                && !keyed.contains(resulting.origin())
                && table.family() != EngineFamily.COALESCING;
        ColumnType next = base.withNullable(follows ? now.isNullable() : current.isNullable());
        if (!next.equals(current)) {
            if (exact.isEmpty()
                    && !current.name().equals("String")
                    && !next.name().equals("String")) {
                // The server refuses some conversions even in an empty table, such as that of a number to a UUID.
                act(
                        resulting,
                        "MODIFY COLUMN " + SqlText.identifier(resulting.column().name()) + " "
                                + ColumnType.parse("String").withNullable(current.isNullable()));
            }
            modify(resulting, next);
        }
        int digits = old.type().equals(now.type()) ? 0 : ColumnRetyping.fractionDigits(old.type(), now.type());
        if (digits > 0 && next.name().equals("String") && !facts.isEmpty()) {
            padFraction(resulting, digits);
        }
    }

    /** Spells the stored values as new ones are spelt. */
    private void padFraction(ResultingColumn resulting, int digits) {
        String name = SqlText.identifier(resulting.column().name());
        String missing = digits + " - length(extract(" + name + ", '[.]([0-9]*)$'))";
        respelt.add(resulting.column().name());
        act(
                resulting,
                "UPDATE " + name + " = concat(" + name + ", if(position(" + name
                        + ", '.') = 0, '.', ''), repeat('0', toUInt8(greatest(" + missing + ", 0)))) WHERE " + missing
                        + " > 0 AND match(" + name + ", '[0-9]$')");
    }

    /** Dead versions of rows may still hold NULL, and the server wants a DEFAULT to put in their place. */
    private void modify(ResultingColumn resulting, ColumnType type) {
        TargetColumn column = resulting.column();
        String name = SqlText.identifier(column.name());
        boolean tightens = column.type().isNullable() && !type.isNullable();
        String fallback = column.expression().isEmpty()
                ? "defaultValueOfTypeName(" + SqlText.literal(type.text()) + ")"
                : column.expression();
        replace(resulting, column.withType(type));
        act(resulting, "MODIFY COLUMN " + name + " " + type + (tightens ? " DEFAULT " + fallback : ""));
        if (tightens && column.expression().isEmpty()) {
            actions.add(new Action(
                    "MODIFY COLUMN " + name + " REMOVE DEFAULT",
                    "name = " + SqlText.literal(column.name()) + " AND default_kind = ''"));
        }
    }

    private void replace(ResultingColumn resulting, TargetColumn column) {
        fates.set(fates.indexOf(resulting), new ResultingColumn(column, resulting.origin()));
    }

    private void act(ResultingColumn resulting, String sql) {
        touchesKeys |= keyed.contains(resulting.origin());
        actions.add(new Action(sql, ""));
    }

    /** The changes, one statement each, in an order that works. */
    List<Action> actions() {
        return actions;
    }

    /** Whether every source that shares the table could go on as before. */
    boolean onlyAdds() {
        return renames.isEmpty()
                && fates.stream()
                                .filter(resulting -> !resulting.origin().isEmpty())
                                .count()
                        == table.columns().size();
    }

    /** Whether a column changes that ClickHouse cannot alter in place. */
    boolean touchesKeys() {
        return touchesKeys;
    }

    /** Whether the table must be made anew to keep the source's dotted arrays independent. */
    boolean tiesArrays() {
        Set<String> fed = change.schema().columns().stream()
                .flatMap(column -> ColumnMapping.targetNames(column.name(), settings).stream())
                .collect(toSet());
        return (facts.isEmpty() || !actions.isEmpty())
                && facts.server().separatesDottedArrays()
                && DottedArrays.areTied(
                        columns().stream()
                                .filter(column -> fed.contains(column.name()))
                                .toList(),
                        table);
    }

    /** Whether a column, by its new name, has values in {@link OriginalValues}. */
    boolean hasStandIns(String column) {
        return originals.has(column);
    }

    /** The columns whose text an action rewrites. */
    List<String> respelt() {
        return respelt;
    }

    /** From the table's old column names to its new ones. */
    Map<String, String> renames() {
        return renames;
    }

    List<TargetColumn> columns() {
        return fates.stream().map(ResultingColumn::column).toList();
    }

    /** For each column that a copy of the table must be given, by its new name, the SQL of its values. */
    Map<String, String> selections() {
        Map<String, String> selections = new LinkedHashMap<>();
        fates.stream()
                .filter(resulting ->
                        !resulting.origin().isEmpty() && table.storedColumns().contains(resulting.origin()))
                .forEach(
                        resulting -> selections.put(resulting.column().name(), SqlText.identifier(resulting.origin())));
        OriginalValues.columnIn(table.withColumns(columns()))
                .ifPresent(name -> selections.put(
                        name, originals.applyTo(selections.getOrDefault(name, "CAST(map(), 'Map(String, String)')"))));
        return selections;
    }
}
