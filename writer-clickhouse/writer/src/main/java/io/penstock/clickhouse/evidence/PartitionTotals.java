package io.penstock.clickhouse.evidence;

import java.util.List;

/**
 * What some parts of one table come to.
 *
 * @param lastNumber the highest that a block or a mutation has taken
 */
record PartitionTotals(long lastBlock, long lastNumber, long rows, ColumnSums sums) {
    static final PartitionTotals EMPTY = new PartitionTotals(0, 0, 0, ColumnSums.NONE);

    static PartitionTotals of(DataPart part) {
        return new PartitionTotals(
                part.lastBlock(), Math.max(part.lastBlock(), part.mutation()), part.rows(), part.sums());
    }

    static PartitionTotals of(List<DataPart> parts) {
        return parts.stream().map(PartitionTotals::of).reduce(EMPTY, PartitionTotals::plus);
    }

    PartitionTotals plus(PartitionTotals other) {
        return new PartitionTotals(
                Math.max(lastBlock, other.lastBlock),
                Math.max(lastNumber, other.lastNumber),
                rows + other.rows,
                sums.plus(other.sums));
    }
}
