package io.penstock.clickhouse.table;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.ParameterizedName;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the server about tables, and creates them. */
public final class ClickHouseCatalog implements ServerLookups {
    /** SQL for a row of {@code system.tables}. Not every database gives its tables a UUID, but their paths differ too. */
    public static final String IDENTITY = "if(empty(uuid), toString(data_paths), toString(uuid))";

    private static final Logger LOG = LoggerFactory.getLogger(ClickHouseCatalog.class);
    private static final Set<String> EXTRAS =
            Set.of("CODEC", "INDEX", "CONSTRAINT", "PROJECTION", "COMMENT", "STATISTICS", "TTL", "SETTINGS");

    private final QueryRunner queries;

    public ClickHouseCatalog(QueryRunner queries) {
        this.queries = queries;
    }

    public Optional<TargetTable> describe(TableId id) {
        return describeOwn(id)
                .map(table -> table.definition().family() == EngineFamily.DISTRIBUTED ? withLocalTable(table) : table);
    }

    /** Those of the tables that exist and are not Distributed. */
    public List<TargetTable> describeLocal(Collection<TableId> ids) {
        return describeOwn(ids).stream()
                .filter(table -> table.definition().family() != EngineFamily.DISTRIBUTED)
                .toList();
    }

    private Optional<TargetTable> describeOwn(TableId id) {
        return describeOwn(List.of(id)).stream().findFirst();
    }

    private List<TargetTable> describeOwn(Collection<TableId> ids) {
        List<List<String>> rows = queries.rows("SELECT " + IDENTITY
                + ", engine, engine_full, partition_key, primary_key, sorting_key, sampling_key, create_table_query,"
                + " toString(intDiv(ifNull(total_bytes_uncompressed, 0), greatest(ifNull(total_rows, 1), 1))),"
                + " toString(arrayZip(dependencies_database, dependencies_table)), database, name FROM system.tables WHERE "
                + among(ids, "name"));
        ListMultimap<TableId, TargetColumn> columns = rows.isEmpty() ? ImmutableListMultimap.of() : columns(ids);
        Set<TableId> wanted = Set.copyOf(ids);
        List<TargetTable> tables = new ArrayList<>();
        for (List<String> row : rows) {
            TableId id = new TableId(row.get(10), row.get(11));
            if (wanted.contains(id)) {
                tables.add(parse(id, row, columns.get(id)));
            }
        }
        return tables;
    }

    /** Two plain lists, by which the server skips all other tables. A name may thus match in more than its own database. */
    private static String among(Collection<TableId> ids, String nameColumn) {
        return oneOf("database", ids.stream().map(TableId::database)) + " AND "
                + oneOf(nameColumn, ids.stream().map(TableId::name));
    }

    private static String oneOf(String column, Stream<String> values) {
        List<String> literals = values.distinct().map(SqlText::literal).toList();
        return column + (literals.size() == 1 ? " = " + literals.get(0) : " IN (" + String.join(", ", literals) + ")");
    }

    private ListMultimap<TableId, TargetColumn> columns(Collection<TableId> ids) {
        return queries
                .rows("SELECT name, type, default_kind, default_expression, database, table FROM system.columns WHERE "
                        + among(ids, "table") + " ORDER BY position")
                .stream()
                .collect(ImmutableListMultimap.toImmutableListMultimap(
                        row -> new TableId(row.get(4), row.get(5)),
                        row -> new TargetColumn(
                                row.get(0),
                                ColumnType.parse(row.get(1)),
                                row.get(2).isEmpty() ? TargetColumn.Kind.PLAIN : TargetColumn.Kind.valueOf(row.get(2)),
                                row.get(3))));
    }

    private static TargetTable parse(TableId id, List<String> row, List<TargetColumn> columns) {
        String engineFull = row.get(2);
        Map<TableClause, List<String>> clauses = Map.of(
                TableClause.PARTITION_BY, SqlExpressions.elements(row.get(3)),
                TableClause.PRIMARY_KEY, SqlExpressions.elements(row.get(4)),
                TableClause.ORDER_BY, SqlExpressions.elements(row.get(5)),
                TableClause.SAMPLE_BY, SqlExpressions.split(row.get(6)),
                TableClause.TTL, SqlExpressions.split(SqlExpressions.clause(engineFull, "TTL", "SETTINGS")));
        Map<String, String> settings = SqlExpressions.split(SqlExpressions.clause(engineFull, "SETTINGS")).stream()
                .map(SqlExpressions::firstAndRest)
                .collect(toMap(
                        Map.Entry::getKey,
                        setting -> setting.getValue().substring(1).strip(),
                        (first, last) -> last));
        TableDefinition definition = new TableDefinition(
                columns,
                new ParameterizedName(
                        row.get(1), ParameterizedName.parse(engineFull).arguments()),
                clauses,
                settings);
        List<TableId> views = SqlExpressions.split(
                        row.get(9).substring(1, row.get(9).length() - 1))
                .stream()
                .map(SqlExpressions::elements)
                .map(pair -> new TableId(SqlExpressions.unquote(pair.get(0)), SqlExpressions.unquote(pair.get(1))))
                .toList();
        boolean hasExtras =
                SqlExpressions.mentions(CreationMark.removeFrom(row.get(7)).replace(engineFull, ""), EXTRAS);
        return new TargetTable(
                id,
                row.get(0),
                definition,
                Optional.empty(),
                views,
                hasExtras,
                Long.parseLong(row.get(8)),
                CreationMark.findIn(row.get(7)));
    }

    private TargetTable withLocalTable(TargetTable distributed) {
        List<String> arguments = distributed.definition().engine().arguments();
        String database = SqlExpressions.unquote(arguments.get(1));
        TableId localId = new TableId(
                database.isEmpty() ? distributed.id().database() : database, SqlExpressions.unquote(arguments.get(2)));
        TargetTable local = describeOwn(localId)
                .orElseThrow(() -> PenstockException.config(distributed.id() + " is Distributed over " + localId
                                + ", which this server does not have")
                        .remedy("Point the url at one of the cluster's own nodes."));
        String cluster = expandMacros(SqlExpressions.unquote(arguments.get(0)));
        int shards =
                Integer.parseInt(queries.column("SELECT toString(max(shard_num)) FROM system.clusters WHERE cluster = "
                                + SqlText.literal(cluster))
                        .get(0));
        TableDefinition inner = local.definition();
        // A column that the Distributed table leaves out is filled by the local one, and cannot be written.
        List<TargetColumn> columns = new ArrayList<>(distributed.definition().columns());
        inner.columns().stream()
                .filter(column -> !column.isInsertable()
                        && distributed.definition().column(column.name()).isEmpty())
                .forEach(columns::add);
        return new TargetTable(
                distributed.id(),
                distributed.identity() + local.identity(),
                new TableDefinition(columns, inner.engine(), inner.clauses(), inner.settings()),
                Optional.of(new TargetTable.Sharding(
                        cluster, localId, arguments.size() > 3 ? arguments.get(3) : "", shards)),
                local.views(),
                true,
                local.averageRowBytes());
    }

    String expandMacros(String name) {
        return name.startsWith("{") && name.endsWith("}")
                ? queries.column("SELECT getMacro(" + SqlText.literal(name.substring(1, name.length() - 1)) + ")")
                        .get(0)
                : name;
    }

    /** The table that a materialized view writes to, and its query. */
    record ViewTarget(TargetTable table, String query) {}

    /** Empty unless the user may see both the view and its table. */
    Optional<ViewTarget> targetOf(TableId view) {
        return queries
                .rows(
                        "SELECT create_table_query, toString(uuid), as_select FROM system.tables WHERE engine = 'MaterializedView' AND "
                                + view.condition("name"))
                .stream()
                .findFirst()
                .flatMap(row -> {
                    String to = SqlExpressions.clause(
                            SqlExpressions.clause(row.get(0), "VIEW", "(", "AS", "ENGINE"), "TO", "INNER");
                    TableId id = to.isEmpty()
                            ? new TableId(view.database(), ".inner_id." + row.get(1))
                            : SqlExpressions.asTable(to);
                    return describe(id).map(table -> new ViewTarget(table, row.get(2)));
                });
    }

    /**
     * Those of the tables whose definition was written within the last so many seconds. If a materialized view's was, so are all that
     * feed one.
     */
    public Set<TableId> alteredLately(Collection<TableId> tables, long seconds) {
        String lately = "metadata_modification_time >= now() - " + seconds;
        return queries
                .rows("SELECT database, name FROM system.tables WHERE "
                        + oneOf("database", tables.stream().map(TableId::database))
                        + " AND (" + lately + " OR notEmpty(dependencies_table) AND"
                        + " (SELECT count() FROM system.tables WHERE engine = 'MaterializedView' AND " + lately
                        + ") > 0)")
                .stream()
                .map(row -> new TableId(row.get(0), row.get(1)))
                .filter(tables::contains)
                .collect(toSet());
    }

    @Override
    public boolean separatesDottedArrays() {
        return queries.info().separatesDottedArrays();
    }

    @Override
    public ColumnType spell(ColumnType type) {
        return ColumnType.parse(
                queries.column("SELECT toTypeName(defaultValueOfTypeName(" + SqlText.literal(type.text()) + "))")
                        .get(0));
    }

    @Override
    public Set<String> preservedColumns(TargetTable table) {
        return OriginalValues.columnIn(table.definition()).stream()
                .flatMap(column -> QueryRunner.rows(
                        "SELECT DISTINCT arrayJoin(mapKeys(" + SqlText.identifier(column) + ")) FROM "
                                + table.latestRows("1"),
                        sql -> queries.call(node -> new SyncedReader(node, table).query(sql, true)))
                        .stream())
                .map(row -> row.get(0))
                .collect(toSet());
    }

    @Override
    public boolean fits(TableId table, TargetColumn column, ColumnType type) {
        Optional<String> overflow = FineTimes.overflow(column, type);
        if (overflow.isEmpty()) {
            return true;
        }
        // An ALTER may also convert the rows that are only masked as deleted.
        String sql = "SELECT 1 FROM " + table.sql() + " WHERE " + overflow.get()
                + " LIMIT 1 SETTINGS apply_deleted_mask = 0";
        List<TargetTable> synced = describe(table).stream().toList();
        return queries.call(node -> new SyncedReader(node, synced).query(sql, true)).length == 0;
    }

    /**
     * Makes a change that keeps every value. The server converts the old ones in the background, and as they are read until then. Only a table
     * with replicas is waited for, since nothing short of that shows that each has the new columns.
     */
    public void alter(TableId id, String action, String onCluster) {
        LOG.info("Altering {}: {}", id, action);
        boolean hasReplicas = queries.column("SELECT engine FROM system.tables WHERE " + id.condition("name")).stream()
                .anyMatch(engine -> EngineName.of(engine).usesKeeper());
        queries.call(node -> queries.server()
                .change(
                        node,
                        "ALTER TABLE " + id.sql() + onCluster + " " + action,
                        Map.of("alter_sync", hasReplicas ? "2" : "0"),
                        true));
    }

    /** Whether a table that is not Distributed still has the columns that it was described with. */
    public boolean isCurrent(TargetTable table) {
        return columns(List.of(table.id()))
                .get(table.id())
                .equals(table.definition().columns());
    }

    /** Creates the database only if it is missing, since a user who may create tables often may not create databases. */
    public void createDatabase(String database, String onCluster) {
        if (!hasDatabase(database)) {
            queries.change(creationOf(database, onCluster), Map.of());
        }
    }

    /** Empty if there is no such table or view. */
    public Optional<String> commentOf(TableId id) {
        return queries.column("SELECT comment FROM system.tables WHERE " + id.condition("name")).stream()
                .findFirst();
    }

    public boolean exists(TableId id) {
        return queries.hasRows("system.tables WHERE " + id.condition("name"));
    }

    public boolean hasRows(TargetTable table) {
        String query = "SELECT 1 FROM " + table.id().sql() + " LIMIT 1";
        return queries.call(node -> new SyncedReader(node, table).query(query, false)).length > 0;
    }

    public boolean hasRows(TableId id) {
        return describe(id).filter(this::hasRows).isPresent();
    }

    public boolean hasDatabase(String database) {
        return queries.hasRows("system.databases WHERE name = " + SqlText.literal(database));
    }

    public static String creationOf(String database, String onCluster) {
        return "CREATE DATABASE IF NOT EXISTS " + SqlText.identifier(database) + onCluster;
    }

    public TargetTable create(TableId id, TableDefinition definition, String onCluster, String comment) {
        createDatabase(id.database(), onCluster);
        String statement = definition.create(id, onCluster, comment);
        try {
            queries.change(statement, Map.of());
        } catch (PenstockException e) {
            throw e.remedy().isPresent()
                    ? e
                    : e.at("creating " + id).remedy("Check the table's settings. The statement was: " + statement);
        }
        LOG.info("Created {} with the engine {}", id, definition.engine().name());
        return describe(id)
                .orElseThrow(() -> PenstockException.external(id + " was created, but cannot be seen")
                        .remedy("Grant SELECT on it."));
    }
}
