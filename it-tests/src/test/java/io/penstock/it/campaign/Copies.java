package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A ClickHouse server with a copy of a shop in every engine that suits it, and the file of a pipeline that reaches both by proxies. */
final class Copies implements AutoCloseable {
    /** For each database, how {@code items} and {@code events} are written there. */
    private static final Map<String, List<String>> ENGINES = ImmutableMap.of(
            "replacing", List.of("engine = ReplacingMergeTree", "engine = MergeTree, mode = append"),
            "collapsing", List.of("engine = CollapsingMergeTree", "engine = SummingMergeTree"),
            "versioned", List.of("engine = VersionedCollapsingMergeTree", "engine = CollapsingMergeTree"),
            "merged", List.of("engine = MergeTree, mode = merge", "engine = ReplacingMergeTree"),
            "coalescing", List.of("engine = CoalescingMergeTree", "engine = MergeTree, mode = merge"));

    private static final Set<String> BOOKKEEPING = Set.of("_version", "_deleted", "_sign");

    private final Shop shop;
    private final ClickHouseServer server = ClickHouseServer.dedicated();
    private final FaultProxy proxy = new FaultProxy(server.port());
    private final Wire wire;
    private final Path file;
    private long rowsCompared;
    private long cellsCompared;

    Copies(Shop shop, Path folder) throws IOException {
        this.shop = shop;
        wire = new Wire(shop.port());
        String retry = "retry { initial-delay = 50ms, max-delay = 500ms }";
        file = Files.writeString(
                folder.resolve("shop.conf"),
                "source { " + shop.source(wire.port()) + ", " + retry + " }\n"
                        + ENGINES.entrySet().stream()
                                .map(target ->
                                        "targets.%s { url = \"%s/%1$s\", %s, flush { rows = 2000, interval = 300ms }, tables = [{ from = items, %s }, { from = events, %s }] }\n"
                                                .formatted(
                                                        target.getKey(),
                                                        proxy.url(),
                                                        retry,
                                                        target.getValue().get(0),
                                                        target.getValue().get(1)))
                                .collect(joining()));
    }

    ClickHouseServer server() {
        return server;
    }

    /** The proxy in front of ClickHouse. */
    FaultProxy proxy() {
        return proxy;
    }

    /** The proxy in front of the shop. */
    Wire wire() {
        return wire;
    }

    String compared() {
        return rowsCompared + " rows and " + cellsCompared + " cells compared";
    }

    Path file() {
        return file;
    }

    Path state() {
        return file.resolveSibling("state/shop");
    }

    /** Compares every cell by means that share nothing with Penstock. Nothing may be running or changing. */
    void assertEqual() throws Exception {

        for (String table : List.of("items", "events")) {
            Multiset<String> expected = HashMultiset.create(Lists.transform(shop.rows(table), Copies::text));
            for (String database : ENGINES.keySet()) {
                assertEqual(database + "." + table, expected);
                server.execute("OPTIMIZE TABLE " + database + "." + table + " FINAL");
                assertEqual(database + "." + table, expected);
            }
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
        for (List<String> cells : result.subList(1, result.size())) {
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
    public void close() throws IOException {
        wire.close();
        proxy.close();
        server.kill();
    }
}
