package io.penstock.it.scale;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's engine, tuned for throughput, in a JVM of its own. Its consumer only counts. */
public final class DebeziumBaseline {
    private DebeziumBaseline() {}

    static Properties properties(String connector, int port, String table) {
        Properties properties = new Properties();
        Splitter.on(' ')
                .withKeyValueSeparator('=')
                .split(String.join(
                        " ",
                        "name=baseline topic.prefix=shop snapshot.mode=no_data tombstones.on.delete=false",
                        "offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore heartbeat.interval.ms=1000",
                        "max.batch.size=8192 max.queue.size=32768 poll.interval.ms=10",
                        "extended.headers.enabled=false statistics.metrics.enabled=false",
                        "connector.class=io.debezium.connector." + connector,
                        "database.hostname=127.0.0.1 database.port=" + port,
                        "table.include.list=" + table))
                .forEach(properties::put);
        return properties;
    }

    /** Reads so many changes. With none, it only saves where the log ends. */
    static Cost time(Properties properties, int changes, Path folder) throws Exception {
        Path file = folder.resolve("debezium.properties");
        Path log = folder.resolve("debezium.log");
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, null);
        }
        AtomicReference<Process> process = new AtomicReference<>();
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseParallelGC",
                        "-Xms1g",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DebeziumBaseline.class.getName(),
                        file.toString(),
                        Integer.toString(changes))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        Cost cost = Cost.ofProcess(() -> {
            process.set(command.start());
            return process.get();
        });
        assertThat(process.get().exitValue()).as(Files.readString(log)).isZero();
        return cost;
    }

    public static void main(String[] arguments) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(Files.readString(Path.of(arguments[0]))));
        int wanted = Integer.parseInt(arguments[1]);
        properties.put("offset.flush.interval.ms", wanted == 0 ? "0" : "60000");
        AtomicLong seen = new AtomicLong();
        DebeziumEngine.create(Connect.class)
                .using(properties)
                .notifying((events, committer) -> {
                    for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
                        seen.addAndGet(event.destination().startsWith("shop.") ? 1 : 0);
                        committer.markProcessed(event);
                    }
                    committer.markBatchFinished();
                    if (seen.get() >= wanted && !events.isEmpty()) {
                        Runtime.getRuntime().halt(0);
                    }
                })
                .using((success, message, error) -> {
                    System.err.println(message + "\n" + error);
                    Runtime.getRuntime().halt(1);
                })
                .build()
                .run();
    }
}
