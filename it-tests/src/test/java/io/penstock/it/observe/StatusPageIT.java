package io.penstock.it.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.penstock.it.fixture.Browser;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Site;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Watches pipelines in trouble through a real browser. Screenshots go to target/screenshots. */
@Timeout(300)
class StatusPageIT {
    private static final String LONG_NAMED = "troubled.customer_shipping_addresses";

    private final MySqlServer mysql = MySqlServer.shared();
    private final ClickHouseServer clickhouse = ClickHouseServer.shared();
    private final String database = clickhouse.newDatabase();

    @TempDir
    private Path folder;

    private Path file;
    private Browser browser;

    @Test
    void thePageLeadsWithWhatNeedsAttentionAndSaysHowEachRunEnded() throws Exception {
        mysql.execute(
                "CREATE DATABASE troubled",
                "CREATE TABLE troubled.orders (id INT PRIMARY KEY, total INT)",
                "CREATE TABLE troubled.scrap (id INT PRIMARY KEY)",
                "CREATE TABLE " + LONG_NAMED + " (id INT PRIMARY KEY)",
                "INSERT INTO troubled.orders VALUES (1, 1), (2, 1000)",
                "INSERT INTO " + LONG_NAMED + " VALUES (1)");
        try (Browser opened = new Browser();
                Wire wire = new Wire(clickhouse.port())) {
            browser = opened;
            file = Files.writeString(folder.resolve("shop.conf"), """
                    source { type = mysql, url = "%s", tables = ["troubled.*"], retry.max-delay = 250ms }
                    target {
                      url = "http://127.0.0.1:%d", database = %s, flush.interval = 100ms, out-of-range = fail
                      tables = [
                        { from = "troubled.orders", column-types { total = "Nullable(Int8)" }, on-schema-change = stop }
                        { from = "troubled.customer*", engine = MergeTree, mode = append }
                      ]
                      rollups = [{ name = revenue, from = orders, group-by = ["id"], measures = ["sum(total) AS total"] }]
                    }
                    on-error = reject
                    stuck-after = 3s
                    http.port = 0
                    """.formatted(mysql.url(), wire.port(), database));
            watchAFirstRun();
            wire.refuse(true);
            watchARestart(wire);
        }
    }

    private Site open(Penstock.Running running) {
        Site site = Site.of(running);
        browser.emulate(1280, "light");
        browser.open(site.address());
        return site;
    }

    private void awaitText(String selector, String part) {
        await().atMost(Duration.ofSeconds(40))
                .untilAsserted(() -> assertThat(browser.text(selector)).contains(part));
    }

    private void watchAFirstRun() {
        try (Penstock.Running running = Penstock.installed().start("run", file)) {
            open(running);
            awaitText("#state", "Streaming");
            awaitText("#problems code", "penstock rejects list " + file);
            mysql.execute("DROP TABLE troubled.scrap");
            awaitText("#tables", "troubled.scrapDropped");
            // The cells are those of read, inserts, updates, deletes, committed and held.
            assertThat(browser.texts("#tables tr:first-child td"))
                    .startsWith("troubled.orders", "Live", "2", "0", "0", "0", "1", "1");

            running.terminate().assertSucceeded();
            assertThat(browser.text("#state")).isEqualTo("Stopped");
        }
    }

    private void watchARestart(Wire wire) throws Exception {
        try (Penstock.Running running = Penstock.installed().start("run", file)) {
            Site site = open(running);
            awaitText("#banner", "Cannot reach ClickHouse");
            assertThat(site.get("/health").statusCode()).isEqualTo(503);

            wire.refuse(false);
            awaitText("#state", "Streaming");
            assertThat(site.get("/health").statusCode()).isEqualTo(200);
            assertThat(browser.text("#last-error")).contains("Over", "The run before was stopped");
            assertThat(browser.texts("#tables td:first-child")).contains("troubled.orders", LONG_NAMED);
            assertThat(browser.text("#rejects")).contains("1000");
            awaitText("#rollup-list", "revenueLive");

            watchAHangAndATrickle(wire);

            mysql.execute("ALTER TABLE " + LONG_NAMED + "  ADD seen DATETIME DEFAULT CURRENT_TIMESTAMP");
            awaitText("#problems", LONG_NAMED + " is suspended");
            assertThat(browser.texts("#problems code")).contains("penstock resync " + file + " " + LONG_NAMED);
            photograph("attention", 1280, "light");
            photograph("attention-phone", 320, "dark");
            assertThat(browser.run("return document.querySelector('#tables td').clientWidth")
                            .asInt())
                    .isGreaterThan(250);
            assertThat(browser.complaints()).allMatch(complaint -> complaint.endsWith("ERR_CONNECTION_REFUSED"));

            mysql.execute("ALTER TABLE troubled.orders ADD note INT");
            running.await().assertFailed(1, "on-schema-change");
            assertThat(browser.text("#state")).isEqualTo("Failed");
            assertThat(browser.text("#banner")).contains("troubled.orders", "on-schema-change");
        }
    }

    private void watchAHangAndATrickle(Wire wire) {
        wire.stallThoseWith("");
        mysql.execute("INSERT INTO troubled.orders VALUES (3, 3)");
        awaitText("#banner", "the target (clickhouse) has not answered");
        wire.resume();

        AtomicInteger id = new AtomicInteger(3);
        await().atMost(Duration.ofSeconds(40))
                .pollInterval(Duration.ofSeconds(2))
                .untilAsserted(() -> {
                    mysql.execute("INSERT INTO troubled.orders VALUES (" + id.incrementAndGet() + ", 1)");
                    assertThat(browser.text("#rate")).matches("0\\.[1-9]/s");
                });
    }

    @Test
    void aStandbysPageGoesOnWithTheSnapshotAndSaysWhenItFallsBehind() throws Exception {
        mysql.execute(
                "CREATE DATABASE paired",
                "CREATE TABLE paired.done (id INT PRIMARY KEY, note INT)",
                "CREATE TABLE paired.orders (id INT PRIMARY KEY, total INT)",
                "INSERT INTO paired.done VALUES (1, 1)",
                "INSERT /*+ SET_VAR(cte_max_recursion_depth = 100000) */ INTO paired.orders WITH RECURSIVE numbers(n) AS"
                        + " (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 40000) SELECT n, n FROM numbers",
                "ANALYZE TABLE paired.orders");
        String pipeline = """
                name = paired, http.port = 0, state { store = clickhouse, database = %2$s_state, lease = 3s }
                source { type = mysql, url = "%1$s/paired", snapshot.fetch-size = 500 }
                target { url = "%3$s", database = %2$s, flush.interval = 100ms, rate-limit.rows-per-second = 1000 }
                target.rollups = [{ name = notes, from = done, measures = ["sum(note)"] }]
                """.formatted(mysql.url(), database, clickhouse.url());
        file = Files.writeString(folder.resolve("paired.conf"), pipeline);
        try (Browser opened = new Browser();
                Penstock.Running owner = Penstock.installed().start("run", file)) {
            browser = opened;
            open(owner);
            try (Penstock.Running standby =
                    Penstock.installed().start("run", file, "--set", "target.rate-limit.rows-per-second=10000")) {
                awaitText("#subtitle", "standby: process " + standby.process().pid());
                assertThat(browser.text("#subtitle"))
                        .contains("run by process " + owner.process().pid());
                awaitText("#snapshot-note", "1 of 2 tables done");
                owner.kill();

                standby.awaitThat(() -> standby.err().contains("Resuming"));
                open(standby);
                awaitText("#snapshot-note", "of 2 tables done");
                assertThat(browser.text("#snapshot-note")).doesNotStartWith("0");
                awaitText("#subtitle", "run by process " + standby.process().pid());
                awaitText("#state", "Streaming");

                mysql.execute("ALTER TABLE paired.done DROP note");
                awaitText("#problems", ".notes is suspended");
                assertThat(browser.text("#problems")).contains("does not fit");
                mysql.execute("ALTER TABLE paired.done ADD note INT");
                awaitText("#state", "Streaming");

                IntStream.range(0, 6).forEach(turn -> mysql.execute("UPDATE paired.orders SET total = total + 1"));
                awaitText("#state", "Behind");
                assertThat(browser.text("#banner")).contains("behind the source");
            }
        }
    }

    private void photograph(String name, int width, String scheme) throws IOException {
        browser.emulate(width, scheme);
        assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
                .isEqualTo(width);
        browser.screenshot(Path.of("target/screenshots", name + ".png"));
    }
}
