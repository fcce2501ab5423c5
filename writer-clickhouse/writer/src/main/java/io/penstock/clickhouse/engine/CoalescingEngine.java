package io.penstock.clickhouse.engine;

import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import java.util.BitSet;
import java.util.function.BooleanSupplier;

/**
 * CoalescingMergeTree: a row gives the columns that changed, and NULL for the rest. So a real NULL cannot be written
 * over a value, and takes a delete and a whole new row.
 *
 * @param mirrored whether the table is known to hold what a before image says
 */
record CoalescingEngine(Layout layout, BooleanSupplier mirrored) implements Engine {
    private static final byte[] NULL = {1};

    @Override
    public boolean needsStoredRow(Outcome outcome) {
        return false;
    }

    @Override
    public boolean needsWholeRow(Outcome outcome) {
        return !isPartial(outcome);
    }

    @Override
    public void write(Outcome outcome, Writes writes) {
        Image old = outcome.old;
        Image now = outcome.now;
        if (old != null && now != null && isPartial(outcome)) {
            writes.insert(changedColumns(old, now));
            return;
        }
        if (old != null && !landsOnOldRow(outcome)) {
            writes.delete(old);
        }
        if (now != null) {
            writes.insert(now);
        }
    }

    private boolean knowsOldRow(Outcome outcome) {
        return outcome.oldWasRead || mirrored.getAsBoolean();
    }

    /** Whether the new row, coalesced with the stored one, gives the new row. */
    private boolean landsOnOldRow(Outcome outcome) {
        Image old = outcome.old;
        Image now = outcome.now;
        return old != null
                && now != null
                && outcome.continuesStoredRow()
                && now.agreesOnAll(layout.keySlots(), old)
                && now.agreesOnAll(layout.place(), old)
                && layout.stored().stream()
                        .noneMatch(slot ->
                                layout.isNull(now, slot) && !(knowsOldRow(outcome) && layout.isNull(old, slot)));
    }

    /** A column that cannot be NULL cannot be left as it is either: every row overwrites it. */
    private boolean isPartial(Outcome outcome) {
        Image now = outcome.now;
        return now != null
                && knowsOldRow(outcome)
                && landsOnOldRow(outcome)
                && layout.carriedInto(now).stream().allMatch(slot -> now.has(slot) || isNullable(slot));
    }

    private Image changedColumns(Image old, Image now) {
        BitSet blank = (BitSet) layout.carriedInto(now).clone();
        blank.andNot(layout.place());
        blank.andNot(layout.keySlots());
        return now.with(slot -> blank.get(slot) && isNullable(slot) && (!now.has(slot) || now.agrees(slot, old)), NULL);
    }

    private boolean isNullable(int slot) {
        return layout.slots().get(slot).column().type().isNullable();
    }
}
