package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A ClickHouse server with a copy of a shop in every engine that suits it, and the file of a pipeline that reaches both by proxies. */
final class Copies implements AutoCloseable {
    /**
     * How one target writes the tables.
     *
     * @param changing the keys for a table whose rows change
     * @param keyed further keys for such a table, if it has a key
     * @param appended the keys for {@link ShopTable#EVENTS}
     */
    private record Target(String database, String changing, String keyed, String appended) {
        String keysFor(ShopTable table) {
            return switch (table) {
                case EVENTS -> appended;
                case TAGS -> changing;
                default -> changing + "\n" + keyed;
            };
        }
    }

    private static final String HISTORY = "history = \"*_history\"";
    private static final List<Target> ALL_TARGETS = List.of(
            new Target(
                    "merged",
                    "engine = MergeTree, mode = merge",
                    HISTORY,
                    "engine = ReplacingMergeTree, mode = merge, " + HISTORY),
            new Target("collapsing", "engine = CollapsingMergeTree", "", "engine = SummingMergeTree"),
            new Target(
                    "replacing", "engine = ReplacingMergeTree", "deletes = keep", "engine = MergeTree, mode = append"),
            new Target("versioned", "engine = VersionedCollapsingMergeTree", "", "engine = CollapsingMergeTree"),
            new Target("coalescing", "engine = CoalescingMergeTree", "", "engine = MergeTree, mode = merge"));

    private static final List<Target> TARGETS = chosenTargets();

    private final Shop shop;
    private final ClickHouseServer server = ClickHouseServer.dedicated();
    private final FaultProxy proxy = new FaultProxy(server.port());
    private final Path file;
    private final IndependentComparison comparison = new IndependentComparison(server);
    private final DerivedComparison derived = new DerivedComparison(server);

    /** The audit is off, so that nothing finds and mends what a fault has done. */
    Copies(Shop shop, Path folder) throws IOException {
        this.shop = shop;
        file = Files.writeString(
                folder.resolve("shop.conf"),
                "audit.enabled = false, http.port = 0, source { " + shop.source() + " }\n"
                        + TARGETS.stream().map(this::blockOf).collect(joining()));
    }

    /** With fewer than all, {@code -Dpenstock.engines}, the seed chooses those that stand beside the first. */
    private static List<Target> chosenTargets() {
        List<Target> targets = new ArrayList<>(ALL_TARGETS);
        Collections.rotate(targets.subList(1, targets.size()), 1 - Integer.getInteger("penstock.seed", 1));
        return targets.subList(0, Integer.getInteger("penstock.engines", Scratch.size(targets.size(), 2)));
    }

    private String blockOf(Target target) {
        return "targets.%s { url = \"%s/%1$s\", tables = [%s], rollups = [%s] }\n"
                .formatted(
                        target.database(),
                        proxy.url(),
                        shop.tables().stream()
                                .map(table -> "{ from = %s, %s\n%s }"
                                        .formatted(table, target.keysFor(table), shop.tableKeys()))
                                .collect(joining(", ")),
                        shop.tables().stream()
                                .filter(ShopTable::isSummed)
                                .map(DerivedComparison::rollupOf)
                                .collect(joining(", ")));
    }

    ClickHouseServer server() {
        return server;
    }

    /** The proxy in front of ClickHouse. */
    FaultProxy proxy() {
        return proxy;
    }

    String compared() {
        return comparison.toString();
    }

    Path file() {
        return file;
    }

    Path state() {
        return file.resolveSibling("state/shop");
    }

    /** Nothing may be running or changing. */
    void assertEqual() throws Exception {

        List<String> databases = Lists.transform(TARGETS, Target::database);
        for (ShopTable table : shop.tables()) {
            List<Map<String, String>> rows = shop.rows(table);
            comparison.assertEqual(rows, Lists.transform(databases, database -> database + "." + table));
            if (table.isSummed()) {
                derived.assertRollups(table, rows, databases);
                derived.assertHistory(table, rows, "merged");
            } else if (table == ShopTable.EVENTS) {
                assertThat(server.count("merged.events_history")).isEqualTo(rows.size());
            }
        }
    }

    @Override
    public void close() throws IOException {

        proxy.close();
        server.kill();
    }
}
