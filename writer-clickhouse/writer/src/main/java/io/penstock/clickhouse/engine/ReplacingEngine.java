package io.penstock.clickhouse.engine;

import static java.util.Objects.requireNonNullElse;

import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.table.Clause;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Supplier;

/** ReplacingMergeTree: a newer version replaces a row, and one that is flagged as deleted removes it. */
final class ReplacingEngine implements Engine {
    private final Layout layout;
    private final Optional<Supplier<Object>> versions;
    private final boolean flagsDeletes;

    /** What a tombstone must share with its row: its place, and its TTL, or it could expire first and free the row. */
    private final BitSet shared;

    /** The versions are empty where the source feeds them, or the table has none. */
    ReplacingEngine(Layout layout, Optional<Supplier<Object>> versions) {
        this.layout = layout;
        this.versions = versions;
        this.flagsDeletes = layout.slotOf(Bookkeeping.DELETED).isPresent();
        this.shared = layout.inputsOf(layout.table().definition().clause(Clause.TTL));
        shared.or(layout.place());
        layout.slotOf(Bookkeeping.VERSION).filter(slot -> versions.isEmpty()).ifPresent(shared::set);
    }

    @Override
    public boolean needsStoredRow(Outcome outcome) {
        Image old = outcome.old;
        return old != null && !old.hasAll(outcome.now == null || !layout.place().isEmpty() ? shared : layout.place());
    }

    @Override
    public void write(Outcome outcome, Writes writes) {
        Image old = outcome.old;
        Image now = outcome.now;
        if (old != null && (now == null || !now.agreesOnAll(layout.place(), old))) {
            remove(old, requireNonNullElse(outcome.removed, old), writes);
            // FINAL may hold the tombstone against the moved row, which must therefore be the newer.
            now = now == null ? null : nextVersion(now);
        }
        if (now != null) {
            writes.insert(now);
        }
    }

    private void remove(Image old, Image last, Writes writes) {
        if (flagsDeletes) {
            Image tombstone = old.only(layout.place()).over(last).over(old);
            writes.insert(layout.stamp(nextVersion(tombstone), Bookkeeping.DELETED, 1L));
        } else {
            writes.delete(old);
        }
    }

    private Image nextVersion(Image row) {
        return versions.map(next -> layout.stamp(row, Bookkeeping.VERSION, next.get()))
                .orElse(row);
    }
}
