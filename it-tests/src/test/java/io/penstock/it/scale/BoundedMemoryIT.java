package io.penstock.it.scale;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Work that is much larger than the 512 MB heap. */
class BoundedMemoryIT {
    private final MySqlServer mysql = MySqlServer.shared();

    @TempDir
    Path folder;

    private Path pipeline(String url, String database, String target) throws IOException {
        return Files.writeString(folder.resolve("pipeline.conf"), """
                source { type = mysql, url = "%s/%s" }
                target { url = "%s/%2$s", %s }
                """.formatted(mysql.url(), database, url, target));
    }

    @Test
    void oneTransactionThatDeletesAMillionRowsGoesInBoundedRequests() throws IOException {
        int deleted = Scratch.size(1_000_000, 100_000);
        int kept = 1_000;
        ClickHouseServer server = ClickHouseServer.shared();
        String database = server.newDatabase();
        Orders.fillMySql(server, mysql, database, kept + deleted);
        try (FaultProxy proxy = new FaultProxy(server.port())) {
            Path file = pipeline(proxy.url(), database, "engine = MergeTree, mode = merge");
            Penstock.installed().run("run", file, "--until-caught-up").assertSucceeded();
            mysql.execute("DELETE FROM " + database + ".orders WHERE id >= " + kept);
            Penstock.installed().run("run", file, "--until-caught-up").assertSucceeded();

            assertThat(proxy.requestsWith("DELETE FROM")).hasSizeBetween(2, deleted / 2_000);
        }

        Orders.assertHolds(server, database + ".orders", kept);
    }

    @Test
    @Slow
    void wideRowsAllArriveThoughClickHouseIsPausedMidway() throws IOException, InterruptedException {
        int rows = Scratch.size(5_000_000, 80_000);
        Duration pause = Duration.ofSeconds(Scratch.size(70, 2));
        ClickHouseServer server = ClickHouseServer.shared();
        String database = server.newDatabase();
        String table = database + ".wide";
        mysql.execute(
                "CREATE DATABASE " + database,
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, body LONGTEXT NOT NULL)",
                "SET sql_log_bin = 0, cte_max_recursion_depth = " + rows,
                "INSERT INTO " + table
                        + " WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < " + rows
                        + ")" + " SELECT id, REPEAT(MD5(id), IF(id % " + rows / 3
                        + " < 2 AND id > 1, 655360, 32)) FROM ids");

        try (Penstock.Running run =
                Penstock.installed().start("run", pipeline(server.url(), database, ""), "--until-caught-up")) {
            run.awaitThat(() -> server.count(table) > 0);
            server.pause(pause);

            assertThat(run.await().assertSucceeded().err())
                    .as("the source's connection held")
                    .doesNotContain("Trying again");
        }
        assertThat(server.lines(
                        "SELECT count(), uniqExact(id), countIf(length(body) = 20971520), countIf(length(body) IN (1024, 20971520)"
                                + " AND replaceAll(body, lower(hex(MD5(toString(id)))), '') = '') FROM " + table))
                .singleElement()
                .asString()
                .matches(rows + "\\|" + rows + "\\|[56]\\|" + rows);
        mysql.execute("DROP DATABASE " + database);
    }
}
