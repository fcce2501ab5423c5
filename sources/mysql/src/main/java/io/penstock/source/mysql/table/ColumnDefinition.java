package io.penstock.source.mysql.table;

/** A column, with those of its attributes that decide what its cells hold. */
public record ColumnDefinition(String name, ColumnType type, boolean nullable, boolean autoIncrement) {
    /** Whether a statement that uses this spelling means this column. */
    public boolean isNamed(String spelling) {
        return name.equalsIgnoreCase(spelling);
    }

    public ColumnDefinition withName(String newName) {
        return new ColumnDefinition(newName, type, nullable, autoIncrement);
    }

    public ColumnDefinition withType(ColumnType newType) {
        return new ColumnDefinition(name, newType, nullable, autoIncrement);
    }

    public ColumnDefinition notNull() {
        return new ColumnDefinition(name, type, false, autoIncrement);
    }
}
