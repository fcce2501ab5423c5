package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/** Generates the statements that fill and change the tables of a {@link SqlShop}. MySQL and PostgreSQL both take them. */
final class SqlChanges {
    private static final long IDS = 20_000;

    /** The columns that {@code items} has gained, oldest first. */
    private final Deque<String> added = new ArrayDeque<>();

    private long serial;

    List<String> create(ShopTable table) {
        return switch (table) {
            case ITEMS, STOCK ->
                List.of(
                        "CREATE TABLE " + table
                                + " (id BIGINT PRIMARY KEY, n BIGINT, amount DECIMAL(12, 2) NOT NULL, note TEXT)",
                        insert(table, 0, Shop.FIRST_ROWS, "first"));
            case EVENTS ->
                List.of("CREATE TABLE events (id BIGINT PRIMARY KEY, n BIGINT NOT NULL)", events(Shop.FIRST_ROWS));
            case PARTS ->
                List.of(
                        "CREATE TABLE parts (id BIGINT PRIMARY KEY, item BIGINT NOT NULL, n BIGINT,"
                                + " FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                        "CREATE INDEX by_item ON parts (item)",
                        parts(" WHERE id % 2 = 0"));
            case TAGS -> List.of("CREATE TABLE tags (kind BIGINT NOT NULL, n BIGINT)", tags(" WHERE id < 1000"));
        };
    }

    private static String insert(ShopTable table, long first, int count, String note) {
        return LongStream.range(first, first + count)
                .mapToObj(id -> "(" + id + ", " + id % 97 + ", " + id % 1000 + ".25, '" + note + "')")
                .collect(joining(", ", "INSERT INTO " + table + " (id, n, amount, note) VALUES ", ""));
    }

    private String events(int count) {
        return LongStream.generate(() -> ++serial)
                .limit(count)
                .mapToObj(id -> "(" + id + ", " + id + ")")
                .collect(joining(", ", "INSERT INTO events VALUES ", ""));
    }

    private String parts(String ofItems) {
        return "INSERT INTO parts SELECT id + " + ++serial * 10 * IDS + ", id, n FROM items" + ofItems;
    }

    private static String tags(String ofItems) {
        return "INSERT INTO tags SELECT id % 50, n % 3 FROM items" + ofItems;
    }

    /** Statements that change about so many rows. */
    List<String> change(ShopTable table, int count, Random random) {
        long first = random.nextLong(IDS);
        String kind = " WHERE kind = " + random.nextInt(50);
        return switch (table) {
            case ITEMS, STOCK -> changeByKey(table, first, count, random);
            case EVENTS -> List.of(events(count));
            case PARTS ->
                List.of(
                        random.nextBoolean()
                                ? parts(range("id", first, count))
                                : "UPDATE parts SET n = " + count + range("item", first, count));
            case TAGS ->
                List.of(
                        switch (random.nextInt(4)) {
                            case 0 -> "DELETE FROM tags" + kind + " AND (n IS NULL OR n = " + random.nextInt(3) + ")";
                            case 1 -> "UPDATE tags SET n = " + (random.nextBoolean() ? "NULL" : "(n + 1) % 3") + kind;
                            default -> tags(range("id", first, count));
                        });
        };
    }

    private static String range(String column, long first, int count) {
        return " WHERE " + column + " >= " + first + " AND " + column + " < " + (first + count);
    }

    private List<String> changeByKey(ShopTable table, long first, int count, Random random) {
        String range = range("id", first, count);
        String mirrored = range("id", -first - count, count);
        String delete = "DELETE FROM " + table;
        String update = "UPDATE " + table + " SET ";
        String newest = table == ShopTable.ITEMS && !added.isEmpty() ? ", " + added.getLast() + " = " + count : "";
        return switch (random.nextInt(5)) {
            case 0 -> List.of(delete + range, insert(table, first, count, count > 20 ? "many" : Shop.note(random)));
            case 1 -> List.of(update + "n = " + (random.nextBoolean() ? "NULL" : "id + " + random.nextInt()) + range);
            case 2 -> List.of(update + "amount = amount + 0.01" + newest + range);
            case 3 -> List.of(delete + (random.nextBoolean() ? range : mirrored) + " AND id % 2 = 0");
            default -> List.of(delete + mirrored, update + "id = -1 - id" + range);
        };
    }

    /** Empties a table, and starts to fill it again. */
    List<String> truncate(ShopTable table) {
        return List.of(
                "TRUNCATE " + table,
                table == ShopTable.TAGS ? tags(" WHERE id < 1000") : insert(table, 0, Shop.FIRST_ROWS, "again"));
    }

    /** A name that no column has had. */
    String newColumn() {
        return "c" + ++serial;
    }

    /** The result can be changed. */
    Deque<String> addedColumns() {
        return added;
    }
}
