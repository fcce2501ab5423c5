package io.penstock.clickhouse.check;

import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.open.Ledger;
import io.penstock.clickhouse.open.TableRecord;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.NewTable;
import io.penstock.clickhouse.table.SourceView;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers for the writer from a copy of its ledger, which is never saved. */
public final class ClickHouseRehearsal implements Rehearsal {
    private final Routing routing;
    private final Ledger ledger;
    private final Optional<Server> server;
    private final Optional<Queries> queries;
    private final Outlook outlook;
    private final Optional<Ownership> ownership;
    private final Map<List<Object>, PlannedTable> shown = new HashMap<>();

    public ClickHouseRehearsal(Settings settings, PluginContext context) {
        routing = new Routing(settings);
        ledger = new Ledger(context.savedState());
        server = Server.connectIfThere(settings, "system", context.pipeline());
        queries = server.map(connected -> new Queries(connected, context));
        outlook = new Outlook(queries, ledger, context);
        ownership = queries.map(open -> new Ownership(open, context, ledger.progress()));
    }

    @Override
    public Optional<List<Column>> targetColumns(TableName source) {
        Route route = routing.route(source);
        return route.fixedTarget()
                .flatMap(outlook::find)
                .map(table -> SourceView.of(
                        table.definition(), route.settings(), outlook.info().zone()));
    }

    @Override
    public void check(List<ExpectedTable> tables, Findings findings) {
        findings.add(Finding.note(
                server.map(connected -> "ClickHouse " + connected.info().version() + " at " + connected.address())
                        .orElse("The embedded ClickHouse has no data yet, and was not started")));
        Optional<ServerChecks> checks = queries.map(open -> new ServerChecks(open, ownership.orElseThrow(), findings));
        TableChecks ofTables = new TableChecks(routing, ledger, outlook, checks, findings);
        tables.forEach(table -> findings.passes(() -> ofTables.check(table)));
        checks.ifPresent(ServerChecks::finish);
    }

    @Override
    public PlannedTable table(TableSchema schema, Optional<Change> change) {
        Route route = routing.route(ledger.routedName(schema.name()));
        TableId id = route.fixedTarget().or(() -> change.map(route::target)).orElse(new TableId("?", "?"));
        return shown.computeIfAbsent(List.of(schema, id), unused -> {
            TargetTable table = outlook.find(id)
                    .map(found -> grown(found, schema, route.settings()))
                    .orElseGet(() -> outlook.plan(id, NewTable.define(schema, route.settings())));
            Map<String, String> ignored =
                    ledger.find(id).map(TableRecord::ignoredChanges).orElse(Map.of());
            return new ShownTable(
                    schema,
                    table,
                    ColumnMapping.of(schema, table, route.settings(), ignored),
                    outlook.info().codecs(),
                    route.settings().get(TableOptions.OUT_OF_RANGE));
        });
    }

    /** A table that the pipeline writes, or would create, gets the columns that its source has gained. */
    private TargetTable grown(TargetTable table, TableSchema schema, Settings settings) {
        boolean follows = (!Outlook.exists(table) || ledger.find(table.id()).isPresent())
                && settings.get(TableOptions.ON_SCHEMA_CHANGE) == TableOptions.OnSchemaChange.APPLY
                && settings.get(TableOptions.MATCH_COLUMNS) == TableOptions.MatchColumns.NAME;
        if (!follows) {
            return table;
        }
        Definition definition = table.definition();
        List<TargetColumn> columns = new ArrayList<>(definition.columns());
        for (Column column : schema.columns()) {
            ColumnMapping.targetNames(column.name(), settings).stream()
                    .filter(definition::lacks)
                    .forEach(name -> columns.add(TargetColumn.plain(
                            name, NewTable.typeOf(name, column, false, definition.family(), settings))));
        }
        return outlook.withColumns(table, columns);
    }

    @Override
    public void close() {
        server.ifPresent(Server::close);
    }
}
