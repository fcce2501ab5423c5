package io.penstock.clickhouse.engine;

/** A plain MergeTree in {@code mode = merge}: deletes the old row, then inserts the new. */
final class MergeEngine implements Engine {
    @Override
    public boolean needsStoredRow(Outcome outcome) {
        return false;
    }

    @Override
    public void write(Outcome outcome, Writes writes) {
        if (outcome.old != null) {
            writes.delete(outcome.old);
        }
        if (outcome.now != null) {
            writes.insert(outcome.now);
        }
    }
}
