package io.penstock.it.observe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.EmbeddingServer;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.MongoServer;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.PostgresServer;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Site;
import io.penstock.it.oracle.Listener;
import io.penstock.it.salesforce.FakeLogin;
import io.penstock.it.salesforce.FakeOrg;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plants a secret in every option that an installed plugin declares as secret, and looks for it in all that Penstock shows
 * or saves. The list of options comes from {@code describe}, so a new one is planted too.
 */
@Timeout(600)
class SecretsIT {
    private static final String PLANTED = "Pl4nted7";

    /** With each, a word that survives any escaping. */
    private static final List<String> SECRETS =
            List.of(PLANTED, "s3cret", "w0rd", "word of the tests", FakeLogin.SECURITY_TOKEN, "!AQ.");

    /** In each, the password is where a parser may stumble. */
    private static final List<String> MALFORMED = List.of(
            "%s://app:#@127.0.0.1:port/db",
            "%s://app:#/?@@127.0.0.1/db",
            "%s://app:a b#@127.0.0.1",
            "%s://app:%%zz#@127.0.0.1/db",
            "%s://app:#",
            "%s://127.0.0.1/db?password=#&unknown=#",
            "%s://127.0.0.1/db?sslmode=#;",
            "jdbc:%s://127.0.0.1:x;password=#",
            "%s:/app:#@127.0.0.1",
            "other://app:#@127.0.0.1",
            "app:#@127.0.0.1:1",
            "#");

    private static final List<Declared> DECLARED = new ArrayList<>();

    private final Penstock penstock = Penstock.installed();
    private final ClickHouseServer clickhouse = ClickHouseServer.shared();
    private final FakeOrg org = new FakeOrg();
    private final Listener oracle = new Listener();
    private final EmbeddingServer embeddings = new EmbeddingServer();

    @TempDir
    private Path folder;

    /** A secret option of a part such as {@code mysql source}. */
    private record Declared(String part, String key, String shape) {
        boolean isAddress() {
            return key.endsWith("url") || key.endsWith("endpoint") || key.equals("bootstrap-servers");
        }

        String setTo(String text) {
            String section = part.endsWith("target") ? "target." : part.endsWith("processor") ? "step." : "source.";
            return section
                    + key
                    + (shape.endsWith("map") ? " { \"ssl.key.password\" = \"%s\" }\n" : " = \"%s\"\n").formatted(text);
        }
    }

    @BeforeAll
    static void findTheSecretOptions() {
        for (String section : Penstock.installed()
                .run("describe", "--markdown")
                .assertSucceeded()
                .out()
                .split("\n## ")) {
            String part = section.lines().findFirst().orElseThrow().replace("The ", "");
            Pattern.compile("(?m)^\\| `(.+?)` \\| secret (.+?) \\|")
                    .matcher(section)
                    .results()
                    .forEach(row -> DECLARED.add(new Declared(part, row.group(1), row.group(2))));
            Pattern.compile("(?m)^As in \\[the (.+?)].*")
                    .matcher(section)
                    .results()
                    .forEach(link -> addShared(part, link.group(1), link.group()));
            assertThat(section)
                    .as("a URL or password that is not declared as secret")
                    .doesNotContainPattern("(?m)^\\| `[^`]*(url|password|secret|token)` \\| (?!secret)");
        }
        assertThat(DECLARED).hasSizeGreaterThan(20);
    }

    /** An option that several parts share is described under the first, and only named in the others' links to that. */
    private static void addShared(String part, String first, String link) {
        DECLARED.addAll(DECLARED.stream()
                .filter(each -> each.part().equals(first) && link.contains("`" + each.key() + "`"))
                .map(each -> new Declared(part, each.key(), each.shape()))
                .toList());
    }

    @AfterEach
    void stopTheFakes() throws IOException {
        org.close();
        oracle.close();
        embeddings.close();
    }

    static Stream<String> parts() {
        return DECLARED.stream().map(Declared::part).distinct();
    }

    /** A valid file for a part, with a planted password in its URL if that takes one, and with all its other secrets planted. */
    private String pipelineOf(String part) {
        String login = "app:" + PLANTED + "@127.0.0.1:";
        String kafka = "type = kafka, bootstrap-servers = \"127.0.0.1:" + Scratch.freePort()
                + "\", topics = t, user = app, timeout = 1s";
        String source = switch (part) {
            case "mysql source" ->
                "type = mysql, url = \"mysql://" + login + MySqlServer.shared().port() + "/db\"";
            case "postgres source" ->
                "type = postgres, url = \"postgres://" + login
                        + PostgresServer.shared().port() + "/postgres\"";
            case "mongodb source" ->
                "type = mongodb, url = \"mongodb://" + login
                        + MongoServer.shared().port() + "/db\"";
            case "oracle source" ->
                "type = oracle, tables = \"shop.*\", url = \"oracle://" + login + oracle.port() + "/db\"";
            case "clickhouse source" ->
                "type = clickhouse, table = t, url = \"http://" + login + clickhouse.port() + "/db\"";
            case "salesforce source" ->
                "type = salesforce, objects = Account, client-id = app, user = app, url = \"" + org.url() + "\"";
            case "kafka source" -> kafka;
            case "file source" ->
                "type = file, path = \"s3://bucket/orders.csv\", s3.region = us-east-1, s3.endpoint = \"" + org.url()
                        + "\"";
            case "avro format", "debezium-avro format", "protobuf format" ->
                kafka + ", password = other, format = " + part.replace(" format", "")
                        + ", schema-registry { user = app, url = \"" + org.url() + "\" }";
            case "clickhouse target", "embeddings processor" -> "type = file, path = \"orders.csv\"";
            default -> throw new AssertionError("Give the " + part + " a pipeline here");
        };
        String target = part.endsWith("target") ? "http://" + login + clickhouse.port() : clickhouse.url();
        String step =
                "processors = [${step}]\nstep { type = embeddings, text = id, retry.max-attempts = 1, base-url = \""
                        + embeddings.url() + "\" }\n";
        return "source { " + source + " }\ntarget.url = \"" + target + "\"\n" + (part.endsWith("processor") ? step : "")
                + DECLARED.stream()
                        .filter(option -> option.part().equals(part) && !option.isAddress())
                        .map(option -> option.setTo(PLANTED))
                        .collect(joining());
    }

    private static void assertHidden(String what, String text) {
        assertThat(text.lines().filter(line -> SECRETS.stream().anyMatch(line::contains)))
                .as("lines of %s", what)
                .isEmpty();
    }

    private static Penstock.Result assertHidden(Penstock.Result result) {
        assertHidden("the output", result.out() + "\n" + result.err());
        return result;
    }

    private void assertHiddenInTheState() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("state"))) {
            List<Path> saved = files.filter(Files::isRegularFile).toList();
            assertThat(saved).anyMatch(file -> file.endsWith("status.json"));
            for (Path file : saved) {
                assertHidden(file.toString(), file + "\n" + Files.readString(file, ISO_8859_1));
            }
        }
    }

    @Test
    void aValueThatIsRefusedIsNotRepeated() throws IOException {
        List<Object> arguments = new ArrayList<>(List.of("check", "--offline", "--verbose"));
        for (Declared option : DECLARED) {
            String scheme = option.part()
                    .split(" ")[0]
                    .replaceAll("(debezium-)?avro|protobuf|file|salesforce|embeddings", "https");
            List<String> lines = new ArrayList<>(List.of(
                    option.setTo(PLANTED).replace(" = \"", " = [[\"").replace("\"\n", "\"]]\n"),
                    option.setTo(PLANTED).replace(PLANTED + "\"", PLANTED),
                    option.setTo(PLANTED).replace("\"" + PLANTED + "\"", "a:" + PLANTED + "@b"),
                    option.setTo(PLANTED).replace(option.key(), option.key() + "x"),
                    option.setTo(PLANTED).replace(option.key(), option.key() + "-file")));
            if (option.isAddress()) {
                MALFORMED.forEach(
                        url -> lines.add(option.setTo(url.formatted(scheme).replace("#", PLANTED))));
            }
            String valid = pipelineOf(option.part());
            for (String line : lines) {
                arguments.add(Files.writeString(folder.resolve(arguments.size() + ".conf"), valid + line));
            }
        }

        Penstock.Result result = assertHidden(penstock.run(arguments.toArray()));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(arguments.get(arguments.size() - 1).toString());
    }

    @Test
    void aUrlOnTheCommandLineIsNotRepeated() {
        String to = "http://app:" + PLANTED + "@127.0.0.1:" + clickhouse.port();

        assertHidden(penstock.run(
                        "copy", "-v", "--from", to.replace("http", "clickhouse") + "/db?secure=x", "--to", to))
                .assertFailed(2, "--from");
        assertHidden(penstock.run("copy", "-v", "--from", "a.csv", "--to", to, to))
                .assertFailed(2, "Unexpected argument");
        assertHidden(penstock.run("sql", "--log-format", to, "SELECT 1")).assertFailed(2, "--log-format");
        assertThat(assertHidden(penstock.run("sql", "-v", "--url", to, "SELECT 1"))
                        .err())
                .contains("refused the user name or password");
    }

    @ParameterizedTest
    @MethodSource("parts")
    void aLoginThatFailsShowsNone(String part) throws IOException {
        Files.writeString(folder.resolve("orders.csv"), "id\n1\n");
        Path file = Files.writeString(folder.resolve("shop.conf"), pipelineOf(part));

        Penstock.Result result = assertHidden(penstock.run("run", "--verbose", file));
        assertThat(result.status()).as(result.err()).isEqualTo(1);
        assertHiddenInTheState();
    }

    @ParameterizedTest
    @MethodSource("parts")
    void aCheckThatFailsShowsNone(String part) throws IOException {
        Files.writeString(folder.resolve("orders.csv"), "id\n1\n");
        Path file = Files.writeString(folder.resolve("shop.conf"), pipelineOf(part));

        assertThat(assertHidden(penstock.run("check", "--verbose", file)).status())
                .isEqualTo(1);
        assertThat(assertHidden(penstock.run("preview", "--verbose", "--log-format", "json", file))
                        .status())
                .isEqualTo(1);
    }

    /** Runs a pipeline until it has written a row. The target's password comes from a file. */
    private void assertHiddenInARunOf(String source) throws Exception {
        Files.writeString(folder.resolve("password"), ClickHouseServer.PASSWORD + "\n");
        Path file = Files.writeString(folder.resolve("shop.conf"), """
                source { %s }
                target { url = "http://%s:%s@127.0.0.1:%d", password-file = password, database = %s }
                http.port = 0
                """.formatted(
                        source, ClickHouseServer.USER, PLANTED, clickhouse.port(), clickhouse.newDatabase()));
        try (Penstock.Running running = penstock.start("run", "--verbose", file)) {
            Site site = Site.of(running);
            running.awaitThat(() -> site.metric("penstock_rows_written_total") > 0);
            for (String path : List.of("/", "/page.json", "/metrics", "/health")) {
                assertHidden(path, site.get(path).body());
            }
            assertHidden(running.terminate()).assertSucceeded();
        }
        assertHidden(penstock.run("status", "--json", file)).assertSucceeded();
        assertHiddenInTheState();
    }

    @Test
    void aRunFromMySqlShowsNone() throws Exception {
        MySqlServer server = MySqlServer.shared();
        server.execute(
                "CREATE DATABASE discreet",
                "CREATE TABLE discreet.t (id INT PRIMARY KEY)",
                "INSERT INTO discreet.t VALUES (1)");
        assertHiddenInARunOf("type = mysql, url = \"%s/discreet\", password = \"%s\""
                .formatted(server.url(MySqlServer.USER, PLANTED), MySqlServer.PASSWORD));
    }

    @Test
    void aRunFromPostgresShowsNone() throws Exception {
        PostgresServer server = PostgresServer.shared();
        server.execute("postgres", "CREATE DATABASE discreet");
        server.execute("discreet", "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        assertHiddenInARunOf("type = postgres, url = \"%s\"".formatted(server.url("discreet")));
    }

    @Test
    void aRunFromClickHouseShowsNone() throws Exception {
        String origin = clickhouse.newDatabase();
        clickhouse.execute("CREATE TABLE " + origin + ".t ORDER BY id AS SELECT 1 AS id");
        assertHiddenInARunOf(
                "type = clickhouse, url = \"http://%s:%s@127.0.0.1:%d/%s\", password = \"%s\", table = t, ordering-column = id"
                        .formatted(
                                ClickHouseServer.USER, PLANTED, clickhouse.port(), origin, ClickHouseServer.PASSWORD));
    }

    @Test
    void aRunFromMongoDbShowsNone() throws Exception {
        try (MongoServer server = MongoServer.guarded()) {
            server.command("discreet", "{createUser: 'reader', pwd: '" + MongoServer.PASSWORD + "', roles: ['read']}");
            server.command("discreet", "{insert: 'c', documents: [{_id: 1}]}");
            assertHiddenInARunOf(
                    "type = mongodb, url = \"mongodb://reader:%s@127.0.0.1:%d/discreet\", password = \"%s\""
                            .formatted(PLANTED, server.port(), MongoServer.PASSWORD));
        }
    }

    @Test
    void aRunFromSalesforceShowsNone() throws Exception {
        org.create("Account", "Name string").insert("Name", "one");
        assertHiddenInARunOf("""
                type = salesforce, url = "%s", objects = Account, access-token = %s, client-id = "%s", client-secret = "%s"
                user = "%s", password = "%s", security-token = %s
                """.formatted(
                        org.url(),
                        PLANTED,
                        FakeLogin.CLIENT_ID,
                        FakeLogin.CLIENT_SECRET,
                        FakeLogin.USER,
                        FakeLogin.PASSWORD,
                        FakeLogin.SECURITY_TOKEN));
    }

    @Test
    void aRunFromKafkaAndItsRegistryShowsNone() throws Exception {
        KafkaBroker broker = KafkaBroker.shared();
        String topic = broker.newTopic(1);
        broker.send(Stream.of(new ProducerRecord<>(topic, new byte[] {0, 0, 0, 0, 1, 2})));
        byte[] schema = "{'schema': '{`type`: `record`, `name`: `r`, `fields`: [{`name`: `n`, `type`: `int`}]}'}"
                .replace("'", "\"")
                .replace("`", "\\\"")
                .getBytes(UTF_8);
        HttpServer registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, schema.length);
            exchange.getResponseBody().write(schema);
            exchange.close();
        });
        registry.start();
        try {
            assertHiddenInARunOf("""
                    type = kafka, bootstrap-servers = "%s", topics = "%s", tls.ca = "%s", sasl-mechanism = scram-sha-512
                    user = %s, password = \"""%s\""", properties { "ssl.key.password" = %s }
                    format = avro, schema-registry { url = "http://127.0.0.1:%d", user = app, password = %6$s }
                    """.formatted(
                            broker.secureAddress(),
                            topic,
                            broker.authority(),
                            KafkaBroker.USER,
                            KafkaBroker.PASSWORD,
                            PLANTED,
                            registry.getAddress().getPort()));
        } finally {
            registry.stop(0);
        }
    }
}
