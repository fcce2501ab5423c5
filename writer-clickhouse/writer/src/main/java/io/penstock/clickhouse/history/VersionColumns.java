package io.penstock.clickhouse.history;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.WiderType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The actions of ALTER TABLE that make a table of versions follow its source's columns. None loses a value. It needs no server.
 *
 * @param kept its columns that hold the source's values
 */
record VersionColumns(List<TargetColumn> kept) {
    private static final String RENAMING = "__penstock_renaming";
    private static final Set<String> CONTAINERS = Set.of("Array", "Map");

    private Optional<TargetColumn> find(String name) {
        return kept.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** After these it takes rows with some columns. A column whose values do not fit its new type stays under another name. */
    List<String> toHold(List<TargetColumn> columns, BiPredicate<TargetColumn, ColumnType> fits) {
        List<String> actions = new ArrayList<>();
        for (TargetColumn wanted : columns.stream().map(HistoryDesign::asKept).toList()) {
            Optional<ColumnType> old = find(wanted.name()).map(TargetColumn::type);
            if (old.isEmpty()) {
                actions.add("ADD COLUMN IF NOT EXISTS " + wanted.sql());
            } else if (!WiderType.holds(old.get(), wanted.type())) {
                ColumnType wider =
                        converts(old.get(), wanted.type()) ? wanted.type() : WiderType.of(old.get(), wanted.type());
                actions.addAll(
                        !wider.equals(old.get()) && fits.test(wanted.withType(old.get()), wider)
                                ? List.of("MODIFY COLUMN "
                                        + wanted.withType(wider).sql())
                                : List.of(retire(wanted.name()), "ADD COLUMN IF NOT EXISTS " + wanted.sql()));
            }
        }
        return actions;
    }

    /** Whether the server turns every value of one type into the same value, or its text, in another. */
    private static boolean converts(ColumnType from, ColumnType to) {
        if (!CONTAINERS.contains(from.name())) {
            return WiderType.holds(to, from)
                    || (to.name().equals("String")
                            && !from.holdsJson()
                            && !from.name().equals("Tuple"));
        }
        return from.name().equals(to.name())
                && IntStream.range(0, from.base().arguments().size())
                        .allMatch(index -> converts(from.typeArgument(index), to.typeArgument(index))
                                && (to.typeArgument(index).isNullable()
                                        || !from.typeArgument(index).isNullable()));
    }

    /** Each is safe to repeat until the next has run. Names that trade places pass through temporary ones. */
    List<String> toRename(Map<String, String> renames) {
        List<String> held =
                renames.keySet().stream().filter(name -> find(name).isPresent()).toList();
        return Streams.concat(
                        held.stream()
                                .map(renames::get)
                                .filter(to -> find(to).isPresent() && !held.contains(to))
                                .map(this::retire),
                        held.stream().map(from -> rename(from, from + RENAMING)),
                        held.stream().map(from -> rename(from + RENAMING, requireNonNull(renames.get(from)))))
                .toList();
    }

    private String retire(String name) {
        return rename(
                name,
                Stream.iterate(1, number -> number + 1)
                        .map(number -> name + "__" + number)
                        .filter(free -> find(free).isEmpty())
                        .findFirst()
                        .orElseThrow());
    }

    private static String rename(String from, String to) {
        return "RENAME COLUMN IF EXISTS " + SqlText.identifier(from) + " TO " + SqlText.identifier(to);
    }
}
