package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.ColumnDefinition;
import java.util.List;
import java.util.Optional;

/** An index, constraint or period, as far as it bears on the columns. */
sealed interface Constraint {
    /**
     * A primary key.
     *
     * @param period the one that is part of it {@code WITHOUT OVERLAPS}, if any
     */
    record PrimaryKey(List<String> columns, Optional<Token> period, boolean onlyIfNew) implements Constraint {}

    /** MariaDB's period, whose two columns take no NULL. */
    record Period(String name, String start, String end, boolean onlyIfNew) implements Constraint {
        ColumnDefinition constrain(ColumnDefinition column) {
            return column.isNamed(start) || column.isNamed(end) ? column.notNull() : column;
        }
    }

    /** Any other, which leaves the columns as they are. */
    record Other() implements Constraint {}
}
