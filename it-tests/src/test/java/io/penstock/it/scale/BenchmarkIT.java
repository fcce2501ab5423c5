package io.penstock.it.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.penstock.format.registry.FakeRegistry;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.ConnectWorker;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Sink;
import io.penstock.it.fixture.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times the tarball beside each baseline, on the same data in the same run, and checks every value that it loads. The figures are
 * reported and never asserted. They mean something only at full size, on a quiet machine.
 */
@Slow
@TestMethodOrder(MethodOrderer.MethodName.class)
class BenchmarkIT {
    private static final int SNAPSHOT_ROWS = Scratch.size(6_000_000, 20_000);
    private static final int MESSAGES = Scratch.size(5_000_000, 10_000);
    private static final int CHANGES = Scratch.size(10_000_000, 10_000);

    /** Debezium takes minutes for each. */
    private static final int DEBEZIUM_RUNS = Integer.getInteger("penstock.debezium-runs", Bench.RUNS);

    private final ClickHouseServer server = ClickHouseServer.shared();
    private final Bench bench;

    BenchmarkIT(@TempDir Path folder) {
        bench = new Bench(folder);
    }

    @Test
    void snapshots() throws Exception {
        for (Shop shop : List.of(new Shop.MySql(), new Shop.Postgres())) {
            shop.create("orders", SNAPSHOT_ROWS);
            String function = shop.inClickHouse("orders");
            bench.compare(
                    SNAPSHOT_ROWS,
                    "",
                    bench.run(
                            shop instanceof Shop.MySql ? "MySQL snapshot" : "PostgreSQL snapshot",
                            "source { mode = snapshot, " + shop.source() + " }"),
                    bench.statement(
                            "`" + function.replaceFirst("\\(.*", "()`"),
                            table -> server.execute("INSERT INTO " + table + " SELECT * FROM " + function)));
        }
    }

    /** Returns its name. */
    private String topicOfOrders(int messages) {
        return topicOfOrders(messages, "JSONEachRow", json -> json.getBytes(UTF_8));
    }

    /** Each message is made from a line in one of ClickHouse's formats. */
    private String topicOfOrders(int messages, String format, Function<String, byte[]> values) {
        return topicOfOrders(messages, format, line -> null, values);
    }

    private String topicOfOrders(
            int messages, String format, Function<String, byte[]> keys, Function<String, byte[]> values) {
        KafkaBroker broker = KafkaBroker.shared();
        String topic = broker.newTopic(4);
        int step = Math.min(messages, 100_000);
        for (int from = 0; from < messages; from += step) {
            AtomicInteger count = new AtomicInteger();
            broker.send(server.text(Orders.select(from, step) + " FORMAT " + format)
                    .lines()
                    .map(line -> new ProducerRecord<>(
                            topic, count.getAndIncrement() % 4, keys.apply(line), values.apply(line))));
        }
        return topic;
    }

    private Bench.Load bySource(String topic) {
        return bySource("Kafka JSON", topic, "format = json");
    }

    private Bench.Load bySource(String name, String topic, String format) {
        return bench.run(
                name,
                "source { %s, type = kafka, bootstrap-servers = \"%s\", topics = [%s] }, target.tables = [{ from = %<s, to = orders }]"
                        .formatted(format, KafkaBroker.shared().address(), topic));
    }

    @Test
    void kafkaProtobuf() throws Exception {
        Path schema = Files.writeString(bench.folder().resolve("order.proto"), ProtobufOrders.SCHEMA);
        bench.compare(
                MESSAGES,
                "",
                bySource(
                        "Kafka Protobuf",
                        topicOfOrders(MESSAGES, "TSV", ProtobufOrders::encode),
                        "format = protobuf, proto-schema = \"" + schema + "\""),
                bySource(topicOfOrders(MESSAGES)));
    }

    @Test
    void kafkaJsonSchema() throws Exception {
        String framed = topicOfOrders(MESSAGES, "JSONEachRow", json -> FakeRegistry.framed(1, json.getBytes(UTF_8)));
        bench.compare(
                MESSAGES,
                "",
                bySource("Kafka JSON Schema", framed, "format = json"),
                bySource(topicOfOrders(MESSAGES)));
    }

    @Test
    void kafkaDebeziumAvro() throws Exception {
        int messages = MESSAGES / 5;
        try (FakeRegistry registry = new FakeRegistry()) {
            String avro = topicOfEnvelopes(messages, OrderEnvelopes::inAvro);
            OrderEnvelopes.register(registry, avro);
            bench.compare(
                    messages,
                    "",
                    mirroring(
                            "Kafka Debezium Avro",
                            avro,
                            "format = debezium-avro, schema-registry.url = \"" + registry.url() + "\""),
                    mirroring(
                            "Debezium JSON with no schemas",
                            topicOfEnvelopes(messages, OrderEnvelopes::inJson),
                            OrderEnvelopes.JSON_OPTIONS));
        }
    }

    private String topicOfEnvelopes(int messages, Function<GenericRecord, byte[]> converter) {
        return topicOfOrders(
                messages, "TSV", converter.compose(OrderEnvelopes::key), converter.compose(OrderEnvelopes::envelope));
    }

    /** Changes go to the table that Penstock makes for them, and not to the benchmark's MergeTree. */
    private Bench.Load mirroring(String name, String topic, String format) {
        return new Bench.Load(name, database -> {
            server.execute("DROP TABLE " + database + ".orders SYNC");
            return bySource(name, topic, format).filling().of(database);
        });
    }

    @Test
    void kafka() throws Exception {
        String topic = topicOfOrders(MESSAGES);
        bench.compare(MESSAGES, "", bySource(topic), bench.statement("ClickHouse's Kafka engine", table -> {
            server.execute(
                    "CREATE TABLE %s_queue (%s) ENGINE = Kafka('%s', '%s', '%1$s', 'JSONEachRow') SETTINGS kafka_flush_interval_ms = 1000"
                            .formatted(
                                    table,
                                    Orders.CLICKHOUSE_COLUMNS,
                                    KafkaBroker.shared().address(),
                                    topic),
                    "CREATE MATERIALIZED VIEW %s_view TO %<s AS SELECT * FROM %<s_queue".formatted(table));
            await().atMost(Duration.ofMinutes(5)).until(() -> server.count(table) >= MESSAGES);
        }));
    }

    @Test
    void kafkaConnect() throws Exception {
        int messages = MESSAGES * 2 / 5;
        String topic = topicOfOrders(messages);
        bench.compare(messages, "", bySink("Kafka Connect, as bytes", topic, messages, Sink::ofBytes), bySource(topic));
        bench.compare(
                messages,
                "",
                bySink(
                        "Kafka Connect's JSON converter",
                        topic,
                        messages,
                        sink -> sink.with("value.converter", "org.apache.kafka.connect.json.JsonConverter")
                                .with("value.converter.schemas.enable", "false")),
                bySource(topic));
    }

    /** From the creation of a connector on a new worker, until its group has all the offsets. */
    private static Bench.Load bySink(String name, String topic, int messages, UnaryOperator<Sink> converters) {
        return new Bench.Load(name, database -> {
            try (ConnectWorker worker = ConnectWorker.alone();
                    Sink sink = new Sink(
                            worker, topic, "target.tables = [{ from = \"*\", to = " + database + ".orders }]")) {
                return Cost.within(worker.process(), () -> {
                    converters.apply(sink).start();
                    worker.awaitThat(() -> sink.committed() == messages);
                });
            }
        });
    }

    @Test
    void mySqlChanges() throws Exception {
        Shop shop = new Shop.MySql();
        shop.prepare(1);
        List<Bench.Pipeline> collapsing = bench.waiting(shop, 1, "engine = CollapsingMergeTree");
        List<Bench.Pipeline> merging = bench.waiting(shop, 1, "engine = MergeTree, mode = merge");
        Results.Rate replacing = besideDebezium("MySQL changes into Replacing", shop);
        List<String> digest = shop.digest();
        Results.add(bench.catchUp("The same into Collapsing", CHANGES, collapsing, " FINAL", digest), replacing);
        Results.add(bench.catchUp("The same in merge mode", CHANGES, merging, "", digest), replacing);

        int tables = Scratch.size(1000, 10);
        Results.add(backlog("MySQL changes to " + tables + " tables", tables), replacing);
    }

    @Test
    void rollup() throws Exception {
        Shop shop = new Shop.MySql();
        shop.prepare(1);
        List<Bench.Pipeline> summed = bench.waiting(shop, Bench.RUNS, """
                rollups = [{ name = _revenue, from = orders, where = "status != 'void'", group-by = ["toDate(placed_at) AS day"]
                  measures = ["sum(amount) AS revenue", "count() AS orders", "avg(amount) AS mean"] }]
                """);
        List<Bench.Pipeline> plain = bench.waiting(shop, Bench.RUNS, "");
        shop.change(CHANGES, 1);
        List<Cost> with = new ArrayList<>();
        List<Cost> without = new ArrayList<>();
        for (int run = 0; run < Bench.RUNS; run++) {
            with.add(Cost.ofRun(bench.penstock(), summed.get(run).file()));
            without.add(Cost.ofRun(bench.penstock(), plain.get(run).file()));
        }
        Results.add(
                Results.Rate.of("MySQL changes with a rollup", CHANGES, with),
                Results.Rate.of("With none", CHANGES, without));

        String read = "SELECT day, revenue, orders FROM " + summed.get(0).database() + "._revenue ORDER BY day";
        String grouped = "SELECT toDate(placed_at) AS day, sum(amount), count() FROM "
                + plain.get(0).table() + " FINAL WHERE status != 'void' GROUP BY day ORDER BY day";
        ClickHouseServer server = ClickHouseServer.shared();
        assertThat(server.lines(read)).isNotEmpty().isEqualTo(server.lines(grouped));
        int groups = server.lines(read).size();
        Results.add(
                Results.Rate.of(
                        "Reading its " + groups + " groups", groups, List.of(Cost.of(() -> server.lines(read)))),
                Results.Rate.of(
                        "The same GROUP BY of the table", groups, List.of(Cost.of(() -> server.lines(grouped)))));
    }

    @Test
    void postgresChanges() throws Exception {
        Shop shop = new Shop.Postgres();
        shop.prepare(1);
        besideDebezium("PostgreSQL changes", shop);
    }

    @Test
    void syncing() throws Exception {
        String unsynced =
                "settings { fsync_after_insert = 0, fsync_part_directory = 0, min_rows_to_fsync_after_merge = 0 }";
        int changes = CHANGES / 5;
        for (int tables : List.of(1, Scratch.size(1000, 10))) {
            Shop shop = new Shop.MySql();
            shop.prepare(tables);
            List<Bench.Pipeline> with = bench.waiting(shop, 1, "");
            List<Bench.Pipeline> without = bench.waiting(shop, 1, unsynced);
            shop.change(changes, tables);
            List<String> digest = shop.digest();
            Results.add(
                    bench.catchUp("MySQL changes, synced, tables: " + tables, changes, with, " FINAL", digest),
                    bench.catchUp("Not synced", changes, without, " FINAL", digest));
        }
    }

    @Test
    void stateInClickHouse() throws Exception {
        String store = "state.store = clickhouse";
        Shop shop = new Shop.MySql();
        shop.prepare(1);
        List<Bench.Pipeline> onServer = bench.waiting(shop, Bench.RUNS, "", store);
        List<Bench.Pipeline> inFolder = bench.waiting(shop, Bench.RUNS, "");
        shop.change(CHANGES / 2, 1);
        List<String> digest = shop.digest();
        Results.add(
                bench.catchUp("MySQL changes, with the state in ClickHouse", CHANGES / 2, onServer, " FINAL", digest),
                bench.catchUp("In a folder", CHANGES / 2, inFolder, " FINAL", digest));
        measureLatency(store, ", with the state in ClickHouse");
    }

    @Test
    void latency() throws Exception {
        measureLatency("", "");
    }

    private void measureLatency(String keys, String condition) throws Exception {
        List<double[]> runs = new ArrayList<>();
        for (int run = 0; run < Bench.RUNS; run++) {
            Shop shop = new Shop.MySql();
            shop.prepare(1);
            Bench.Pipeline target =
                    bench.waiting(shop, 1, "flush.interval = 100ms", keys).get(0);
            try (Penstock.Running running = bench.penstock().start("run", target.file())) {
                runs.add(Latency.measure(
                        shop, running, target.table(), Duration.ofMillis(10), Duration.ofSeconds(Scratch.size(20, 2))));
                running.terminate().assertSucceeded();
            }
            assertThat(Orders.digest(server, target.table() + " FINAL")).isEqualTo(shop.digest());
            server.execute("DROP DATABASE " + target.database() + " SYNC");
        }
        Results.remark(
                "Commit to visible, at 10,000 MySQL changes a second%s: median %.0f ms, p99 %.0f ms.",
                condition,
                Cost.median(runs, delays -> delays[delays.length / 2]),
                Cost.median(runs, delays -> delays[delays.length * 99 / 100]));
    }

    private Results.Rate besideDebezium(String name, Shop shop) throws Exception {
        List<Bench.Pipeline> pipelines = bench.waiting(shop, Bench.RUNS, "");
        List<Properties> engines = new ArrayList<>();
        for (int run = 0; run < DEBEZIUM_RUNS; run++) {
            engines.add(shop.markForDebezium(bench.folder(), run));
        }
        shop.change(CHANGES, 1);
        Results.Rate ours = bench.catchUp(name, CHANGES, pipelines, " FINAL", shop.digest());
        List<Cost> theirs = new ArrayList<>();
        for (Properties engine : engines) {
            theirs.add(DebeziumBaseline.time(engine, CHANGES, bench.folder()));
        }
        Results.add(ours, Results.Rate.of("Debezium into nothing", CHANGES, theirs));
        return ours;
    }

    private Results.Rate backlog(String name, int tables) throws Exception {
        Shop shop = new Shop.MySql();
        shop.prepare(tables);
        List<Bench.Pipeline> pipeline = bench.waiting(shop, 1, "");
        shop.change(CHANGES, tables);
        return bench.catchUp(name, CHANGES, pipeline, " FINAL", shop.digest());
    }
}
