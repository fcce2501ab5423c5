package io.penstock.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples that ship in {@code examples/streams}. */
class StreamExamplesIT {
    private final KafkaBroker broker = KafkaBroker.shared();
    private final ClickHouseServer server = ClickHouseServer.shared();
    private final String topic = broker.newTopic(2);
    private final String database = server.newDatabase();
    private final Penstock penstock = Penstock.installed()
            .withEnvironment("KAFKA_SERVERS", broker.address())
            .withEnvironment("KAFKA_TOPIC", topic)
            .withEnvironment("CLICKHOUSE_URL", server.url())
            .withEnvironment("CLICKHOUSE_DATABASE", database);

    @TempDir
    private Path folder;

    private Path example(String name) throws IOException {
        return Files.copy(penstock.home().resolve("examples/streams").resolve(name), folder.resolve(name));
    }

    private List<String> rows(String columns, String table) {
        return server.lines("SELECT " + columns + " FROM " + database + "." + table + " ORDER BY ALL");
    }

    @Test
    void visitsAreMasked() throws IOException {
        broker.send(topic, "{'page':'/cart','verb':'GET','client':{'address':'192.0.2.7'}}", "{'page':'/é'}");

        penstock.run("run", example("visits.conf"), "--until-caught-up").assertSucceeded();

        assertThat(rows(
                        "page, verb, visitor = lower(hex(MD5('192.0.2.7'))), now() - toDateTime(loaded_at) BETWEEN 0 AND 600",
                        "visits"))
                .containsExactly("/cart|GET|1|1", "/é|null|null|1");
    }

    @Test
    void aMinuteIsWrittenOnceEveryPartitionHasPassedIt() throws IOException {
        Path pipeline = example("minutes.conf");
        broker.send(Stream.of("0 00:05 61.5", "0 01:30 70", "1 00:50 62.5", "1 01:05 80")
                .map(this::reading));
        penstock.run("run", pipeline, "--until-caught-up").assertSucceeded();
        assertThat(server.count(database + ".minutes")).isZero();

        broker.send(Stream.of("1 00:59 65", "1 01:10 80").map(this::reading));
        penstock.run("run", pipeline, "--until-caught-up").assertSucceeded();

        assertThat(rows("*", "minutes")).containsExactly("2025-01-31 12:00:00|boiler|63|61.5|65");
    }

    private ProducerRecord<byte[], byte[]> reading(String partitionTimeAndValue) {
        String[] parts = partitionTimeAndValue.split(" ");
        return KafkaBroker.message(
                topic,
                Integer.parseInt(parts[0]),
                null,
                "{'sensor':'boiler','at':'2025-01-31T12:" + parts[1] + "Z','celsius':" + parts[2] + "}");
    }

    @Test
    void envelopesAreReadAsPlainJson() throws IOException {
        broker.send(
                topic,
                "{'payload':{'op':'c','after':{'id':1,'nickname':'al'}}}",
                "{'payload':{'op':'u','after':{'id':1,'nickname':null}}}",
                "{'payload':{'op':'d','after':null}}");

        penstock.run("run", example("envelopes.conf"), "--until-caught-up").assertSucceeded();

        assertThat(rows("op, id + 1, nickname", "member_history")).containsExactly("c|2|al", "u|2|null");
    }

    @Test
    void twoServersEachGetEveryMessage() throws IOException {
        ClickHouseServer archive = ClickHouseServer.secondShard();
        broker.send(topic, "{'n':1}", "{'n':2}");

        penstock.withEnvironment("ARCHIVE_URL", archive.url())
                .run("run", example("two-servers.conf"), "--until-caught-up")
                .assertSucceeded();

        assertThat(archive.lines("SELECT n FROM " + database + "." + topic + " ORDER BY n"))
                .isEqualTo(rows("n", topic))
                .containsExactly("1", "2");
    }
}
