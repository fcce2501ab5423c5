package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.table.Clause;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/** Asks the server which partition each row falls in, since only it can evaluate the partition key. */
final class Partitions {
    private final Evaluator evaluator;
    private final List<String> key;

    Partitions(Queries queries, Layout layout) {
        this.evaluator = new Evaluator(queries, layout);
        this.key = layout.table().definition().clause(Clause.PARTITION_BY);
    }

    boolean isPartitioned() {
        return !key.isEmpty();
    }

    /** The slots that a row must have for its partition to be certain. */
    BitSet inputs() {
        return evaluator.layout().inputsOf(key);
    }

    /** Each row's partition id, in the rows' order. All the rows have the given slots. */
    List<String> idsOf(BitSet shape, Consumer<Consumer<Image>> rows) {
        return evaluator.evaluate("partitionId(" + String.join(", ", key) + ")", shape, rows);
    }
}
