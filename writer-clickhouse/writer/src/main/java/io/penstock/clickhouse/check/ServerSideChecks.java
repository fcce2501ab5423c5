package io.penstock.clickhouse.check;

import static java.util.stream.Collectors.joining;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.engine.WritePlan;
import io.penstock.clickhouse.owner.OwnershipGuard;
import io.penstock.clickhouse.owner.TableClaim;
import io.penstock.clickhouse.payload.ViewStep;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.ReceivingTables;
import io.penstock.clickhouse.table.SyncSettings;
import io.penstock.clickhouse.table.TableClause;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableValidator;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TopologyCache;
import io.penstock.clickhouse.view.CurrentViews;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The checks of a table that only a server can make. */
final class ServerSideChecks {
    private final QueryRunner queries;
    private final Findings findings;
    private final OwnershipGuard ownership;
    private final ClickHouseCatalog tables;
    private final TableValidator validator;
    private final Deduplication deduplication;
    private final SyncSettings durability;
    private final GrantChecks grants;
    private final Map<String, Boolean> databases = new HashMap<>();
    private final Set<String> asked = new HashSet<>();

    ServerSideChecks(QueryRunner queries, OwnershipGuard ownership, Findings findings) {
        this.ownership = ownership;
        this.queries = queries;
        this.findings = findings;
        tables = new ClickHouseCatalog(queries);
        validator = new TableValidator(queries);
        deduplication = new Deduplication(queries);
        durability = new SyncSettings(queries);
        grants = new GrantChecks(queries);
    }

    boolean hasRows(TargetTable table) {
        return tables.hasRows(table);
    }

    void checkGrants(TableId table, boolean exists, TableSchema schema, Settings settings) {
        grants.need(table, "SELECT", "INSERT");
        if (!exists) {
            grants.need(table, "CREATE TABLE");
        }
        if (!exists && !databases.computeIfAbsent(table.database(), tables::hasDatabase)) {
            grants.need(table, "CREATE DATABASE");
            findings.add(Finding.note("The database " + table.database() + " will be created")
                    .fix(ClickHouseCatalog.creationOf(table.database(), TableOptions.onCluster(settings))));
        }
        if (findings.isThorough() && (schema.isChanging() || settings.isSet(TableOptions.STRATEGY))) {
            grants.want(
                    table,
                    "ALTER DELETE",
                    "ALTER UPDATE",
                    "TRUNCATE",
                    "ALTER COLUMN",
                    "ALTER MOVE PARTITION",
                    "CREATE TABLE",
                    "DROP TABLE");
        }
    }

    /** Returns the statement that the view needs, if it needs one. */
    Optional<String> checkView(ViewStep view, TargetTable table) {
        checkView(view.view(), table.id());
        return new CurrentViews(queries).statementFor(view, table);
    }

    private void checkView(TableId view, TableId table) {
        grants.need(view, "CREATE VIEW", "DROP VIEW");
        if (!view.database().equals(table.database())
                && !databases.computeIfAbsent(view.database(), tables::hasDatabase)) {
            throw PenstockException.config("The view " + view + " is to be in the database " + view.database()
                            + ", which does not exist")
                    .remedy("Create it.");
        }
    }

    /** For a view of a table that Penstock keeps beside it, and for which it needs some more privileges. */
    void checkViewWithTable(TableId view, TableId source, String... privileges) {
        grants.need(view, "SELECT", "INSERT", "CREATE TABLE");
        grants.need(view, privileges);
        checkView(view, source);
    }

    void needColumns(TableId table) {
        grants.need(table, "ALTER COLUMN");
    }

    QueryRunner queries() {
        return queries;
    }

    ClickHouseCatalog tables() {
        return tables;
    }

    /** A pipeline that is running is ahead of the state that was read, so its progress is not held against the target's. */
    void checkOwner(TargetTable table, TableSchema schema, boolean keptByKey) {
        TableClaim claim = TargetTableState.claim(table.id(), table.identity(), keptByKey, schema.name());
        findings.passes(() -> {
            if (findings.occasion() == Findings.Occasion.CHECK) {
                ownership.checkProgress(table.id().database());
            }
            ownership.checkClaim(table, claim);
        });
    }

    void checkFit(TargetTable table, Settings settings) {
        findings.passes(() -> validator.check(table, settings));
        findings.passes(() -> new TopologyCache(queries).requireSameRowsEverywhere(ReceivingTables.of(table, tables)));
    }

    /** Has the server read a planned table's clauses and settings, which is as near to creating it as a query comes. */
    void checkNew(TargetTable table, Settings settings) {
        TableDefinition definition = table.definition();
        String row = definition.columns().stream()
                .map(column -> "materialize(defaultValueOfTypeName("
                        + SqlText.literal(column.type().text()) + ")) AS " + SqlText.identifier(column.name()))
                .collect(joining(", ", "(SELECT ", ")"));
        for (TableClause clause : List.of(
                TableClause.PARTITION_BY, TableClause.PRIMARY_KEY, TableClause.ORDER_BY, TableClause.SAMPLE_BY)) {
            if (!definition.clause(clause).isEmpty()) {
                ask(
                        "EXPLAIN SELECT 1 FROM " + row + " ORDER BY " + String.join(", ", definition.clause(clause)),
                        table,
                        Option.spell(clause));
            }
        }
        if (!definition.clause(TableClause.TTL).isEmpty()) {
            ask(
                    "SELECT formatQuery("
                            + SqlText.literal(
                                    "ALTER TABLE t MODIFY TTL " + String.join(", ", definition.clause(TableClause.TTL)))
                            + ")",
                    table,
                    "ttl");
        }
        settings.find(TableOptions.SETTINGS).orElse(Map.of()).keySet().stream()
                .filter(name -> definition.family().isMergeTree()
                        && !queries.hasRows("system.merge_tree_settings WHERE name = " + SqlText.literal(name)))
                .forEach(name -> findings.add(Finding.fault(settings.invalid(
                                TableOptions.SETTINGS, "has " + name + ", which is no setting of a MergeTree table")
                        .remedy("Check its spelling against system.merge_tree_settings."))));
    }

    private void ask(String statement, TargetTable table, String key) {
        try {
            if (asked.add(statement)) {
                queries.query(statement, Map.of());
            }
        } catch (PenstockException e) {
            if (e.kind() == PenstockException.Kind.TRANSIENT) {
                throw e;
            }
            findings.add(Finding.fault(table.id() + " cannot be created. "
                            + e.getMessage().replaceFirst("(?s)\\.? [Ii]n scope SELECT .*", ""))
                    .remedy("Correct " + key + "."));
        }
    }

    /** Checks what deletes and repeated inserts need. With no plan, as when the table was refused, it goes by the engine alone. */
    void checkRepeats(TargetTable table, Optional<WritePlan> plan, Settings settings) {
        if (plan.filter(WritePlan::isKeyed).isPresent()) {
            validator.checkDeletes(table, settings, findings::add);
        }
        if (plan.filter(WritePlan::clearsBeforeRepeat).isPresent()) {
            grants.need(table.id(), "ALTER DELETE");
        }
        Deduplication.Harm harm = plan.map(chosen -> chosen.harmOfRepeats(table))
                .orElse(Deduplication.harmTo(table.definition().family()));
        ReceivingTables destinations = ReceivingTables.of(table, tables);
        deduplication.check(destinations, harm, settings, findings::add);
        if (findings.isThorough()) {
            destinations.all().forEach(each -> durability.check(each.table()).ifPresent(findings::add));
            if (TableOptions.isExactlyOnce(settings)
                    && !destinations.harmedByRepeats(harm).isEmpty()) {
                grants.want(table.id(), "CREATE TABLE", "DROP TABLE");
            }
        }
    }

    /** Adds what all the tables have in common. */
    void finish() {
        grants.findings().forEach(findings::add);
    }
}
