package io.penstock.clickhouse.evidence;

import java.util.List;

/** What some parts of one table come to. */
record PartitionTotals(long lastBlock, long rows, ColumnSums sums) {
    static final PartitionTotals EMPTY = new PartitionTotals(0, 0, ColumnSums.NONE);

    static PartitionTotals of(DataPart part) {
        return new PartitionTotals(part.lastBlock(), part.rows(), part.sums());
    }

    static PartitionTotals of(List<DataPart> parts) {
        return parts.stream().map(PartitionTotals::of).reduce(EMPTY, PartitionTotals::plus);
    }

    PartitionTotals plus(PartitionTotals other) {
        return new PartitionTotals(Math.max(lastBlock, other.lastBlock), rows + other.rows, sums.plus(other.sums));
    }
}
