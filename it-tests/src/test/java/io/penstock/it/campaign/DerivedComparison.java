package io.penstock.it.campaign;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Table;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.it.fixture.ClickHouseServer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Holds the rollups and histories of a campaign against the rows of its shop. */
final class DerivedComparison {

    private final ClickHouseServer server;

    /** What the shop had at the end of each round so far. */
    private final Table<ShopTable, Instant, Multiset<String>> states = HashBasedTable.create();

    DerivedComparison(ClickHouseServer server) {
        this.server = server;
    }

    static String rollupOf(ShopTable table) {
        return "{ name = %s_sums, from = %1$s, group-by = [\"n %% 5 AS bucket\"], measures = [\"count()\", \"sum(n)\", \"count(note)\"] }"
                .formatted(table);
    }

    void assertRollups(ShopTable table, List<Map<String, String>> items, Collection<String> databases) {
        List<String> expected = new ArrayList<>();
        items.stream()
                .collect(groupingBy(
                        row -> row.containsKey("n") ? Long.toString(Long.parseLong(row.get("n")) % 5) : "null"))
                .forEach((bucket, rows) -> expected.add(bucket + "|" + rows.size() + "|"
                        + rows.stream()
                                .map(row -> row.get("n"))
                                .filter(Objects::nonNull)
                                .map(Long::valueOf)
                                .reduce(Long::sum)
                                .orElse(null)
                        + "|"
                        + rows.stream().filter(row -> row.containsKey("note")).count()));
        databases.forEach(database -> assertThat(server.lines("SELECT * FROM " + database + "." + table + "_sums"))
                .as("%s.%s", database, table)
                .containsExactlyInAnyOrderElementsOf(expected));
    }

    /** The history gives the rows of now and of every earlier round. */
    void assertHistory(ShopTable table, List<Map<String, String>> items, String database) {
        states.put(
                table,
                Instant.now(),
                HashMultiset.create(Lists.transform(items, row -> row.get("n") + "|" + row.get("note"))));
        states.row(table).forEach((moment, expected) -> {
            String time = SqlText.moment(moment);
            Multiset<String> found = HashMultiset.create(
                    server.lines("SELECT n, note FROM " + database + "." + table + "_history WHERE _valid_from <= "
                            + time + " AND (_valid_to IS NULL OR _valid_to > " + time + ")"));
            assertThat(Stream.of(Multisets.difference(expected, found), Multisets.difference(found, expected))
                            .map(Multiset::size))
                    .as("the rows that the history of %s lacks, and has too, as of %s", table, moment)
                    .containsExactly(0, 0);
        });
    }
}
