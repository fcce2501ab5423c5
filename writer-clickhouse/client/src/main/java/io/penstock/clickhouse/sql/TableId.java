package io.penstock.clickhouse.sql;

/** A table in ClickHouse. */
public record TableId(String database, String name) {
    /** Begins the names of the tables that Penstock keeps for itself in a target's database. */
    public static final String INTERNAL_PREFIX = "_penstock_";

    public String sql() {
        return Sql.identifier(database) + "." + Sql.identifier(name);
    }

    /** Selects this table in a system table whose column for a table's name is the given one. */
    public String condition(String nameColumn) {
        return "database = " + Sql.literal(database) + " AND " + nameColumn + " = " + Sql.literal(name);
    }

    /** A table beside this one, named after it. */
    public TableId sibling(String suffix) {
        return new TableId(database, name + "__" + suffix);
    }

    @Override
    public String toString() {
        return database + "." + name;
    }
}
