package io.penstock.clickhouse.sql;

/** A table in ClickHouse. */
public record TableId(String database, String name) {
    /** Begins the names of the tables that Penstock keeps for itself in a target's database. */
    public static final String INTERNAL_PREFIX = "_penstock_";

    public String sql() {
        return SqlText.identifier(database) + "." + SqlText.identifier(name);
    }

    /** Selects this table in a system table whose column for a table's name is the given one. */
    public String condition(String nameColumn) {
        return "database = " + SqlText.literal(database) + " AND " + nameColumn + " = " + SqlText.literal(name);
    }

    /** Reads {@code name} or {@code database.name}. The database is this table's, unless it is given. */
    public TableId resolve(String other) {
        int dot = other.indexOf('.');
        return new TableId(dot < 0 ? database : other.substring(0, dot), other.substring(dot + 1));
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
