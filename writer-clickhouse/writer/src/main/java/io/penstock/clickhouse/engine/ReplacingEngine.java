package io.penstock.clickhouse.engine;

import static java.util.Objects.requireNonNullElse;

import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.table.Clause;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * ReplacingMergeTree: a newer version replaces a row, and one that is flagged as deleted removes it. Where a newer version
 * could not be trusted to win, the old rows are deleted by a statement instead.
 */
final class ReplacingEngine implements Engine {
    private final Layout layout;
    private final Optional<Supplier<Object>> versions;
    private final boolean writesTombstones;

    /** What must not go down if the new row is to outlast the old: the inputs of the TTL, and a version from the source. */
    private final BitSet rising;

    /** All that must be known of an old row. */
    private final BitSet compared;

    /** The versions are empty where the source feeds them, or the table has none. */
    ReplacingEngine(Layout layout, Optional<Supplier<Object>> versions) {
        this.layout = layout;
        this.versions = versions;
        // A tombstone with the source's version would hide the key if it came back with a lower one.
        this.writesTombstones = layout.slotOf(Bookkeeping.DELETED).isPresent() && versions.isPresent();
        this.rising = layout.inputsOf(layout.table().definition().clause(Clause.TTL));
        layout.slotOf(Bookkeeping.VERSION).filter(slot -> versions.isEmpty()).ifPresent(rising::set);
        this.compared = (BitSet) rising.clone();
        compared.or(layout.place());
    }

    @Override
    public boolean needsStoredRow(Outcome outcome) {
        return outcome.old != null && !outcome.old.hasAll(compared);
    }

    @Override
    public void write(Outcome outcome, Writes writes) {
        Image old = outcome.old;
        Image now = outcome.now;
        boolean leaves = old != null && (now == null || !now.agreesOnAll(layout.place(), old));
        if (old != null && ((leaves && !writesTombstones) || (now != null && !outlasts(now, old)))) {
            writes.delete(old);
        } else if (old != null && leaves) {
            // A tombstone that expired before its row would set that free again, so it shares the row's TTL too.
            Image tombstone = old.only(compared)
                    .over(requireNonNullElse(outcome.removed, old))
                    .over(old);
            writes.insert(layout.stamp(nextVersion(tombstone), Bookkeeping.DELETED, 1L));
            // FINAL may hold the tombstone against the moved row, which must therefore be the newer.
            now = now == null ? null : nextVersion(now);
        }
        if (now != null) {
            writes.insert(now);
        }
    }

    private boolean outlasts(Image now, Image old) {
        return rising.isEmpty() || rising.stream().allMatch(slot -> layout.isAtLeast(slot, now, old));
    }

    private Image nextVersion(Image row) {
        return layout.stamp(row, Bookkeeping.VERSION, versions.orElseThrow().get());
    }
}
