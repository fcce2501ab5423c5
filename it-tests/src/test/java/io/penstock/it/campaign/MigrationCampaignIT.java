package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Jdbc;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Migrates a table that is being written, and kills the pipeline at random. It has default settings, and nobody helps it. */
class MigrationCampaignIT {
    private static final int MIGRATIONS = Integer.getInteger("penstock.migrations", Scratch.size(300, 10));
    private static final int MIGRATIONS_PER_ROUND = 15;
    private static final Set<ShopTable> TABLES = EnumSet.of(ShopTable.ITEMS, ShopTable.EVENTS);
    private static final Map<String, String> ENGINES = Map.of(
            "replacing", "engine = ReplacingMergeTree",
            "collapsing", "engine = CollapsingMergeTree",
            "merged", "engine = MergeTree, mode = merge");

    private final Random random = new Random(Long.getLong("penstock.seed", 1));
    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Map<String, String> databases = Maps.toMap(ENGINES.keySet(), engine -> server.newDatabase());
    private final StringBuilder log = new StringBuilder();
    private Penstock.Running running;
    private Path file;

    @TempDir
    private Path folder;

    @Slow
    @Test
    void mySqlEndsEqualWithNobodysHelp() throws Exception {
        run(new SqlShop.MySql(TABLES));
    }

    @Test
    void postgresEndsEqualWithNobodysHelp() throws Exception {
        run(new SqlShop.Postgres(TABLES));
    }

    private void run(SqlShop shop) throws Exception {
        try (shop) {
            file = Files.writeString(
                    folder.resolve("shop.conf"),
                    "source { " + shop.source() + " }\n"
                            + databases.entrySet().stream()
                                    .map(target -> "targets.%s { url = \"%s/%s\", %s }\n"
                                            .formatted(
                                                    target.getKey(),
                                                    server.url(),
                                                    target.getValue(),
                                                    ENGINES.get(target.getKey())))
                                    .collect(joining()));
            harmlessChangesCauseNoRepair(shop);
            Migrations migrations = new Migrations(shop, random);
            for (int left = MIGRATIONS; left > 0; left -= MIGRATIONS_PER_ROUND) {
                round(shop, migrations, Math.min(left, MIGRATIONS_PER_ROUND));
            }
            assertThat(log).contains("items by a new copy").doesNotContain("events by a new copy");
            System.out.printf(
                    "%s: %d migrations, %d repairs, %d suspensions%n",
                    shop.getClass().getSimpleName(),
                    MIGRATIONS,
                    countInLog("by a new copy"),
                    countInLog("is suspended, and"));
        } finally {
            kill();
        }
    }

    private int countInLog(String words) {
        return Splitter.on(words).splitToList(log).size() - 1;
    }

    private void harmlessChangesCauseNoRepair(SqlShop shop) throws Exception {
        catchUp();
        running = Penstock.installed().start("run", file);
        Jdbc.execute(
                shop::connect,
                "CREATE INDEX by_amount ON items (amount)",
                "ALTER TABLE items ADD COLUMN remark VARCHAR(10)",
                "UPDATE items SET remark = 'seen' WHERE id < 100");
        running.awaitThat(() -> running.err().contains("Altering"));
        catchUp();
        assertEqual(shop);
        assertThat(log).doesNotContain("by a new copy");
    }

    private void round(SqlShop shop, Migrations migrations, int count) throws Exception {
        try (Workload workload = new Workload(shop, random.nextLong())) {
            running = Penstock.installed().start("run", file);
            for (int turn = 0; turn < count; turn++) {
                workload.hurry();
                migrations.next().forEach(sql -> insist(shop, sql));
                Thread.sleep(random.nextInt(800));
                assertThat(running.process().isAlive()).as(running::err).isTrue();
                if (random.nextInt(8) == 0) {
                    kill();
                    running = Penstock.installed().start("run", file);
                }
            }
        }
        catchUp();
        assertEqual(shop);
    }

    /** A statement may lose a deadlock to the workload. */
    private void insist(SqlShop shop, String sql) {
        log.append(sql).append('\n');
        await(sql)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> Jdbc.execute(shop::connect, sql));
    }

    private void kill() {
        if (running != null) {
            running.kill();
            log.append(running.err());
            running = null;
        }
    }

    private void catchUp() {
        kill();
        Penstock.Result result = Penstock.installed().run("run", file, "--until-caught-up");
        log.append(result.err());
        assertThat(result.status()).as("exit status, with the log:%n%s", log).isZero();
    }

    private void assertEqual(SqlShop shop) throws Exception {
        IndependentComparison comparison = new IndependentComparison(server);
        for (ShopTable table : TABLES) {
            try {
                comparison.assertEqual(
                        shop.rows(table),
                        databases.values().stream()
                                .map(database -> database + "." + table)
                                .toList());
            } catch (AssertionError e) {
                throw new AssertionError("A table differs, with the log:\n" + log, e);
            }
        }
    }
}
