package io.penstock.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.penstock.it.fixture.ClickHouseServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Compares every cell of some tables with a source's rows, by means that share nothing with Penstock. */
final class IndependentComparison {
    private static final Set<String> BOOKKEEPING = Set.of("_version", "_deleted", "_sign", "_row_hash", "_row_number");

    private final ClickHouseServer server;
    private long rowsCompared;
    private long cellsCompared;

    IndependentComparison(ClickHouseServer server) {
        this.server = server;
    }

    /** Each table holds just these rows, before and after its parts are merged. */
    void assertEqual(List<Map<String, String>> rows, List<String> tables) {
        Multiset<String> expected = HashMultiset.create(Lists.transform(rows, IndependentComparison::text));
        for (String table : tables) {
            assertEqual(table, expected);
            server.execute("OPTIMIZE TABLE " + table + " FINAL");
            assertEqual(table, expected);
        }
    }

    private void assertEqual(String table, Multiset<String> expected) {
        boolean isPlain = server.lines(
                        "SELECT engine FROM system.tables WHERE database || '.' || name = '" + table + "'")
                .contains("MergeTree");
        List<List<String>> result = server.rows("SELECT * FROM " + table + (isPlain ? "" : " FINAL")
                + " SETTINGS output_format_decimal_trailing_zeros = 1 FORMAT TSVWithNames");
        List<String> names = result.get(0);
        Multiset<String> found = HashMultiset.create();
        int deletedAt = names.indexOf("_deleted_at");
        for (List<String> cells : result.subList(1, result.size())) {
            if (deletedAt >= 0 && cells.get(deletedAt) != null) {
                continue;
            }
            Map<String, String> row = new TreeMap<>();
            IntStream.range(0, names.size())
                    .filter(i -> cells.get(i) != null && !BOOKKEEPING.contains(names.get(i)))
                    .forEach(i -> row.put(names.get(i), cells.get(i)));
            found.add(text(row));
            rowsCompared++;
            cellsCompared +=
                    names.stream().filter(name -> !BOOKKEEPING.contains(name)).count();
        }
        assertThat(Map.of(
                        "lacks",
                        some(Multisets.difference(expected, found)),
                        "has too",
                        some(Multisets.difference(found, expected))))
                .as("%s, with %d rows for the source's %d", table, found.size(), expected.size())
                .isEqualTo(Map.of("lacks", List.of(), "has too", List.of()));
        if (names.contains("_sign")) {
            assertThat(server.value("SELECT sum(_sign) FROM " + table))
                    .as("the signs of %s", table)
                    .isEqualTo(Integer.toString(expected.size()));
        }
    }

    /** The hashes of maps whose cells resemble each other collide. Each cell's length keeps the text unambiguous. */
    private static String text(Map<String, String> row) {
        return new TreeMap<>(Maps.transformValues(row, cell -> cell.length() + ":" + cell)).toString();
    }

    private static List<String> some(Multiset<String> rows) {
        return rows.stream()
                .map(row -> Ascii.truncate(row, 300, "..."))
                .sorted()
                .limit(10)
                .toList();
    }

    @Override
    public String toString() {
        return rowsCompared + " rows and " + cellsCompared + " cells compared";
    }
}
