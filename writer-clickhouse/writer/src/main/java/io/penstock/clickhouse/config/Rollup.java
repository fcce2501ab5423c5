package io.penstock.clickhouse.config;

import com.google.common.collect.Streams;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TablePattern;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One entry of {@code rollups}.
 *
 * @param where {@code 1} if the entry has none
 */
public record Rollup(
        String name, TablePattern from, String where, List<NamedExpression> groups, List<Measure> measures) {
    private static final Option<String> NAME = Option.text(
                    "name",
                    "The view to query, as `name` or `database.name`. By default, it is in its table's database.")
            .check(name -> name.matches("[^.*]+(\\.[^*]+)?"), "must name a view")
            .required();
    private static final Option<TablePattern> FROM = Option.text("from", "The source table, named as in `tables`.")
            .map(TablePattern::of)
            .required();
    private static final Option<String> WHERE = Option.text("where", "The condition for the rows that count, in SQL.")
            .map(NamedExpression::requireRepeatable);
    private static final Option<List<NamedExpression>> GROUP_BY = Option.textList(
                    "group-by", "The groups, each as `expression AS name` in SQL. With none, the rollup has one row.")
            .map(texts -> texts.stream().map(NamedExpression::parse).toList());
    private static final Option<List<Measure>> MEASURES = Option.textList(
                    "measures", "Calls of `sum`, `count`, `avg` or their `If` forms, each as `call AS name`.")
            .check(texts -> !texts.isEmpty(), "must have a measure")
            .map(texts -> texts.stream().map(Measure::parse).toList())
            .required();

    public static final Option<List<Settings>> OPTION = Option.objectList(
            "rollups",
            List.of(NAME, FROM, WHERE, GROUP_BY, MEASURES),
            "Sums, counts and averages by group, which stay right through updates and deletes.");

    public static List<Rollup> allIn(Settings target) {
        return target.find(OPTION).orElse(List.of()).stream().map(Rollup::of).toList();
    }

    private static Rollup of(Settings entry) {
        return new Rollup(
                entry.get(NAME),
                entry.get(FROM),
                entry.find(WHERE).orElse("1"),
                entry.find(GROUP_BY).orElse(List.of()),
                entry.get(MEASURES));
    }

    public static void validate(Settings target, Consumer<PenstockException> problems) {
        Set<String> names = new HashSet<>();
        for (Settings entry : target.find(OPTION).orElse(List.of())) {
            Rollup rollup = of(entry);
            if (!names.add(rollup.name)) {
                problems.accept(entry.invalid(NAME, "is that of another rollup"));
            }
            Set<String> columns = new HashSet<>();
            rollup.columnNames().stream()
                    .filter(column -> !columns.add(column))
                    .forEach(column -> problems.accept(
                            entry.invalid(MEASURES, "and group-by name the column " + column + " twice")));
        }
    }

    public TableId viewBeside(TableId table) {
        return table.resolve(name);
    }

    public List<String> columnNames() {
        return Stream.concat(
                        groups.stream().map(NamedExpression::name),
                        measures.stream().map(Measure::name))
                .toList();
    }

    /** All that is worked out for each row. */
    public List<String> expressions() {
        return Streams.concat(
                        Stream.of(where),
                        groups.stream().map(NamedExpression::sql),
                        measures.stream().flatMap(measure -> Stream.of(measure.argument(), measure.condition())))
                .toList();
    }

    /** It differs for entries whose sums do. */
    public String fingerprint() {
        return SqlText.fingerprint(expressions());
    }
}
