package io.penstock.clickhouse.evidence;

/**
 * How an insert's rows compare with those in the parts that are newer than its baseline. Equal rows count as one.
 *
 * @param distinct how many different rows the insert has
 * @param absent those that are not stored at all
 * @param tooFew those that are stored less often than the insert has them, the absent ones included
 * @param tooMany those that are stored more often
 */
record RowOverlap(long distinct, long absent, long tooFew, long tooMany) {
    static final RowOverlap NONE = new RowOverlap(0, 0, 0, 0);
}
