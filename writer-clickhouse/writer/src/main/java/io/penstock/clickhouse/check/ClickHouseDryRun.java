package io.penstock.clickhouse.check;

import com.google.common.collect.Maps;
import io.penstock.clickhouse.client.ClickHouseClient;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRoute;
import io.penstock.clickhouse.config.TableRouting;
import io.penstock.clickhouse.load.MirrorRules;
import io.penstock.clickhouse.owner.OwnershipGuard;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.ReplacedTableDesigner;
import io.penstock.clickhouse.table.SourceFacingColumns;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableDesigner;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PluginContext;
import io.penstock.spi.check.ExpectedTable;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.event.Change;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.PlannedTable;
import io.penstock.spi.writer.Rehearsal;
import io.penstock.spi.writer.RepairObstacle;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers for the writer from a copy of its state, which is never saved. */
public final class ClickHouseDryRun implements Rehearsal {
    private final TableRouting routing;
    private final WriterState writerState;
    private final List<Rollup> rollups;
    private final Optional<ClickHouseClient> server;
    private final Optional<QueryRunner> queries;
    private final PlannedTables outlook;
    private final Optional<OwnershipGuard> ownership;
    private final Map<List<Object>, PlannedTable> shown = new HashMap<>();
    private final Map<TableName, TableSchema> firstSchemas = new HashMap<>();

    public ClickHouseDryRun(Settings settings, PluginContext context) {
        writerState = new WriterState(context.savedState());
        rollups = Rollup.allIn(settings);
        server = ClickHouseClient.connectIfThere(settings, "system", context.pipeline());
        queries = server.map(connected -> new QueryRunner(connected, context));
        outlook = new PlannedTables(queries, writerState, context);
        routing = new TableRouting(settings, outlook::replicatesDefinitions);
        ownership = queries.map(open -> new OwnershipGuard(open, context, writerState.progress()));
    }

    @Override
    public Optional<List<Column>> targetColumns(TableName source) {
        TableRoute route = routing.route(source);
        return route.fixedTarget()
                .flatMap(outlook::find)
                .filter(table -> !ReplacedTableDesigner.applies(table, route.settings()))
                .map(table -> SourceFacingColumns.of(
                        table.definition(), route.settings(), outlook.info().zone()));
    }

    @Override
    public void check(List<ExpectedTable> tables, Findings findings) {
        findings.add(Finding.note(
                server.map(connected -> "ClickHouse " + connected.info().version() + " at " + connected.address())
                        .orElse("The embedded ClickHouse has no data yet, and was not started")));
        Optional<ServerSideChecks> checks =
                queries.map(open -> new ServerSideChecks(open, ownership.orElseThrow(), findings));
        DerivedTableChecks derived = new DerivedTableChecks(rollups, writerState, checks, findings);
        TableChecks ofTables = new TableChecks(routing, writerState, outlook, checks, derived, findings);
        tables.forEach(table -> findings.passes(() -> ofTables.check(table)));
        derived.finish();
        checks.ifPresent(ServerSideChecks::finish);
    }

    @Override
    public Optional<RepairObstacle> obstacleToRepair(TableName source) {
        TableRoute route = routing.route(writerState.routedName(source));
        Optional<TargetTable> table = route.fixedTarget().flatMap(outlook::find);
        return new MirrorRules(
                        source,
                        route,
                        table,
                        writerState,
                        () -> new ClickHouseCatalog(queries.orElseThrow()).hasRows(table.orElseThrow()))
                .obstacle();
    }

    @Override
    public PlannedTable table(TableSchema schema, Optional<Change> change) {
        TableRoute route = routing.route(writerState.routedName(schema.name()));
        TableId id = route.fixedTarget().or(() -> change.map(route::target)).orElse(new TableId("?", "?"));
        TableSchema first = firstSchemas.computeIfAbsent(schema.name(), unused -> schema);
        return shown.computeIfAbsent(List.of(schema, id), unused -> {
            TargetTable table = outlook.find(id)
                    .map(found -> grown(found, first, schema, route.settings()))
                    .orElseGet(() -> outlook.plan(id, schema, route.settings()));
            Map<String, String> ignored =
                    writerState.find(id).map(TargetTableState::ignoredChanges).orElse(Map.of());
            return new PreviewTable(
                    schema,
                    table,
                    ColumnMapping.of(schema, table, route.settings(), ignored),
                    outlook.info().codecs(),
                    route.settings());
        });
    }

    /** A table that the pipeline writes, or would create, gets the columns that its source has gained, and the types that have widened since its first rows. */
    private TargetTable grown(TargetTable table, TableSchema first, TableSchema schema, Settings settings) {
        boolean follows =
                (!PlannedTables.exists(table) || writerState.find(table.id()).isPresent())
                        && settings.get(TableOptions.ON_SCHEMA_CHANGE) == TableOptions.OnSchemaChange.APPLY
                        && settings.get(TableOptions.MATCH_COLUMNS) == TableOptions.MatchColumns.NAME;
        if (!follows) {
            return table;
        }
        TableDefinition definition = table.definition();
        Map<String, TargetColumn> columns =
                new LinkedHashMap<>(Maps.uniqueIndex(definition.columns(), TargetColumn::name));
        for (Column column : schema.columns()) {
            boolean hasChanged =
                    first.columns().stream().anyMatch(old -> old.name().equals(column.name()) && !old.equals(column));
            ColumnMapping.targetNames(column.name(), settings).stream()
                    .filter(name -> hasChanged || definition.lacks(name))
                    .forEach(name -> columns.put(
                            name,
                            TargetColumn.plain(
                                    name, TableDesigner.typeOf(name, column, false, definition.family(), settings))));
        }
        return outlook.withColumns(table, List.copyOf(columns.values()));
    }

    @Override
    public void close() {
        server.ifPresent(ClickHouseClient::close);
    }
}
