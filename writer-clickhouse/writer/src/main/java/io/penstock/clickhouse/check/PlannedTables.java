package io.penstock.clickhouse.check;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerInfo;
import io.penstock.clickhouse.resolve.UnrecordedTables;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.DottedArrays;
import io.penstock.clickhouse.table.ReplacedTableDesigner;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableDesigner;
import io.penstock.clickhouse.table.TablePlacement;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TopologyCache;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The tables as they would be: those that the server has, and those that the writer would create. */
final class PlannedTables {
    /** A table with no identity is yet to be created. */
    private final Map<TableId, Optional<TargetTable>> known = new HashMap<>();

    private final Optional<QueryRunner> queries;
    private final Optional<ClickHouseCatalog> tables;
    private final Optional<UnrecordedTables> unrecorded;
    private final Optional<TopologyCache> topology;
    private final WriterState writerState;

    /** There is nobody to query where the embedded ClickHouse has yet to run for the first time. */
    PlannedTables(Optional<QueryRunner> queries, WriterState writerState, PluginContext context) {
        this.unrecorded = queries.map(open -> new UnrecordedTables(open, writerState, context));
        this.queries = queries;
        this.tables = queries.map(ClickHouseCatalog::new);
        this.topology = queries.map(TopologyCache::new);
        this.writerState = writerState;
    }

    static boolean exists(TargetTable table) {
        return !table.identity().isEmpty();
    }

    ServerInfo info() {
        return queries.map(QueryRunner::info).orElseGet(ServerInfo::ofEmbedded);
    }

    /** The table of a name, unless that is free or is held only by what a dropped source or a crash left. */
    Optional<TargetTable> find(TableId id) {
        return known.computeIfAbsent(id, unused -> {
            if (writerState.find(id).filter(TargetTableState::isLeftover).isPresent()) {
                writerState.forget(id);
                return Optional.empty();
            }
            return tables.flatMap(server -> server.describe(id))
                    .filter(table -> !unrecorded.orElseThrow().contains(table));
        });
    }

    boolean replicatesDefinitions(String database) {
        return topology.filter(known -> known.replicatesDefinitions(database)).isPresent();
    }

    TablePlacement placementOf(TableId id, Settings settings) {
        return topology.map(known -> known.placementIn(id.database(), settings)).orElse(TablePlacement.ON_ONE_SERVER);
    }

    /** Takes a table as created from now on. */
    TargetTable plan(TableId id, TableSchema schema, Settings settings) {
        TableDefinition designed = TableDesigner.define(schema, settings, placementOf(id, settings));
        TableDefinition definition = DottedArrays.separated(designed, info().separatesDottedArrays());
        TargetTable table = withColumns(
                new TargetTable(id, "", definition, Optional.empty(), List.of(), false, 0), definition.columns());
        known.put(id, Optional.of(table));
        return table;
    }

    /** An existing table as a load would replace it, if that chooses its columns again. */
    Optional<TargetTable> retyped(
            TargetTable table, TableSchema schema, SnapshotBoundary.Scope scope, Settings settings) {
        return tables.flatMap(server -> ReplacedTableDesigner.redesign(table, schema, scope, settings, server))
                .map(definition -> withColumns(table, definition.columns()));
    }

    /** The table with other columns, of which the new ones may have types that a user wrote. */
    TargetTable withColumns(TargetTable table, List<TargetColumn> columns) {
        TableDefinition was = table.definition();
        List<TargetColumn> canonicalType = columns.stream()
                .map(column -> exists(table) && was.columns().contains(column)
                        ? column
                        : column.withType(canonicalType(table.id(), column)))
                .toList();
        return new TargetTable(
                table.id(),
                table.identity(),
                new TableDefinition(canonicalType, was.engine(), was.clauses(), was.settings()),
                table.sharding(),
                table.views(),
                table.hasExtras(),
                table.averageRowBytes(),
                table.mark());
    }

    /** The server knows other names for some types, and a user may have written one of those. */
    private ColumnType canonicalType(TableId id, TargetColumn column) {
        if (hasCodec(column.type())) {
            return column.type();
        }
        return tables.orElseThrow(() -> PenstockException.config("The type " + column.type() + " of " + id + "."
                                + column.name() + " cannot be looked up before the embedded ClickHouse has run")
                        .remedy("Write it as ClickHouse prints it, such as Decimal(18, 2) for Decimal64(2)."))
                .spell(column.type());
    }

    private boolean hasCodec(ColumnType type) {
        try {
            return info().codecs().of(type).isPresent();
        } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
            return false;
        }
    }
}
