package io.penstock.source.mysql.direct;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.source.mysql.log.LogEvent;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.log.LogReader;
import io.penstock.source.mysql.log.Sequencer;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.Replication;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.TableName;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the binary log for as long as its one connection lasts. It takes what has arrived and never waits for more. While
 * nobody calls it, the rest stays with the server, which was asked to wait.
 */
public final class DirectLogReader implements LogReader {
    private static final Logger LOG = LoggerFactory.getLogger(DirectLogReader.class);
    /** A call reads no further event once it has this many bytes of them. */
    private static final int BATCH_BYTES = 256 << 10;

    private final Endpoint endpoint;
    private final LogPosition from;
    private final Socket socket = new Socket();

    private final List<LogEntry> entries = new ArrayList<>();
    private final Sequencer sequencer;
    private final Packets packets;
    private final Events events;
    private @Nullable PenstockException failure;

    public DirectLogReader(Endpoint endpoint, Bookmark from, Predicate<TableName> wanted) {
        this.endpoint = endpoint;
        this.from = from.start();
        sequencer = new Sequencer(from, wanted, entries::add);
        try {
            packets = new Packets(socket, Login.requestLog(socket, endpoint, from.start()), Endpoint.READ_TIMEOUT);
            events = new Events(packets);
        } catch (IOException e) {
            release(socket);
            throw explain(e);
        }
    }

    /** A failure comes after the entries before it, since one of those may say better what is wrong. */
    @Override
    public List<LogEntry> read(Duration patience) throws InterruptedException {
        try {
            if (failure == null && events.await(patience)) {
                readBatch();
            }
        } catch (IOException e) {
            failure = explain(e);
        } catch (PenstockException e) {
            failure = e;
        }
        if (failure != null && entries.isEmpty()) {
            throw failure;
        }
        List<LogEntry> batch = List.copyOf(entries);
        entries.clear();
        return batch;
    }

    private void readBatch() throws IOException, InterruptedException {
        long bytes = 0;
        while (bytes < BATCH_BYTES) {
            LogEvent event = events.next();
            if (event == null) {
                return;
            }
            sequencer.accept(event);
            bytes += event.length();
        }
    }

    private PenstockException explain(IOException cause) {
        return cause instanceof ServerException refusal
                ? Replication.explain(endpoint, from, refusal)
                : ServerFailures.lostConnection(endpoint, cause);
    }

    @Override
    public Duration silence() {
        return packets.silence();
    }

    @Override
    public void close() {
        release(events);
        release(socket);
    }

    private static void release(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            LOG.debug("The log's connection did not close cleanly", e);
        }
    }
}
