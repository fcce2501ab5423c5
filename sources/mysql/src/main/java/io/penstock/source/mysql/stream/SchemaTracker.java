package io.penstock.source.mysql.stream;

import io.penstock.source.mysql.ddl.Alteration;
import io.penstock.source.mysql.ddl.Step;
import io.penstock.source.mysql.log.LogFailures;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.state.Inventory;
import io.penstock.source.mysql.state.TableState;
import io.penstock.source.mysql.state.TableState.Stage;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Applies the steps of one statement to the inventory.
 *
 * <p>Each table was copied at a position of its own, so a step may be news for one name and history for another. The
 * rule is the same throughout: a name whose copy is newer than the statement is left alone, and a selected name that
 * gets a table which the targets do not hold is copied.
 */
final class SchemaTracker {
    /**
     * The effect of a step.
     *
     * @param finished false if the step must be applied again, since it has more than one event
     */
    record Outcome(Inventory inventory, Optional<Event> event, boolean finished) {}

    private final Inventory inventory;
    private final LogPosition position;
    private final RowDecoder.Style style;

    SchemaTracker(Inventory inventory, LogPosition position, RowDecoder.Style style) {
        this.inventory = inventory;
        this.position = position;
        this.style = style;
    }

    Outcome apply(Step step) {
        if (step instanceof Step.DefineDatabase define) {
            boolean exists = define.onlyIfNew() && inventory.databases().containsKey(define.database());
            return silently(exists ? inventory : inventory.withDatabase(define.database(), define.charset()));
        } else if (step instanceof Step.DropDatabase drop) {
            return dropDatabase(drop.database());
        } else if (step instanceof Step.CreateTable create) {
            return create(
                    create.table(),
                    () -> databaseCharset(create.table())
                            .map(charset -> create.body().define(create.table(), charset))
                            .filter(table -> table.columns().stream()
                                    .noneMatch(column -> column.type().hasDoubtfulLabels())));
        } else if (step instanceof Step.CreateTableLike create) {
            return create(create.table(), () -> followed(create.original()).map(like -> like.withName(create.table())));
        } else if (step instanceof Step.CreateFilledTable create) {
            return create(create.table(), Optional::empty);
        } else if (step instanceof Step.FreeColumnNames alter) {
            return ifFollowed(alter.table(), table -> {
                TableDefinition after = alter.clauses().freeNames(table, charsetFor(table));
                return alter(table, new Alteration(after, Map.of(), Map.of(), false));
            });
        } else if (step instanceof Step.AlterTable alter) {
            return ifFollowed(
                    alter.table(), table -> alter(table, alter.clauses().apply(table, charsetFor(table))));
        } else if (step instanceof Step.ReplaceRows replace) {
            return ifFollowed(replace.table(), table -> alter(table, new Alteration(table, Map.of(), Map.of(), true)));
        } else if (step instanceof Step.RenameTable rename) {
            return rename(rename.from(), rename.to());
        } else if (step instanceof Step.TruncateTable truncate) {
            return ifFollowed(truncate.table(), table -> telling(new Truncate(schema(table)), inventory));
        } else if (step instanceof Step.DropTable drop) {
            return ifFollowed(drop.table(), this::drop);
        }
        return refuseIfFollowed((Step.HiddenChange) step);
    }

    private Outcome create(TableName name, Supplier<Optional<TableDefinition>> definition) {
        // CREATE TABLE IF NOT EXISTS is logged also when the table did exist.
        if (!inventory.concerns(name, position) || followed(name).isPresent()) {
            return silently(inventory);
        }
        return definition
                .get()
                .map(table -> telling(SchemaChange.create(schema(table)), inventory.with(loaded(table))))
                .orElseGet(() -> copy(name));
    }

    private Outcome alter(TableDefinition before, Alteration alteration) {
        TableSchema from = schema(before);
        TableSchema to = schema(alteration.after());
        Inventory after = inventory.with(loaded(alteration.after()));
        if (from.equals(to) && alteration.renames().isEmpty() && !alteration.rewritesRows()) {
            return silently(after);
        }
        SchemaChange change =
                SchemaChange.alter(from, to).withRenames(alteration.renames()).withBackfills(alteration.backfills());
        return telling(alteration.rewritesRows() ? change.rewritingRows() : change, after);
    }

    private Outcome rename(TableName from, TableName to) {
        if (!inventory.concerns(to, position)) {
            return ifFollowed(from, this::drop);
        }
        return followed(from)
                .map(table -> {
                    TableDefinition renamed = table.withName(to);
                    return telling(
                            SchemaChange.alter(schema(table), schema(renamed)),
                            inventory.without(from).with(loaded(renamed)));
                })
                .orElseGet(() -> copy(to));
    }

    private Outcome drop(TableDefinition table) {
        return telling(SchemaChange.drop(schema(table)), inventory.without(table.name()));
    }

    private Outcome dropDatabase(String database) {
        return inventory.tables().stream()
                .filter(table -> table.name().namespace().equals(database))
                .flatMap(table -> followed(table.name()).stream())
                .findFirst()
                .map(this::drop)
                .map(dropped -> new Outcome(dropped.inventory(), dropped.event(), false))
                .orElseGet(() -> silently(inventory.withoutDatabase(database)));
    }

    private Outcome refuseIfFollowed(Step.HiddenChange change) {
        List<TableName> tables = change.suspects().stream()
                .filter(name -> followed(name).isPresent())
                .toList();
        if (tables.isEmpty() && !change.suspects().isEmpty()) {
            return silently(inventory);
        }
        throw LogFailures.obstacle(
                position,
                tables,
                "a statement in place of the rows that it changed",
                "Keep binlog_format at ROW in every session.");
    }

    private Outcome copy(TableName name) {
        return silently(inventory.with(TableState.of(name, Stage.NEW)));
    }

    private Outcome ifFollowed(TableName name, Function<TableDefinition, Outcome> action) {
        return followed(name).map(action).orElseGet(() -> silently(inventory));
    }

    private Optional<TableDefinition> followed(TableName name) {
        return inventory.followed(name, position);
    }

    private Optional<String> databaseCharset(TableName table) {
        return Optional.ofNullable(inventory.databases().get(table.namespace()));
    }

    private String charsetFor(TableDefinition table) {
        return databaseCharset(table.name()).orElse(table.charset());
    }

    private TableSchema schema(TableDefinition table) {
        return new RowDecoder(table, style).schema();
    }

    private static TableState loaded(TableDefinition table) {
        return TableState.of(table, Stage.LOADED, null);
    }

    private static Outcome silently(Inventory after) {
        return new Outcome(after, Optional.empty(), true);
    }

    private static Outcome telling(Event event, Inventory after) {
        return new Outcome(after, Optional.of(event), true);
    }
}
