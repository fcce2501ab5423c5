package io.penstock.clickhouse.table;

import io.penstock.clickhouse.sql.TableId;
import java.util.Optional;

/** The comment by which Penstock knows a view that it keeps, the table that it is of, and the state that it was made for. */
public enum ViewMark {
    CURRENT("the live rows of "),
    ROLLUP("a rollup of "),
    HISTORY("the history of ");

    private final String start;

    ViewMark(String subject) {
        start = "Kept by Penstock: " + subject;
    }

    public String comment(TableId table, String state) {
        return startFor(table) + state + ")";
    }

    private String startFor(TableId table) {
        return start + table.sql() + " (";
    }

    /** Whether a comment marks a view of this kind, of any table. */
    public boolean isIn(String comment) {
        return comment.startsWith(start);
    }

    public boolean isOf(TableId table, String comment) {
        return comment.startsWith(startFor(table));
    }

    /** Empty unless the comment marks a view of this kind and table. */
    public Optional<String> stateIn(String comment, TableId table) {
        return Optional.of(comment)
                .filter(text -> isOf(table, text))
                .map(text -> text.substring(startFor(table).length(), text.length() - 1));
    }
}
