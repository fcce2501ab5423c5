package io.penstock.source.mysql.debezium;

import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.penstock.debezium.EngineFailures;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.Replication;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.spi.PenstockException;
import java.sql.SQLException;
import java.util.Optional;

/** What the exceptions of the driver and of the log's client mean. */
record ClientFailures(Endpoint endpoint, Bookmark from) implements EngineFailures {
    @Override
    public Optional<PenstockException> recognize(Throwable cause) {
        if (cause instanceof ServerException refusal) {
            return Optional.of(Replication.explain(endpoint, from.start(), refusal));
        }
        return cause instanceof SQLException refusal
                ? Optional.of(ServerFailures.explain(endpoint, refusal))
                : Optional.empty();
    }

    @Override
    public boolean isLoss(Throwable cause) {
        return EngineFailures.super.isLoss(cause) && !(cause instanceof EventDataDeserializationException);
    }

    @Override
    public PenstockException lostConnection(Throwable cause) {
        return ServerFailures.lostConnection(endpoint, cause);
    }
}
