package io.penstock.clickhouse.open;

import io.penstock.clickhouse.commit.Script;
import io.penstock.clickhouse.commit.Statement;
import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.share.SharedTables;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.NewTable;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a source table at a target table: finds or creates that, and makes sure that the ledger still speaks of it. */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

    private final Queries queries;
    private final Tables tables;
    private final Survey survey;
    private final Ledger ledger;
    private final Ownership ownership;
    private final UnrecordedTables unrecorded;
    private final Claims claims;
    private final Optional<SharedTables> shared;

    /** Something else may have written to a table while the pipeline was stopped. */
    private final Set<TableId> seenInThisRun = new HashSet<>();

    Admission(WriterServices services, Survey survey, Optional<SharedTables> shared) {
        this.survey = survey;
        this.shared = shared;
        this.queries = services.queries();
        this.tables = services.tables();
        this.ledger = services.ledger();
        this.ownership = services.ownership();
        this.unrecorded = services.unrecorded();
        this.claims = new Claims(ledger);
    }

    /**
     * Finds or creates the table, and brings its record up to date.
     *
     * @param beforeCreating may refuse the table that is about to be created
     */
    TargetTable admit(TableSchema schema, Route route, TableId id, Consumer<TargetTable> beforeCreating) {
        Optional<TargetTable> leftover = clearLeftover(id, route.settings());
        Optional<TableRecord> known = ledger.find(id);
        known.ifPresent(record -> claims.checkSharing(record, schema, route, id));
        Optional<TargetTable> found =
                survey.describe(id).filter(existing -> !dropIfUnrecorded(existing, schema, route));
        unrecorded.record(id);
        TargetTable table = found.orElseGet(() -> {
            claims.checkCreatable(schema, route, id);
            claims.written(id)
                    .ifPresent(lost -> LOG.warn(
                            "{} is gone. It is created anew, and rows that were written before are not sent again",
                            id));
            Settings settings = leftover.map(old -> Succession.settings(old, schema, route.settings()))
                    .orElse(route.settings());
            return create(schema, settings, id, beforeCreating);
        });
        ownership.check(table, TableRecord.claim(id, table.identity(), false, schema.name()));
        route.fixedTarget().ifPresent(unused -> followRerouting(schema, id));
        TableRecord record = known.orElseGet(TableRecord::new);
        boolean unknown = known.isEmpty() || (!record.identity.isEmpty() && !record.identity.equals(table.identity()));
        if (unknown) {
            boolean hasRows = queries.hasRows(id.sql());
            if (known.isPresent() && !hasRows && shared.isEmpty()) {
                claims.checkReplacement(schema, id, record);
            }
            known.ifPresent(unused -> LOG.warn(
                    "{} was replaced since this pipeline last wrote to it. Rows that it lacks are not sent again", id));
            record.rows(hasRows ? TableRecord.Rows.UNKNOWN : TableRecord.Rows.OWN);
        }
        if (seenInThisRun.add(id) || unknown) {
            record.countAbove(survey.highestVersion(table));
        }
        if (shared.isPresent()) {
            record.rows(TableRecord.Rows.UNKNOWN);
        }
        record.identity = table.identity();
        record.sources().add(ledger.routedName(schema.name()));
        ledger.put(id, record);
        return shared.map(each -> each.fit(schema, table, route.settings(), record.ignoredChanges()))
                .orElse(table);
    }

    /** Drops the empty table that a crash left, if the source's columns now call for another. */
    private boolean dropIfUnrecorded(TargetTable table, TableSchema schema, Route route) {
        Settings settings = route.settings();
        if (!unrecorded.contains(table)
                || spelt(NewTable.define(schema, settings), settings)
                        .equals(table.definition().columns())) {
            return false;
        }
        ownership.check(table, TableRecord.claim(table.id(), table.identity(), true, schema.name()));
        LOG.info(
                "{} was created just before a crash and is still empty, so it is created again with today's columns",
                table.id());
        Statement drop = Script.drop(table.id(), TableOptions.onCluster(settings));
        queries.query(drop.sql(), drop.settings());
        return true;
    }

    /** A new table's columns, as the server will describe them. */
    private List<TargetColumn> spelt(Definition definition, Settings settings) {
        Set<String> byUser =
                settings.find(TableOptions.COLUMN_TYPES).orElse(Map.of()).keySet();
        return definition.columns().stream()
                .map(column -> byUser.contains(column.name()) ? column.withType(tables.spell(column.type())) : column)
                .toList();
    }

    /** The settings now send a source elsewhere. That is right only if the user has taken its earlier rows there too. */
    private void followRerouting(TableSchema schema, TableId id) {
        TableName source = ledger.routedName(schema.name());
        for (TableId former : claims.formerTargets(schema, id)) {
            TableRecord record = ledger.find(former).orElseThrow();
            LOG.warn("{} was written to {}, and now goes to {}. Earlier rows are not sent again", source, former, id);
            record.sources().remove(source);
            if (record.sources().isEmpty()) {
                ledger.forget(former);
            }
        }
    }

    /** Renames aside, and returns, the table that a dropped source left under this name. The identity tells if that is done. */
    Optional<TargetTable> clearLeftover(TableId id, Settings settings) {
        return ledger.find(id).filter(TableRecord::isLeftover).flatMap(record -> {
            TableId aside = id.sibling("dropped_" + Integer.toHexString(record.identity.hashCode()));
            queries.call(node -> {
                if (tables.describe(id)
                        .filter(table -> table.identity().equals(record.identity))
                        .isPresent()) {
                    node.query(
                            "RENAME TABLE " + id.sql() + " TO " + aside.sql() + TableOptions.onCluster(settings),
                            Map.of());
                    LOG.info("Renamed {}, whose source was dropped, to {}: its name is in use again", id, aside);
                }
                return true;
            });
            ledger.forget(id);
            survey.forget(id);
            return tables.describe(aside);
        });
    }

    /** The table in which a load is staged, given the columns that a user has added to its target, or retyped, meanwhile. */
    TargetTable staging(TargetTable target, TableRecord.Load load, Settings settings) {
        TableId id = OpenTables.staging(target.id());
        if (load.reshaped()) {
            return tables.describe(id)
                    .orElseThrow(() -> PenstockException.external(
                                    id + " is gone, and with it part of a new copy of " + target.id())
                            .remedy("Run 'penstock resync' for that table again."));
        }
        tables.describe(id)
                .ifPresent(staging -> target.definition().columns().stream()
                        .filter(column -> !staging.definition().columns().contains(column))
                        .forEach(column -> queries.query(
                                "ALTER TABLE " + id.sql() + TableOptions.onCluster(settings)
                                        + (staging.definition()
                                                        .column(column.name())
                                                        .isPresent()
                                                ? " MODIFY COLUMN "
                                                : " ADD COLUMN IF NOT EXISTS ")
                                        + column.sql(),
                                Map.of("alter_sync", "2"))));
        return target.copyAs(id);
    }

    private TargetTable create(
            TableSchema schema, Settings settings, TableId id, Consumer<TargetTable> beforeCreating) {
        Definition definition = NewTable.define(schema, settings);
        // Only the server can spell out a type that the user wrote.
        if (!settings.isSet(TableOptions.COLUMN_TYPES)) {
            beforeCreating.accept(new TargetTable(id, "", definition, Optional.empty(), List.of(), false, 0));
        }
        ownership.forgetFormer(id);
        String onCluster = TableOptions.onCluster(settings);
        return shared.map(each ->
                        tables.create(id, each.define(definition, schema, settings), onCluster, SharedTables.COMMENT))
                .orElseGet(() ->
                        tables.create(id, definition, onCluster, unrecorded.markFor(spelt(definition, settings))));
    }
}
