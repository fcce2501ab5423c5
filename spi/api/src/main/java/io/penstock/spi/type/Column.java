package io.penstock.spi.type;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A column of a table. */
public final class Column {
    private final String name;
    private final DataType type;
    private final boolean nullable;

    private Column(String name, DataType type, boolean nullable) {
        this.name = name;
        this.type = type;
        this.nullable = nullable;
    }

    public static Column of(String name, DataType type, boolean nullable) {
        return new Column(name, type, nullable);
    }

    public static Column nullable(String name, DataType type) {
        return of(name, type, true);
    }

    public static Column notNull(String name, DataType type) {
        return of(name, type, false);
    }

    public String name() {
        return name;
    }

    public DataType type() {
        return type;
    }

    public boolean isNullable() {
        return nullable;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Column column
                && name.equals(column.name)
                && type.equals(column.type)
                && nullable == column.nullable;
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, type, nullable);
    }

    @Override
    public String toString() {
        return name + " " + type + (nullable ? "" : " not null");
    }
}
