package io.penstock.source.mysql.log;

import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Origin;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Set;

/** What a reader finds in the log. */
public sealed interface LogEntry {
    /** The place just before this entry. */
    Bookmark bookmark();

    /** A place between two transactions, with the GTIDs of those since the last such entry. */
    record Boundary(Bookmark bookmark, List<Gtid> gtids) implements LogEntry {}

    /**
     * Changes of one kind to rows of one table.
     *
     * @param bytes the length of their event
     */
    record Rows(
            Bookmark bookmark,
            LogPosition position,
            Origin origin,
            TableShape table,
            Operation operation,
            Images images,
            long bytes)
            implements LogEntry {
        private static final int BYTES_PER_CELL = 64;

        public Rows withImages(Images others) {
            return new Rows(bookmark, position, origin, table, operation, others, bytes);
        }

        /** Roughly how many bytes of memory the rows take once they are decoded, given how many images they have. */
        public long weight(int imageCount) {
            return bytes + (long) BYTES_PER_CELL * table.columns().size() * imageCount;
        }
    }

    /** A statement that was logged as text. */
    record Statement(Bookmark bookmark, LogPosition position, LoggedStatement statement) implements LogEntry {}

    /**
     * Something after which some tables cannot be kept exact.
     *
     * @param tables empty when it may be any
     * @param problem reads on from "The log holds"
     * @param advice how to keep it from happening again
     */
    record Obstacle(Bookmark bookmark, LogPosition position, Set<TableName> tables, String problem, String advice)
            implements LogEntry {}
}
