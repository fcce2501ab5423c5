package io.penstock.source.postgres.debezium;

import io.penstock.debezium.EngineFailures;
import io.penstock.debezium.EngineReader;
import io.penstock.source.postgres.log.LogEntry;
import io.penstock.source.postgres.log.LogReader;
import io.penstock.source.postgres.server.Endpoint;
import io.penstock.source.postgres.server.Lsn;
import io.penstock.source.postgres.server.ServerFailures;
import io.penstock.spi.PenstockException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a slot through an engine, for as long as its one connection lasts. */
public final class SlotReader implements LogReader {
    private final SlotHandover handover;
    private final EngineReader<LogEntry> engine;

    public SlotReader(Endpoint endpoint, String slot, String publication, Lsn from) {
        handover = new SlotHandover(new SlotHandover.Request(endpoint, slot, publication, from));
        engine = new EngineReader<>(
                SlotConnector.class, Map.of("plugin.name", "pgoutput"), handover, new EngineFailures() {
                    @Override
                    public Optional<PenstockException> recognize(Throwable cause) {
                        return cause instanceof SQLException failure
                                ? Optional.of(ServerFailures.explain(endpoint, failure))
                                : Optional.empty();
                    }

                    @Override
                    public PenstockException lostConnection(Throwable cause) {
                        return ServerFailures.lostConnection(endpoint, cause);
                    }
                });
    }

    @Override
    public List<LogEntry> read(Duration patience) throws InterruptedException {
        return engine.read(patience);
    }

    @Override
    public void confirm(Lsn place) {
        handover.confirm(place);
    }

    @Override
    public Duration silence() {
        return engine.silence();
    }

    @Override
    public void close() {
        try {
            handover.awaitSent();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            engine.close();
        }
    }
}
