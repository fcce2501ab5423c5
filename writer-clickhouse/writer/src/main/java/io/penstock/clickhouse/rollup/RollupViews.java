package io.penstock.clickhouse.rollup;

import static java.util.stream.Collectors.joining;

import io.penstock.clickhouse.config.Rollup;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ViewMark;
import java.util.Optional;

/** The names and comments by which Penstock knows what it has made for a rollup. */
final class RollupViews {
    /** With so many digits, it ends the name of a table of sums. */
    static final String SUMS = "penstock_sums_";

    static final int SUMS_DIGITS = 8;

    static final String NEXT = "_next";

    private static final String SUSPENDED = "suspended: ";

    private RollupViews() {}

    static String replacement(TableId view, String onCluster, String query, String comment) {
        return "CREATE OR REPLACE VIEW " + view.sql() + onCluster + " AS (" + query + ") COMMENT "
                + SqlText.literal(comment);
    }

    /** A view that fails every query with the reason, so that nobody reads old numbers. */
    static String suspension(Rollup rollup, TableId table, String onCluster, String reason) {
        TableId view = rollup.viewBeside(table);
        String failure =
                "throwIf(materialize(1), " + SqlText.literal("The rollup " + view + " is suspended. " + reason) + ")";
        String columns = rollup.columnNames().stream()
                .map(name -> "CAST(materialize(NULL), 'Nullable(UInt8)') AS " + SqlText.identifier(name))
                .collect(joining(", "));
        return replacement(
                view,
                onCluster,
                "SELECT " + columns + " WHERE NOT " + failure,
                ViewMark.ROLLUP.comment(table, SUSPENDED + reason));
    }

    /** Why a view is suspended, if its comment says that it is. */
    static Optional<String> suspensionIn(String comment, TableId table) {
        return ViewMark.ROLLUP
                .stateIn(comment, table)
                .filter(state -> state.startsWith(SUSPENDED))
                .map(state -> state.substring(SUSPENDED.length()));
    }

    /** A query for the names of a view's tables of sums. */
    static String sumsOf(TableId view) {
        String start = SqlText.literal(view.sibling(SUMS).name());
        return "SELECT name FROM system.tables WHERE database = " + SqlText.literal(view.database())
                + " AND startsWith(name, " + start + ") AND match(substring(name, length(" + start
                + ") + 1), '^[0-9a-f]{" + SUMS_DIGITS + "}(" + NEXT + ")?$')";
    }
}
