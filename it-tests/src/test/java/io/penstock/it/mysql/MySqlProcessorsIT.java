package io.penstock.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.EmbeddingServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlProcessorsIT {
    @TempDir
    private Path folder;

    /** The keys name targets of their own, which may start from the block {@code server}. */
    private Mirror withTargets(Database source, String keys) throws IOException {
        Mirror mirror = new Mirror(source, folder, keys);
        Files.writeString(mirror.file(), Files.readString(mirror.file()).replaceFirst("target", "server"));
        return mirror;
    }

    @Test
    void aQueryAndARouterKeepEachTableEqualToItsPartOfTheSource() throws IOException {
        Database source = Database.create(
                "CREATE TABLE people (id INT PRIMARY KEY, region VARCHAR(9), age INT, email VARCHAR(30))",
                Database.fill("people", 60, "n, ELT(1 + n % 3, 'eu', 'us', NULL), n, CONCAT('P', n, '@X')"));
        Mirror mirror = withTargets(source, """
                processors = [
                  { type = query, sql = "SELECT * EXCEPT (email), lower(email) AS email FROM input WHERE age >= 18" }
                  { type = router, routes = [
                    { when = "region = 'eu'", target = hot, table = "*_eu" }
                    { when = "region = 'us'", target = hot, table = "*_us" }
                    { target = cold }
                  ] }
                ]
                targets { hot = ${server}, cold = ${server} { engine = CollapsingMergeTree } }
                """);
        assertThat(mirror.command("preview").assertSucceeded().out())
                .contains("people_eu in hot", "people in cold", "p20@x")
                .doesNotContain("people in hot", "p17@x");
        mirror.catchUp();

        source.execute(
                "UPDATE people SET age = 70 - age WHERE id % 2 = 0",
                "ALTER TABLE people ADD score INT NOT NULL DEFAULT 5 AFTER age",
                "UPDATE people SET region = ELT(1 + id % 4, 'us', 'eu', 'xx', NULL), score = id WHERE id % 5 > 0",
                "UPDATE people SET id = -id WHERE id % 7 = 0",
                "DELETE FROM people WHERE id % 11 = 0");
        mirror.catchUp();

        Map.of(
                        "people_eu",
                        "region = 'eu'",
                        "people_us",
                        "region = 'us'",
                        "people",
                        "IFNULL(region, '') NOT IN ('eu', 'us')")
                .forEach((table, condition) -> assertThat(mirror.lines(
                                "SELECT id, age, score, email FROM $target." + table + " FINAL ORDER BY id"))
                        .as(table)
                        .isNotEmpty()
                        .isEqualTo(source
                                .query(
                                        "SELECT CONCAT_WS('|', id, age, score, LOWER(email)) FROM people WHERE age >= 18 AND "
                                                + condition + " ORDER BY id")
                                .stream()
                                .map(row -> row.get(0))
                                .toList()));
        mirror.execute("DELETE FROM $target.people_us WHERE id > 40");
        assertThat(mirror.command("verify", "--repair").assertSucceeded().out())
                .contains("people_us: missing", "people_eu: equals", "in cold: equals");
    }

    @Test
    void twoTargetsMayNotKeepOneTable() throws IOException {
        Database source =
                Database.create("CREATE TABLE people (id INT PRIMARY KEY)", "INSERT INTO people VALUES (1), (2)");
        Mirror mirror = withTargets(source, """
                processors = [{ type = router, shards = 2, routes = [{ target = a }, { target = b }] }]
                targets { a = ${server}, b = ${server} }
                """);

        mirror.command("run", "--until-caught-up")
                .assertFailed(2, "The targets [a, b] would share", ".people at http", "parallelism");
        assertThat(mirror.lines("SELECT id FROM $target.people")).isEmpty();
    }

    @Test
    void theNearestEmbeddingIsThatOfTheRightRow() throws IOException {
        Database source = Database.create(
                "CREATE TABLE goods (id INT PRIMARY KEY, price INT, about TEXT)",
                "INSERT INTO goods VALUES (1, 5, 'A wool hat for cold days'), (2, 9, 'A pan for frying eggs'), (3, 7, 'A garden hose'), (4, 1, NULL)");
        try (EmbeddingServer server = new EmbeddingServer()) {
            Mirror mirror = new Mirror(
                    source,
                    folder,
                    "processors = [{ type = embeddings, text = about, base-url = \"%s\", api-key = \"%s\" }]"
                            .formatted(server.url(), EmbeddingServer.KEY));
            server.refuseNext(new EmbeddingServer.Refusal(
                    429, "rate_limit_exceeded", "Slow down", Map.of("Retry-After-Ms", "300")));
            mirror.catchUp();
            server.requests().clear();
            source.execute(
                    "UPDATE goods SET price = 6, id = 11 WHERE id = 1",
                    "UPDATE goods SET about = 'A tent for two hikers' WHERE id = 3",
                    "DELETE FROM goods WHERE id = 4");
            mirror.catchUp();

            assertThat(server.texts()).containsExactly("A tent for two hikers");
            assertThat(Stream.of("winter clothing", "kitchen equipment", "camping trip")
                            .flatMap(question -> mirror
                                    .lines(
                                            "SELECT id, price FROM $target.goods FINAL WHERE notEmpty(embedding) ORDER BY cosineDistance(embedding, "
                                                    + EmbeddingServer.vectorOf(question) + ") LIMIT 1")
                                    .stream()))
                    .containsExactly("11|6", "2|9", "3|7");
        }
    }
}
