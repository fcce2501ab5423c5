package io.penstock.it.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.MongoServer;
import io.penstock.it.fixture.MySqlBuild;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.PostgresServer;
import io.penstock.it.fixture.Silences;
import io.penstock.it.fixture.Site;
import io.penstock.it.fixture.Wire;
import io.penstock.source.clickhouse.ClickHouseSourceFactory;
import io.penstock.source.kafka.KafkaPlugin;
import io.penstock.source.mysql.MySqlSourceFactory;
import io.penstock.source.postgres.PostgresSourceFactory;
import io.penstock.spi.option.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A server stops answering, and closes nothing. Oracle and Salesforce have this test beside their fakes. */
@Timeout(180)
class SilentSourcesIT {
    private final ClickHouseServer clickhouse = ClickHouseServer.shared();
    private final String name = clickhouse.newDatabase();

    @TempDir
    private Path folder;

    private void assertHealthFollows(Wire wire, String source) throws Exception {
        Path file = Files.writeString(folder.resolve("silent.conf"), """
                source { %s }
                target { url = "%s", database = %s, flush.interval = 100ms }
                http.port = 0
                stuck-after = 1500ms
                """.formatted(source, clickhouse.url(), name));
        try (Penstock.Running running = Penstock.installed().start("run", file)) {
            Site site = Site.of(running);
            running.awaitThat(() -> site.metric("penstock_rows_committed_total") == 1 && isWell(site));

            wire.stallThoseWith("");
            await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
                HttpResponse<String> health = site.get("/health");
                assertThat(health.statusCode()).isEqualTo(503);
                assertThat(health.body()).contains("The source has not answered");
                assertThat(site.metric("penstock_lag_seconds")).isGreaterThan(1.5);
            });

            wire.resume();
            running.awaitThat(() -> isWell(site));
        }
    }

    private static boolean isWell(Site site) throws IOException, InterruptedException {
        return site.get("/health").statusCode() == 200 && site.metric("penstock_lag_seconds") < 0.5;
    }

    private String mysqlBehind(Wire wire, MySqlServer server) {
        server.execute("CREATE DATABASE " + name, "CREATE TABLE " + name + ".t (id INT PRIMARY KEY) SELECT 1 AS id");
        return wire.reroute(server.url()) + "/" + name;
    }

    @Test
    void lagAndHealthShowASilentMySql() throws Exception {
        try (Wire wire = new Wire(MySqlServer.shared().port())) {
            assertHealthFollows(wire, "type = mysql, url = \"" + mysqlBehind(wire, MySqlServer.shared()) + "\"");
        }
    }

    /** Its driver waits inside the poll, which the runtime sees by itself. */
    @Test
    void lagAndHealthShowASilentMongoDb() throws Exception {
        MongoServer server = MongoServer.shared();
        server.command(name, "{insert: 't', documents: [{_id: 1}]}");
        try (Wire wire = new Wire(server.port())) {
            assertHealthFollows(wire, "type = mongodb, url = \"mongodb://127.0.0.1:" + wire.port() + "/" + name + "\"");
        }
    }

    @Test
    void mariaDbThroughDebeziumsEngine() throws Exception {
        MySqlServer server = MySqlServer.shared(MySqlBuild.MARIA_DB);
        try (Wire wire = new Wire(server.port())) {
            Settings settings = Settings.of(Map.of("url", mysqlBehind(wire, server), "reader", "debezium"));
            Silences.assertReported(new MySqlSourceFactory(), settings, Silences.of(wire, ""));
        }
    }

    @Test
    void postgresWhoseCatalogStillAnswers() throws Exception {
        PostgresServer server = PostgresServer.shared();
        server.execute("postgres", "CREATE DATABASE " + name);
        server.execute(name, "CREATE TABLE t (id int PRIMARY KEY)");
        try (Wire wire = new Wire(server.port())) {
            String url = wire.reroute(server.url(name));
            Silences.assertReported(
                    new PostgresSourceFactory(),
                    Settings.of(Map.of("url", url)),
                    Silences.of(wire, "START_REPLICATION"));
        }
    }

    @Test
    void clickHouse() throws Exception {
        clickhouse.execute("CREATE TABLE " + name + ".t ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n");
        try (Wire wire = new Wire(URI.create(clickhouse.url()).getPort())) {
            Settings settings = Settings.of(Map.of(
                    "url",
                    clickhouse.url().replaceFirst(":\\d+$", ":" + wire.port()) + "/" + name,
                    "table",
                    List.of("t"),
                    "ordering-column",
                    "n",
                    "poll-interval",
                    Duration.ofMillis(10)));
            Silences.assertReported(new ClickHouseSourceFactory(), settings, Silences.of(wire, ""));
        }
    }

    @Test
    void kafka() throws Exception {
        KafkaBroker broker = KafkaBroker.shared();
        Settings settings = Settings.of(
                Map.of("bootstrap-servers", List.of(broker.address()), "topics", List.of(broker.newTopic(1))));
        Silences.assertReported(new KafkaPlugin().sources().get(0), settings, broker::whileSuspended);
    }
}
