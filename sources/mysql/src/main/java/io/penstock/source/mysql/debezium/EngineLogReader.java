package io.penstock.source.mysql.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.source.mysql.log.LogReader;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.spi.type.TableName;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.logging.Level;
import org.apache.kafka.connect.source.SourceRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an engine on a thread of its own, for as long as its one connection lasts. */
public final class EngineLogReader implements LogReader {
    private static final Logger LOG = LoggerFactory.getLogger(EngineLogReader.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    /** The client would print each connection on standard error. Its failures reach us as exceptions. */
    private static final java.util.logging.Logger CLIENT_LOG = java.util.logging.Logger.getLogger("com.github.shyiko");

    static {
        CLIENT_LOG.setLevel(Level.OFF);
    }

    private final Endpoint endpoint;
    private final Handover handover;
    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final CompletableFuture<Boolean> polling = new CompletableFuture<>();

    public EngineLogReader(Endpoint endpoint, Bookmark from, Predicate<TableName> wanted) {
        this.endpoint = endpoint;
        handover = Handover.open(from, wanted);
        engine = DebeziumEngine.create(Connect.class)
                .using(properties(endpoint, handover.name()))
                .using(EngineLogReader.class.getClassLoader())
                .using(new DebeziumEngine.ConnectorCallback() {
                    @Override
                    public void pollingStarted() {
                        polling.complete(true);
                    }
                })
                .using((success, message, error) -> {
                    handover.fail(requireNonNullElse(error, new EOFException(message)));
                    polling.complete(false);
                })
                .notifying((records, committer) -> {
                    for (ChangeEvent<SourceRecord, SourceRecord> record : records) {
                        handover.deliver((LogTask.Batch) record.value().value());
                    }
                })
                .build();
        Thread thread = new Thread(engine, handover.name());
        thread.setDaemon(true);
        thread.start();
    }

    private static Properties properties(Endpoint endpoint, String name) {
        Properties properties = new Properties();
        BiConsumer<String, Object> set = (key, value) -> properties.setProperty(key, value.toString());
        set.accept("name", name);
        set.accept("topic.prefix", name);
        set.accept("connector.class", LogConnector.class.getName());
        set.accept("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        set.accept("schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory");
        set.accept("database.hostname", endpoint.host());
        set.accept("database.port", endpoint.port());
        set.accept("database.user", endpoint.user());
        set.accept("database.password", endpoint.password().reveal());
        set.accept("database.ssl.mode", endpoint.tls().name().toLowerCase(Locale.ROOT));
        set.accept("database.allowPublicKeyRetrieval", true);
        set.accept("database.connectionTimeZone", "UTC");
        // The server drops a replica when another connects with the same id.
        set.accept("database.server.id", ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE));
        set.accept("connect.timeout.ms", Endpoint.CONNECT_TIMEOUT.toMillis());
        set.accept("binlog.net.write.timeout", Endpoint.LONGEST_STALL.toSeconds());
        set.accept("gtid.ignore.on.recovery", true);
        // The runtime reconnects, from a position that it knows to be exact.
        set.accept("connect.keep.alive", false);
        set.accept("connect.keep.alive.interval.ms", HEARTBEAT.toMillis());
        set.accept("errors.max.retries", 0);
        set.accept("tombstones.on.delete", false);
        set.accept("extended.headers.enabled", false);
        set.accept("statistics.metrics.enabled", false);
        set.accept("record.processing.threads", 1);
        return properties;
    }

    @Override
    public List<LogEntry> read(Duration patience) throws InterruptedException {
        try {
            return handover.take(patience);
        } catch (ExecutionException e) {
            throw EngineFailures.explain(endpoint, handover.from(), requireNonNull(e.getCause()));
        }
    }

    @Override
    public void close() {
        handover.close();
        // An engine refuses to stop while it starts.
        if (polling.join()) {
            try {
                engine.close();
            } catch (IOException | IllegalStateException e) {
                LOG.debug("The engine was already stopping", e);
            }
        }
    }
}
