package io.penstock.source.mysql.direct;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.penstock.source.mysql.log.LogEvent;
import io.penstock.source.mysql.log.Payload;
import io.penstock.source.mysql.value.Binary;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gives the events of a compressed transaction one at a time, so that only its compressed bytes are ever held whole. */
final class Unpacker implements AutoCloseable {
    private static final LogEvent DAMAGE = new LogEvent(EventType.UNKNOWN, 0, 0, 0, 0, LogEvent.Unreadable.DAMAGED);

    private final EventParser parser;
    private final InputStream events;
    private boolean damaged;

    Unpacker(EventParser parser, ByteBuffer body) throws IOException {
        this.parser = parser;
        events = Payload.open(body);
    }

    /** Null after the last. */
    @Nullable
    LogEvent next() {
        if (damaged) {
            return null;
        }
        try {
            byte[] header = events.readNBytes(EventParser.HEADER_BYTES);
            if (header.length == 0) {
                return null;
            }
            byte[] event = Arrays.copyOf(header, Binary.wrap(header).getInt(EventParser.LENGTH_OFFSET));
            int rest = event.length - header.length;
            if (events.readNBytes(event, header.length, rest) < rest) {
                throw new EOFException();
            }
            return parser.parseUnpacked(event);
        } catch (IOException | IndexOutOfBoundsException | NegativeArraySizeException | BufferUnderflowException e) {
            damaged = true;
            return DAMAGE;
        }
    }

    @Override
    public void close() throws IOException {
        events.close();
    }
}
