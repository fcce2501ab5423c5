package io.penstock.source.mysql.table;

/** A column, with those of its attributes that decide what its cells hold. */
public record ColumnDefinition(
        String name, ColumnType type, boolean nullable, boolean autoIncrement, ColumnDefault omitted) {
    /** Whether a statement that uses this spelling means this column. */
    public boolean isNamed(String spelling) {
        return name.equalsIgnoreCase(spelling);
    }

    public ColumnDefinition withName(String newName) {
        return new ColumnDefinition(newName, type, nullable, autoIncrement, omitted);
    }

    public ColumnDefinition withType(ColumnType newType) {
        ColumnDefault kept =
                newType.charset().equals(type.charset()) ? omitted : omitted.convertedTo(newType.charset());
        return new ColumnDefinition(name, newType, nullable, autoIncrement, kept);
    }

    public ColumnDefinition withDefault(ColumnDefault newDefault) {
        return new ColumnDefinition(name, type, nullable, autoIncrement, newDefault);
    }

    public ColumnDefinition notNull() {
        return new ColumnDefinition(
                name, type, false, autoIncrement, omitted.equals(ColumnDefault.NULL) ? ColumnDefault.UNKNOWN : omitted);
    }
}
