package io.penstock.clickhouse.rollup;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.NamedExpression;
import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.KeptDeletes;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL of one rollup over one table: a SummingMergeTree that gets signed differences, and the view that adds them up.
 *
 * @param groupTypes one for each of the rollup's groups
 */
public record RollupDesign(
        Rollup rollup,
        TargetTable table,
        boolean keepsDeletes,
        List<ColumnType> groupTypes,
        List<MeasureSums> measures) {
    /** The column of a row that says whether it is added or taken away. */
    static final TargetColumn SIGN = TargetColumn.plain("__sign", ColumnType.parse("Int8"));

    private static final MeasureSums.Sum ROWS =
            new MeasureSums.Sum("__rows", "Int64", "toInt64(" + SIGN.name() + ")", true);

    /** The columns of a table that a rollup reads. */
    static List<TargetColumn> inputsOf(Rollup rollup, TableDefinition table) {
        return table.withInputs(SqlExpressions.names(String.join(", ", rollup.expressions())));
    }

    public TableId view() {
        return rollup.viewBeside(table.id());
    }

    /** Its name follows from its columns, so the view goes on showing an older one while this is built. */
    public TableId sums() {
        List<String> shape = columns().stream().map(TargetColumn::sql).toList();
        return view().sibling(RollupViews.SUMS
                + SqlText.fingerprint(Stream.concat(shape.stream(), Stream.of(rollup.fingerprint()))
                                .toList())
                        .substring(0, RollupViews.SUMS_DIGITS));
    }

    /** Where the sums of a large table are built. While it exists, the others are not to be trusted. */
    TableId nextSums() {
        return new TableId(sums().database(), sums().name() + RollupViews.NEXT);
    }

    /** With no groups there is one all the same, since the engine needs a sorting key. */
    private List<String> groups() {
        return IntStream.rangeClosed(1, Math.max(1, groupTypes.size()))
                .mapToObj(number -> "__group" + number)
                .toList();
    }

    private List<MeasureSums.Sum> allSums() {
        return Stream.concat(Stream.of(ROWS), measures.stream().flatMap(measure -> measure.sums().stream()))
                .toList();
    }

    private List<TargetColumn> columns() {
        List<ColumnType> keyTypes = groupTypes.isEmpty() ? List.of(ColumnType.parse("UInt8")) : groupTypes;
        return Stream.concat(
                        Streams.zip(groups().stream(), keyTypes.stream(), TargetColumn::plain),
                        allSums().stream().map(sum -> TargetColumn.plain(sum.name(), ColumnType.parse(sum.type()))))
                .toList();
    }

    List<String> columnNames() {
        return columns().stream().map(TargetColumn::name).toList();
    }

    public String createSums(TableId name, String onCluster) {
        return table.definition()
                .companion(EngineFamily.SUMMING, columns(), groups(), Map.of("allow_nullable_key", "1"))
                .create(name, onCluster);
    }

    public String createView(String onCluster) {
        return RollupViews.replacement(view(), onCluster, viewQuery(), comment());
    }

    /** It changes whenever the view must, or a row's shares may have. */
    String comment() {
        Stream<String> inputs = inputsOf(rollup, table.definition()).stream().map(TargetColumn::sql);
        return ViewMark.ROLLUP.comment(
                table.id(),
                SqlText.fingerprint(
                        Stream.concat(inputs, Stream.of(viewQuery())).toList()));
    }

    /** Whether the view and its sums are there, as this design has them. */
    public boolean isBuiltIn(ClickHouseCatalog tables) {
        return tables.commentOf(view()).equals(Optional.of(comment())) && tables.exists(sums());
    }

    private String viewQuery() {
        Stream<String> shown = Stream.concat(
                Streams.zip(
                        groups().stream(),
                        rollup.groups().stream(),
                        (key, group) -> key + " AS " + SqlText.identifier(group.name())),
                measures.stream()
                        .map(sums -> sums.result() + " AS "
                                + SqlText.identifier(sums.measure().name())));
        return shown.collect(joining(", ", "SELECT ", " FROM " + sums().sql()))
                + (groupTypes.isEmpty()
                        ? ""
                        : " GROUP BY " + String.join(", ", groups()) + " HAVING " + ROWS.total() + " != 0");
    }

    /** The rows that add some of a query's signed rows to the sums. */
    String differencesOf(String signedRows, String condition) {
        return addedUp(sharesOf("SELECT * FROM (" + signedRows + ") WHERE " + condition), sum -> true);
    }

    /** The rows that add some of the table's rows to the sums. */
    String sumsOf(String condition) {
        return addedUp(sharesOf(liveRows(condition)), sum -> true);
    }

    /** The rows that make the sums equal to the table's. */
    String differencesFromTable() {
        return addedUp(tableLessSums(), sum -> true);
    }

    /** A query for a text about each of the first groups that differ from the table's. */
    public String describeDifferences(int most) {
        String group = groupTypes.isEmpty()
                ? "'its one row'"
                : Streams.zip(
                                groups().stream(),
                                rollup.groups().stream(),
                                (key, each) -> SqlText.literal(each.name() + " = ") + " || ifNull(toString(" + key
                                        + "), 'NULL')")
                        .collect(joining(" || ', ' || "));
        return "SELECT " + group + " || ' (digest ' || hex(cityHash64(toString(tuple(*)))) || ')' FROM ("
                + addedUp(tableLessSums(), MeasureSums.Sum::isExact) + ") ORDER BY 1 LIMIT " + most;
    }

    private String liveRows(String condition) {
        String inputs = inputsOf(rollup, table.definition()).stream()
                .map(column -> SqlText.identifier(column.name()) + ", ")
                .collect(joining());
        return "SELECT " + inputs + "toInt8(1) AS " + SIGN.name() + " FROM "
                + table.latestRows(condition + " AND " + KeptDeletes.isLive(table.definition(), keepsDeletes));
    }

    private String tableLessSums() {
        return sharesOf(liveRows("1")) + " UNION ALL SELECT " + String.join(", ", groups())
                + allSums().stream().map(sum -> ", -" + sum.name()).collect(joining()) + " FROM " + sums().sql();
    }

    private String sharesOf(String signedRows) {
        Stream<String> keys = groupTypes.isEmpty()
                ? Stream.of("materialize(0)")
                : Streams.zip(rollup.groups().stream(), groupTypes.stream(), RollupDesign::keyOf);
        String projections = Streams.concat(
                        Streams.zip(keys, groups().stream(), (key, name) -> key + " AS " + name),
                        Stream.of(SIGN.name()),
                        measures.stream().flatMap(measure -> measure.projections(SIGN.name()).stream()))
                .collect(joining(", "));
        return "SELECT " + String.join(", ", groups())
                + allSums().stream()
                        .map(sum -> ", " + sum.share() + " AS " + sum.name())
                        .collect(joining()) + " FROM (SELECT " + projections + " FROM (" + signedRows + ") WHERE ("
                + rollup.where() + "))";
    }

    /** Adding zero turns -0 into 0. The engine takes the two for one key, and GROUP BY does not. */
    private static String keyOf(NamedExpression group, ColumnType type) {
        return "CAST((" + group.sql() + ")" + (type.name().contains("Float") ? " + 0" : "") + ", "
                + SqlText.literal(type.text()) + ")";
    }

    private String addedUp(String shares, Predicate<MeasureSums.Sum> wanted) {
        List<String> totals =
                allSums().stream().filter(wanted).map(MeasureSums.Sum::total).toList();
        String keys = String.join(", ", groups());
        return "SELECT " + keys + ", " + String.join(", ", totals) + " FROM (" + shares + ") GROUP BY " + keys
                + " HAVING " + totals.stream().map(total -> total + " != 0").collect(joining(" OR "));
    }
}
