package io.penstock.source.mysql.debezium;

import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogFailures;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeoutException;

/** Finds the reason for an engine's end among the exceptions that wrap it. */
final class EngineFailures {
    private static final int CANNOT_READ_LOG = 1236;

    private EngineFailures() {}

    static RuntimeException explain(Endpoint endpoint, Bookmark from, Throwable failure) {
        Throwable lost = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PenstockException explained) {
                return explained;
            }
            if (cause instanceof SQLException refusal) {
                return ServerFailures.explain(endpoint, refusal);
            }
            if (cause instanceof ServerException refusal) {
                String message = String.valueOf(refusal.getMessage());
                return refusal.getErrorCode() == CANNOT_READ_LOG
                        ? LogFailures.gap(from.start(), message)
                        : ServerFailures.explain(
                                endpoint, new SQLException(message, refusal.getSqlState(), refusal.getErrorCode()));
            }
            if ((cause instanceof IOException && !(cause instanceof EventDataDeserializationException))
                    || cause instanceof TimeoutException) {
                lost = cause;
            }
        }
        return lost == null
                ? new IllegalStateException("The binary log could not be read after " + from, failure)
                : ServerFailures.lostConnection(endpoint, lost);
    }
}
