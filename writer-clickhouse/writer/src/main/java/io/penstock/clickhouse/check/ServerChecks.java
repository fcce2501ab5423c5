package io.penstock.clickhouse.check;

import static java.util.stream.Collectors.joining;

import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.engine.Plan;
import io.penstock.clickhouse.open.TableRecord;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.owner.TableClaim;
import io.penstock.clickhouse.sql.Sql;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Clause;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.Destinations;
import io.penstock.clickhouse.table.Durability;
import io.penstock.clickhouse.table.Fitness;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetTable;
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
final class ServerChecks {
    private final Queries queries;
    private final Findings findings;
    private final Ownership ownership;
    private final Tables tables;
    private final Fitness fitness;
    private final Deduplication deduplication;
    private final Durability durability;
    private final Grants grants;
    private final Map<String, Boolean> databases = new HashMap<>();
    private final Set<String> asked = new HashSet<>();

    ServerChecks(Queries queries, Ownership ownership, Findings findings) {
        this.ownership = ownership;
        this.queries = queries;
        this.findings = findings;
        tables = new Tables(queries);
        fitness = new Fitness(queries);
        deduplication = new Deduplication(queries);
        durability = new Durability(queries);
        grants = new Grants(queries);
    }

    boolean hasRows(TableId table) {
        return queries.hasRows(table.sql());
    }

    void checkGrants(TableId table, boolean exists, TableSchema schema, Settings settings) {
        grants.need(table, "SELECT", "INSERT");
        if (!exists) {
            grants.need(table, "CREATE TABLE");
        }
        if (!exists && !databases.computeIfAbsent(table.database(), tables::hasDatabase)) {
            grants.need(table, "CREATE DATABASE");
            findings.add(Finding.note("The database " + table.database() + " will be created")
                    .fix(Tables.creationOf(table.database(), TableOptions.onCluster(settings))));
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

    /** A pipeline that is running is ahead of the state that was read, so its progress is not held against the target's. */
    void checkOwner(TargetTable table, TableSchema schema, boolean keptByKey) {
        TableClaim claim = TableRecord.claim(table.id(), table.identity(), keptByKey, schema.name());
        findings.passes(() -> {
            if (findings.occasion() == Findings.Occasion.CHECK) {
                ownership.checkProgress(table.id().database());
            }
            ownership.checkClaim(table, claim);
        });
    }

    void checkFit(TargetTable table, Settings settings) {
        findings.passes(() -> fitness.check(table, settings));
    }

    /** Has the server read a planned table's clauses and settings, which is as near to creating it as a query comes. */
    void checkNew(TargetTable table, Settings settings) {
        Definition definition = table.definition();
        String row = definition.columns().stream()
                .map(column -> "materialize(defaultValueOfTypeName("
                        + Sql.literal(column.type().text()) + ")) AS " + Sql.identifier(column.name()))
                .collect(joining(", ", "(SELECT ", ")"));
        for (Clause clause : List.of(Clause.PARTITION_BY, Clause.PRIMARY_KEY, Clause.ORDER_BY, Clause.SAMPLE_BY)) {
            if (!definition.clause(clause).isEmpty()) {
                ask(
                        "EXPLAIN SELECT 1 FROM " + row + " ORDER BY " + String.join(", ", definition.clause(clause)),
                        table,
                        Option.spell(clause));
            }
        }
        if (!definition.clause(Clause.TTL).isEmpty()) {
            ask(
                    "SELECT formatQuery("
                            + Sql.literal(
                                    "ALTER TABLE t MODIFY TTL " + String.join(", ", definition.clause(Clause.TTL)))
                            + ")",
                    table,
                    "ttl");
        }
        settings.find(TableOptions.SETTINGS).orElse(Map.of()).keySet().stream()
                .filter(name -> definition.family().isMergeTree()
                        && !queries.hasRows("system.merge_tree_settings WHERE name = " + Sql.literal(name)))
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
    void checkRepeats(TargetTable table, Optional<Plan> plan, Settings settings) {
        if (plan.filter(Plan::folds).isPresent()) {
            fitness.checkDeletes(table, settings, findings::add);
        }
        if (plan.filter(Plan::clearsBeforeRepeat).isPresent()) {
            grants.need(table.id(), "ALTER DELETE");
        }
        Deduplication.Harm harm = plan.map(chosen -> chosen.harmOfRepeats(table))
                .orElse(Deduplication.harmTo(table.definition().family()));
        Destinations destinations = Destinations.of(table, tables);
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
