package io.penstock.source.mysql.table;

import io.penstock.spi.PenstockException;
import io.penstock.spi.type.TableName;

/** The failures for what a table holds. */
public final class Refusals {
    private Refusals() {}

    /** The feature reads on from "has": "the type GEOMETRY". */
    public static PenstockException unreadableColumn(TableName table, String column, String feature) {
        return PenstockException.config("Column " + column + " of " + table + " has " + feature
                        + ", which Penstock cannot read exactly")
                .remedy("Add \"" + table + "\" to exclude-tables.");
    }

    static PenstockException doubledColumn(TableName table, String column) {
        return PenstockException.external("The log adds the column " + column + " of " + table
                        + ", and never dropped the one of that name")
                .remedy("Run penstock resync FILE " + table + ".");
    }
}
