package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Destination;
import java.util.List;

/**
 * How the inserts into one table are made safe to repeat.
 *
 * @param watched the tables that take one insert at a time, so that it can be found out whether that has landed
 * @param isShared whether other tasks write the table too
 */
public record RepeatPolicy(
        boolean clearsBeforeRepeat, Deduplication.Window window, List<Destination> watched, boolean isShared) {}
