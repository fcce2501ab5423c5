package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.TableDefinition;

/** What follows the name in an ALTER TABLE. */
public final class AlterClauses {
    private final Tokens tokens;

    AlterClauses(Tokens tokens) {
        this.tokens = tokens;
    }

    /**
     * The table without the columns that are dropped here while another takes their name. Columns are told apart by
     * name, so that these must go in a step of their own, or the newcomer would pass for the old one.
     */
    public TableDefinition freeNames(TableDefinition table, String databaseCharset) {
        return new TableEditor(table, tokens, databaseCharset).withoutReplacedColumns();
    }

    public Alteration apply(TableDefinition table, String databaseCharset) {
        return new TableEditor(table, tokens, databaseCharset).alteration();
    }
}
