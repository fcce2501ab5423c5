package io.penstock.source.mysql.debezium;

import io.penstock.debezium.Handover;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.spi.type.TableName;
import java.util.function.Predicate;

/** Where the task must start, and which tables' rows it must pass on. */
final class LogHandover extends Handover<LogEntry> {
    private final Bookmark from;
    private final Predicate<TableName> wanted;

    LogHandover(Bookmark from, Predicate<TableName> wanted) {
        super("mysql");
        this.from = from;
        this.wanted = wanted;
    }

    Bookmark from() {
        return from;
    }

    Predicate<TableName> wanted() {
        return wanted;
    }

    @Override
    protected long weigh(LogEntry entry) {
        if (entry instanceof LogEntry.Rows rows) {
            return rows.weight(Records.cellsOf(rows).size());
        }
        return entry instanceof LogEntry.Statement logged
                ? logged.statement().text().length()
                : 0;
    }
}
