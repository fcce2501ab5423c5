package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.connect.Node;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import java.util.Map;

/**
 * How far a shared table may move on before it no longer recognises an insert. Other writers keep filling its deduplication window,
 * however long the insert waits. Every new part takes a block number, so those tell how many there have been.
 *
 * @param query gives the table's count of parts so far
 * @param limit the count from which the insert may be forgotten
 */
public record Horizon(String query, long limit) {
    /** So soon after the seal, no other task can have taken the partition over and filled a window. */
    private static final long FRESH_SECONDS = 10;

    static Horizon of(Queries queries, TargetTable table, long windowParts) {
        // A replicated table numbers the blocks of each partition by themselves.
        String query = "SELECT toString(" + (table.definition().engineName().usesKeeper() ? "sum" : "max")
                + "(last)) FROM (SELECT max(max_block_number) AS last FROM system.parts WHERE "
                + table.storage().condition("table") + " GROUP BY partition_id)";
        // The rest of the window is for the parts that arrive between the check and the insert.
        long limit = Long.parseLong(queries.column(query).get(0)) + windowParts - windowParts / 4;
        return new Horizon(query, limit);
    }

    static boolean isFresh(Token token) {
        return Math.abs(token.ageInSeconds()) < FRESH_SECONDS;
    }

    void check(Node node, TableId table) {
        if (Long.parseLong(new ByteSource(node.query(query, Map.of())).readString()) > limit) {
            throw PenstockException.external(
                            table + " has had so many inserts since an unfinished one was saved that it may have"
                                    + " forgotten it, so sending it again could repeat its rows")
                    .remedy(
                            "If the targets have every record before the checkpoint's offset, set the partition's offset to that."
                                    + " Otherwise run once with delivery = at-least-once, and remove any rows that are then there twice.");
        }
    }
}
