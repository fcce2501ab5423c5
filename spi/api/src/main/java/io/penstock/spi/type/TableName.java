package io.penstock.spi.type;

/**
 * The name of a table at the source, unquoted.
 *
 * @param namespace its database or schema; empty where the source has none, as for a file
 */
public record TableName(String namespace, String name) {
    public static TableName of(String name) {
        return new TableName("", name);
    }

    @Override
    public String toString() {
        return namespace.isEmpty() ? name : namespace + "." + name;
    }
}
