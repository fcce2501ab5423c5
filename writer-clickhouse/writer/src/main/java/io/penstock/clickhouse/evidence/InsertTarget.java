package io.penstock.clickhouse.evidence;

import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.Destination;
import io.penstock.clickhouse.table.Destinations;
import java.util.List;

/**
 * The tables that an insert writes, and how it writes them.
 *
 * @param harm what a repeat does to the insert's own table
 * @param key the columns by which Penstock keeps that table at one live row for each key; none if it only adds rows
 * @param rows how many the insert has
 */
public record InsertTarget(Destinations destinations, Deduplication.Harm harm, List<String> key, long rows) {
    /** Beyond this, another writer is most unlikely to add just as many rows, and hashing them would slow a load. */
    private static final long MOST_ROWS_HASHED = 10_000;

    /** The tables that must get the rows exactly once. */
    public List<Destination> sensitive() {
        return destinations.harmedByRepeats(harm);
    }

    /** The tables whose parts are noted before an insert. No two inserts into one of them may be under way at once. */
    public List<Destination> watched() {
        return sensitive().stream().filter(Destination::isInspectable).toList();
    }

    boolean isKeptByKey(Destination destination) {
        return !destination.isFedByView() && !key.isEmpty();
    }

    SumExpressions sumsOf(Destination destination) {
        Definition table = destination.table().definition();
        if (isKeptByKey(destination) || !table.family().isMergeTree()) {
            return SumExpressions.NONE;
        }
        if (table.family().addsRowsUp()) {
            return SumExpressions.ofMeasures(table);
        }
        return rows <= MOST_ROWS_HASHED ? SumExpressions.ofRows(table) : SumExpressions.NONE;
    }
}
