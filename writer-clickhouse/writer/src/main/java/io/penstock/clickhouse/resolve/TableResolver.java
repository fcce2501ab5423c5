package io.penstock.clickhouse.resolve;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRoute;
import io.penstock.clickhouse.owner.OwnershipGuard;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.share.SharingPolicy;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.DottedArrays;
import io.penstock.clickhouse.table.ReceivingTables;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableDesigner;
import io.penstock.clickhouse.table.TablePlacement;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TopologyCache;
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

/** Finds or creates the target table of a source table, and makes sure that it is the one that the writer's state knows. */
public final class TableResolver {
    private static final Logger LOG = LoggerFactory.getLogger(TableResolver.class);

    private final QueryRunner queries;
    private final ClickHouseCatalog tables;
    private final TableMetadataCache metadata;
    private final WriterState writerState;
    private final OwnershipGuard ownership;
    private final UnrecordedTables unrecorded;
    private final TableAssignmentRules rules;
    private final SharingPolicy sharing;
    private final TopologyCache topology;

    /** Something else may have written to a table while the pipeline was stopped. */
    private final Set<TableId> seenInThisRun = new HashSet<>();

    public TableResolver(
            QueryRunner queries,
            ClickHouseCatalog tables,
            TableMetadataCache metadata,
            WriterState writerState,
            OwnershipGuard ownership,
            UnrecordedTables unrecorded,
            SharingPolicy sharing) {
        this.queries = queries;
        this.tables = tables;
        this.metadata = metadata;
        this.writerState = writerState;
        this.ownership = ownership;
        this.unrecorded = unrecorded;
        this.sharing = sharing;
        this.topology = new TopologyCache(queries);
        this.rules = new TableAssignmentRules(writerState);
    }

    /**
     * Finds or creates the table, and brings its record up to date.
     *
     * @param beforeCreating may refuse the table that is about to be created
     */
    public TargetTable findOrCreate(
            TableSchema schema, TableRoute route, TableId id, Consumer<TargetTable> beforeCreating) {
        TableAssignmentRules.checkName(schema.name(), id);
        Optional<TargetTable> leftover = clearLeftover(id, route.settings());
        Optional<TargetTableState> known = writerState.find(id);
        known.ifPresent(state -> rules.checkSharing(state, schema, route, id));
        Optional<TargetTable> found =
                metadata.describe(id).filter(existing -> !dropIfUnrecorded(existing, schema, route));
        found.ifPresent(existing -> topology.requireSameRowsEverywhere(ReceivingTables.of(existing, tables)));
        unrecorded.record(id);
        TargetTable table = found.orElseGet(() -> {
            rules.checkCreatable(schema, route, id);
            rules.written(id)
                    .ifPresent(lost -> LOG.warn(
                            "{} is gone. It is created anew, and rows that were written before are not sent again",
                            id));
            Settings settings = leftover.map(old -> InheritedSettings.settings(old, schema, route.settings()))
                    .orElse(route.settings());
            return create(schema, settings, id, beforeCreating);
        });
        ownership.check(table, TargetTableState.claim(id, table.identity(), false, schema.name()));
        route.fixedTarget().ifPresent(unused -> followRerouting(schema, id));
        TargetTableState state = known.orElseGet(TargetTableState::new);
        boolean unknown = known.isEmpty() || (!state.identity.isEmpty() && !state.identity.equals(table.identity()));
        if (unknown) {
            boolean hasRows = tables.hasRows(table);
            writerState.noteUnseenChange(id);
            if (known.isPresent() && !hasRows && !sharing.expectsRecreatedTables()) {
                rules.checkReplacement(schema, id, state);
            }
            known.ifPresent(unused -> LOG.warn(
                    "{} was replaced since this pipeline last wrote to it. Rows that it lacks are not sent again", id));
            state.contents(hasRows ? TargetTableState.Contents.UNKNOWN : TargetTableState.Contents.OWN);
        }
        if (known.isEmpty() && state.contents() == TargetTableState.Contents.OWN) {
            state.lineage(TargetTableState.Lineage.STREAMED);
        }
        if (seenInThisRun.add(id) || unknown) {
            state.raiseVersionAbove(metadata.highestVersion(table));
        }

        state.identity = table.identity();
        state.sources().add(writerState.routedName(schema.name()));
        writerState.put(id, state);
        return sharing.adopt(table, state, schema, route.settings());
    }

    /** Fails if a table that the pipeline has never opened, and is about to alter, is another's. */
    public void checkOwner(TargetTable table, TableName source) {
        TableAssignmentRules.checkName(source, table.id());
        if (writerState.find(table.id()).isEmpty()) {
            ownership.check(table, TargetTableState.claim(table.id(), table.identity(), false, source));
        }
    }

    /** Drops the empty table that a crash left, if the source's columns now call for another. */
    private boolean dropIfUnrecorded(TargetTable table, TableSchema schema, TableRoute route) {
        Settings settings = route.settings();
        if (!unrecorded.contains(table)
                || canonicalColumns(TableDesigner.define(schema, settings), settings)
                        .equals(table.definition().columns())) {
            return false;
        }
        ownership.check(table, TargetTableState.claim(table.id(), table.identity(), true, schema.name()));
        LOG.info(
                "{} was created just before a crash and is still empty, so it is created again with today's columns",
                table.id());
        StatementStep drop = BarrierScript.drop(table.id(), TableOptions.onCluster(settings));
        queries.change(drop.sql(), drop.settings());
        return true;
    }

    /** A new table's columns, as the server will describe them. */
    private List<TargetColumn> canonicalColumns(TableDefinition definition, Settings settings) {
        Set<String> byUser =
                settings.find(TableOptions.COLUMN_TYPES).orElse(Map.of()).keySet();
        return definition.columns().stream()
                .map(column -> byUser.contains(column.name()) ? column.withType(tables.spell(column.type())) : column)
                .toList();
    }

    /** The settings now send a source elsewhere. That is right only if the user has taken its earlier rows there too. */
    private void followRerouting(TableSchema schema, TableId id) {
        TableName source = writerState.routedName(schema.name());
        for (TableId former : rules.formerTargets(schema, id)) {
            TargetTableState state = writerState.find(former).orElseThrow();
            LOG.warn("{} was written to {}, and now goes to {}. Earlier rows are not sent again", source, former, id);
            state.sources().remove(source);
            if (state.sources().isEmpty()) {
                writerState.forget(former);
            }
        }
    }

    /** Renames aside, and returns, the table that a dropped source left under this name. The identity tells if that is done. */
    public Optional<TargetTable> clearLeftover(TableId id, Settings settings) {
        return writerState.find(id).filter(TargetTableState::isLeftover).flatMap(state -> {
            TableId aside = id.sibling("dropped_" + Integer.toHexString(state.identity.hashCode()));
            queries.call(node -> {
                if (tables.describe(id)
                        .filter(table -> table.identity().equals(state.identity))
                        .isPresent()) {
                    String rename =
                            "RENAME TABLE " + id.sql() + " TO " + aside.sql() + TableOptions.onCluster(settings);
                    queries.server().change(node, rename, Map.of(), false);
                    LOG.info("Renamed {}, whose source was dropped, to {}: its name is in use again", id, aside);
                }
                return true;
            });
            writerState.forget(id);
            metadata.forget(id);
            return tables.describe(aside);
        });
    }

    /** The table in which a load is staged, given the columns that a user has added to its target, or retyped, meanwhile. */
    public TargetTable staging(TargetTable target, TargetTableState.Load load, Settings settings) {
        TableId id = TargetTableState.Load.stagingTable(target.id());
        TargetTable staging = tables.describe(id)
                .orElseThrow(() -> PenstockException.external(
                                id + " is gone, and with it part of a new copy of " + target.id())
                        .remedy("Run: penstock resync FILE TABLE")
                        .untracked());
        if (load.reshaped()) {
            return staging;
        }
        target.definition().columns().stream()
                .filter(column -> !staging.definition().columns().contains(column))
                .forEach(column -> tables.alter(
                        id,
                        (staging.definition().column(column.name()).isPresent()
                                        ? "MODIFY COLUMN "
                                        : "ADD COLUMN IF NOT EXISTS ")
                                + column.sql(),
                        TableOptions.onCluster(settings)));
        return target.copyAs(id);
    }

    private TargetTable create(
            TableSchema schema, Settings settings, TableId id, Consumer<TargetTable> beforeCreating) {
        TablePlacement placement = topology.placementIn(id.database(), settings);
        TableDefinition definition = DottedArrays.separated(
                TableDesigner.define(schema, settings, placement), tables.separatesDottedArrays());
        placement.obstacleToCreating(id, definition.engineName()).ifPresent(obstacle -> {
            throw obstacle;
        });
        // Only the server can spell out a type that the user wrote.
        if (!settings.isSet(TableOptions.COLUMN_TYPES)) {
            beforeCreating.accept(new TargetTable(id, "", definition, Optional.empty(), List.of(), false, 0));
        }
        ownership.forgetFormer(id);
        TargetTable table = sharing.create(
                id, definition, schema, settings, unrecorded.markFor(canonicalColumns(definition, settings)));
        topology.requireSameRowsEverywhere(ReceivingTables.of(table, tables));
        return table;
    }
}
