package io.penstock.source.mysql.debezium;

import io.penstock.debezium.EngineReader;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.source.mysql.log.LogReader;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.Replication;
import io.penstock.source.mysql.server.TrustStore;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.logging.Level;

/** Reads the binary log through an engine, for as long as its one connection lasts. */
public final class EngineLogReader implements LogReader {
    /** The client would print each connection on standard error. Its failures reach us as exceptions. */
    private static final java.util.logging.Logger CLIENT_LOG = java.util.logging.Logger.getLogger("com.github.shyiko");

    static {
        CLIENT_LOG.setLevel(Level.OFF);
    }

    private final EngineReader<LogEntry> engine;

    public EngineLogReader(Endpoint endpoint, Bookmark from, Predicate<TableName> wanted) {
        engine = new EngineReader<>(
                LogConnector.class,
                settings(endpoint),
                new LogHandover(from, wanted),
                new ClientFailures(endpoint, from));
    }

    private static Map<String, Object> settings(Endpoint endpoint) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("database.hostname", endpoint.host());
        settings.put("database.port", endpoint.port());
        settings.put("database.user", endpoint.user());
        settings.put("database.password", endpoint.password().reveal());
        settings.put("database.ssl.mode", endpoint.tls().name().toLowerCase(Locale.ROOT));
        if (endpoint.authorities() != null) {
            settings.put("database.ssl.truststore", endpoint.authorities().file());
            settings.put("database.ssl.truststore.password", TrustStore.PASSWORD);
        }

        settings.put("database.allowPublicKeyRetrieval", true);
        settings.put("database.connectionTimeZone", "UTC");
        settings.put("database.server.id", Replication.newServerId());
        settings.put("connect.timeout.ms", Endpoint.CONNECT_TIMEOUT.toMillis());
        settings.put("binlog.net.write.timeout", Endpoint.LONGEST_STALL.toSeconds());
        settings.put("gtid.ignore.on.recovery", true);
        // The runtime reconnects, from a position that it knows to be exact.
        settings.put("connect.keep.alive", false);
        settings.put("connect.keep.alive.interval.ms", Replication.HEARTBEAT.toMillis());
        return settings;
    }

    @Override
    public List<LogEntry> read(Duration patience) throws InterruptedException {
        return engine.read(patience);
    }

    @Override
    public Duration silence() {
        return engine.silence();
    }

    @Override
    public void close() {
        engine.close();
    }
}
