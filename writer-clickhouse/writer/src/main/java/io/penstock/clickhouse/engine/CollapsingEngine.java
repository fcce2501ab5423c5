package io.penstock.clickhouse.engine;

import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.row.Layout;

/**
 * CollapsingMergeTree and VersionedCollapsingMergeTree: a row is cancelled by a copy of itself with the sign -1.
 *
 * <p>The copy is always read from the table. A before image would be cheaper, but if it differed from the stored row,
 * or no row was stored, sums over the sign would be wrong for good.
 */
record CollapsingEngine(Layout layout) implements Engine {
    @Override
    public boolean needsStoredRow(Outcome outcome) {
        return outcome.old != null;
    }

    @Override
    public void write(Outcome outcome, Writes writes) {
        // Without versions, the engine goes by the order of arrival.
        writes.sendFirst(layout.stored());
        if (outcome.old != null) {
            writes.insert(layout.stamp(outcome.old, Bookkeeping.SIGN, -1L));
        }
        if (outcome.now != null) {
            writes.insert(outcome.now);
        }
    }
}
