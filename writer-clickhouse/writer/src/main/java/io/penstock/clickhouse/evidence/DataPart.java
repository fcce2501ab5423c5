package io.penstock.clickhouse.evidence;

import com.google.common.base.Splitter;
import java.util.List;

/**
 * An active part of a table. Every insert gives each of its partitions one block, whose number is higher than any before, and a merge
 * joins parts with neighbouring numbers.
 */
record DataPart(
        String partition, long firstBlock, long lastBlock, long level, long mutation, long rows, ColumnSums sums) {

    /** The name is {@code partition_first_last_level}, with the number of the last mutation behind it if there was one. */
    static DataPart named(String name, long rows, ColumnSums sums) {
        List<String> fields = Splitter.on('_').splitToList(name);
        return new DataPart(
                fields.get(0),
                Long.parseLong(fields.get(1)),
                Long.parseLong(fields.get(2)),
                Long.parseLong(fields.get(3)),
                fields.size() > 4 ? Long.parseLong(fields.get(4)) : 0,
                rows,
                sums);
    }

    /** The most blocks that a table can have got since its highest number was the given one. Its partitions share one count. */
    static long blocksAfter(long last, List<DataPart> parts) {
        long spanned = parts.stream()
                .mapToLong(part -> Math.max(0, part.lastBlock - Math.max(last, part.firstBlock - 1)))
                .sum();
        return Math.min(spanned, Math.max(0, PartitionTotals.of(parts).lastBlock() - last));
    }

    /** Whether it holds one insert's rows and no others. */
    boolean isUnmerged() {
        return firstBlock == lastBlock;
    }
}
