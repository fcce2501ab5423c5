package io.penstock.core.pipeline;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.Bytes;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that events hold. It errs on the high side, since the estimate bounds a queue. */
final class Footprint {
    private static final int OBJECT_BYTES = 40;
    private static final int CHANGE_BYTES = 96;

    private Footprint() {}

    static long of(Poll poll) {
        long bytes = CHANGE_BYTES;
        for (Event event : poll.events()) {
            if (event instanceof ChangeBatch batch) {
                for (Change change : batch.changes()) {
                    bytes += CHANGE_BYTES
                            + (change.hasBefore() ? of(change.before()) : 0)
                            + (change.hasAfter() ? of(change.after()) : 0);
                }
            }
        }
        return bytes;
    }

    private static long of(Row row) {
        long bytes = 0;
        for (int i = 0; i < row.size(); i++) {
            bytes += row.isAbsent(i) ? 0 : ofValue(row.get(i));
        }
        return bytes;
    }

    private static long ofValue(@Nullable Object value) {
        if (value instanceof String text) {
            return OBJECT_BYTES + 2L * text.length();
        }
        // Tests against interfaces are slow when they fail, so the common classes are ruled out first.
        if (value == null
                || value instanceof Number
                || value instanceof Instant
                || value instanceof LocalDate
                || value instanceof LocalDateTime) {
            return OBJECT_BYTES;
        }
        if (value instanceof Bytes bytes) {
            return OBJECT_BYTES + (long) bytes.length();
        }
        if (value instanceof Collection<?> elements) {
            return OBJECT_BYTES
                    + elements.stream().mapToLong(Footprint::ofValue).sum();
        }
        if (value instanceof Map<?, ?> map) {
            return ofValue(map.keySet()) + ofValue(map.values());
        }
        return OBJECT_BYTES;
    }
}
