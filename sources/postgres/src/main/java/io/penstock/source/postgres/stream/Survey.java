package io.penstock.source.postgres.stream;

import static java.util.stream.Collectors.toMap;

import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.source.postgres.catalog.CatalogTable;
import io.penstock.source.postgres.catalog.Inheritance;
import io.penstock.source.postgres.log.Bookmark;
import io.penstock.source.postgres.log.Cut;
import io.penstock.source.postgres.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.type.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the catalog with what the targets know. The log has no word for a table's creation, rename or end, and shows a
 * change of columns only with the next write. What is found holds from where the log ended when the catalog was read.
 */
final class Survey {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    /**
     * One difference.
     *
     * @param basis the table's definition that it was found against
     */
    record Finding(
            TableName table,
            @Nullable TableDefinition basis,
            Function<DatabasePosition<TableDefinition, Cut, Bookmark>, Advance<TableDefinition, Cut, Bookmark>> step) {
        boolean appliesTo(Inventory<TableDefinition, Cut> inventory) {
            return Objects.equals(
                    basis, inventory.table(table).map(TableState::definition).orElse(null));
        }
    }

    private final Inventory<TableDefinition, Cut> inventory;
    private final PartitionChange onPartitionChange;
    private final Map<TableName, CatalogTable> byName;
    private final Map<Long, CatalogTable> byOid;
    private final Set<TableName> explained = new HashSet<>();
    private final List<Finding> findings = new ArrayList<>();

    private Survey(
            Inventory<TableDefinition, Cut> inventory, List<CatalogTable> tables, PartitionChange onPartitionChange) {
        this.inventory = inventory;
        this.onPartitionChange = onPartitionChange;
        byName = tables.stream().collect(toMap(table -> table.definition().name(), table -> table));
        byOid = tables.stream().collect(toMap(table -> table.definition().oid(), table -> table));
    }

    /** The differences, given all the selected tables. */
    static List<Finding> of(
            Inventory<TableDefinition, Cut> inventory, List<CatalogTable> tables, PartitionChange onPartitionChange) {
        Survey survey = new Survey(inventory, tables, onPartitionChange);
        inventory.tables().stream()
                .map(TableState::definition)
                .filter(Objects::nonNull)
                .forEach(survey::inspect);
        for (CatalogTable table : tables) {
            TableName name = table.definition().name();
            if (!survey.explained.contains(name)) {
                survey.findings.add(new Finding(
                        name,
                        null,
                        position -> Advance.to(
                                position.with(TableState.<TableDefinition, Cut>of(name, TableState.Stage.NEW)))));
            }
        }
        return survey.findings;
    }

    private void inspect(TableDefinition known) {
        CatalogTable namesake = byName.get(known.name());
        CatalogTable current = byOid.get(known.oid());
        explained.add(known.name());
        if (namesake != null && namesake.definition().oid() != known.oid()) {
            reload(known, "Another table has taken the name " + known.name());
        } else if (current == null
                || (namesake == null && isTaken(current.definition().name()))) {
            found(
                    known,
                    position -> Advance.by(
                            SchemaChange.drop(known.schema(true)),
                            position.with(position.inventory().without(known.name()))));
        } else {
            explained.add(current.definition().name());
            compare(known, current);
        }
    }

    private boolean isTaken(TableName name) {
        return inventory.table(name).map(TableState::definition).isPresent();
    }

    private void compare(TableDefinition known, CatalogTable current) {
        Redefinition step = Redefinition.toCurrent(known, current);
        String resync = "penstock resync FILE " + known.name();
        if (current.flaw().isPresent()) {
            stop(known, current.flaw().get().refusal(known.name()));
        } else if (current.definition().membership() != known.membership()) {
            stop(
                    known,
                    PenstockException.external("Changes to " + known.name()
                                    + " may be lost: it has not been in the publication all along")
                            .remedy("Run " + resync + "."));
        } else if (!current.omittedChildren().isEmpty()) {
            stop(known, Inheritance.fault(current).orElseThrow().toFailure());
        } else if (step.mayHaveBeenUnlogged()) {
            stop(
                    known,
                    PenstockException.external("Changes to " + known.name()
                                    + " may be lost: it was rewritten, as when it is UNLOGGED for a while")
                            .remedy(
                                    "Run " + resync
                                            + ". A table that its publication lists by name cannot become UNLOGGED, and never stops so."));
        } else if (onPartitionChange != PartitionChange.IGNORE && movesRows(step)) {
            String problem = "A partition of " + known.name()
                    + " was attached, detached, dropped, truncated or rewritten, which the log does not show";
            if (onPartitionChange == PartitionChange.RELOAD) {
                reload(known, problem);
            } else {
                stop(
                        known,
                        PenstockException.external(problem)
                                .remedy("Run " + resync + ", or set on-partition-change to reload or ignore."));
            }
        } else if (!known.equals(step.after())) {
            found(known, position -> redefine(position, step));
        }
    }

    private static boolean movesRows(Redefinition step) {
        Map<Long, Long> was = step.before().files();
        Map<Long, Long> now = step.after().files();
        boolean kept = step.retypes()
                ? now.keySet().containsAll(was.keySet())
                : now.entrySet().containsAll(was.entrySet());
        return step.before().partitioned()
                && !(kept && was.keySet().containsAll(step.current().attached()));
    }

    /** Gives a table its next definition, and tells the targets if they must know. */
    static Advance<TableDefinition, Cut, Bookmark> redefine(
            DatabasePosition<TableDefinition, Cut, Bookmark> position, Redefinition step) {
        TableState<TableDefinition, Cut> was =
                position.inventory().table(step.before().name()).orElseThrow();
        TableState<TableDefinition, Cut> now = new TableState<>(
                step.after().name(), was.stage(), step.after(), was.scope(), was.steady(), was.coverage());
        return new Advance<>(
                step.event().<List<Event>>map(List::of).orElse(List.of()),
                position.with(position.inventory().without(was.name()).with(now)));
    }

    private void reload(TableDefinition known, String reason) {
        found(known, position -> {
            LOG.info("{}, so it is copied again", reason);
            return Advance.to(position.with(
                    position.inventory().table(known.name()).orElseThrow().reloading()));
        });
    }

    private void stop(TableDefinition known, PenstockException failure) {
        found(known, position -> {
            throw failure.at(known.name() + " at " + position.bookmark());
        });
    }

    private void found(
            TableDefinition known,
            Function<DatabasePosition<TableDefinition, Cut, Bookmark>, Advance<TableDefinition, Cut, Bookmark>> step) {
        findings.add(new Finding(known.name(), known, step));
    }
}
