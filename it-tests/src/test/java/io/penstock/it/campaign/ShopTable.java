package io.penstock.it.campaign;

import java.util.Locale;

/** The tables that a shop may have. */
enum ShopTable {
    /** Its rows change in every way that the source allows. It must never be repaired, since that would hide a lost change. */
    ITEMS,
    /** Its rows are only added, and so can go to engines that show every repeat. */
    EVENTS,
    /** Like {@link #ITEMS}, but migrations rewrite its rows, so that Penstock must copy it again. */
    STOCK,
    /** Its foreign key to {@link #ITEMS} cascades. */
    PARTS,
    /** It has no key, and many equal rows. */
    TAGS;

    /** Whether it has the columns {@code n} and {@code note}, a rollup and a history. */
    boolean isSummed() {
        return this == ITEMS || this == STOCK;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
