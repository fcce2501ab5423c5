package io.penstock.it.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.it.fixture.MySqlBuild;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded statements on a wide table with every type, a narrow one with a key of two columns, and one with no key. */
final class RandomWorkload {
    /** The columns are those beside {@code id} and {@code part}. */
    private record Table(String name, String key, Map<String, RandomColumn> columns) {}

    private final Random random;
    private final MySqlBuild build;
    private final List<RandomColumn> types;
    private final List<Table> tables = new ArrayList<>();
    private int numbers;

    RandomWorkload(MySqlBuild build, long seed) {
        this.build = build;
        random = new Random(seed);
        types = RandomColumn.all(build, random);
    }

    /** The statements that create the tables, and give each a few rows. */
    List<String> create() {
        List<String> sql = new ArrayList<>(List.of("SET sql_mode = 'STRICT_ALL_TABLES'"));
        for (Table table : List.of(
                table("wide", "id", types),
                table(
                        "narrow",
                        "part, id",
                        Stream.generate(() -> pick(types)).limit(6).toList()),
                table("keyless", "", Stream.generate(() -> pick(types)).limit(7).toList()))) {
            tables.add(table);
            sql.add("CREATE TABLE " + table.name() + " (id INT NOT NULL, part INT NOT NULL DEFAULT 4, "
                    + table.columns().entrySet().stream()
                            .map(column ->
                                    column.getKey() + " " + column.getValue().definition(random))
                            .collect(joining(", "))
                    + (table.key().isEmpty() ? ")" : ", PRIMARY KEY (" + table.key() + "))"));
            sql.add(insert("INSERT", table, 5, this::newId));
        }
        return sql;
    }

    private Table table(String name, String key, List<RandomColumn> columns) {
        Map<String, RandomColumn> named = new LinkedHashMap<>();
        columns.forEach(column -> named.put("c" + ++numbers, column));
        return new Table(name, key, named);
    }

    /** The statements of one session. Its transactions are of one statement, of several, and once of thousands of rows. */
    List<String> run(int steps) {
        List<String> sql = new ArrayList<>(List.of("SET sql_mode = 'STRICT_ALL_TABLES'"));
        for (int step = 0; step < steps; step++) {
            int choice = random.nextInt(12);
            if (step == steps / 2) {
                Table narrow = tables.get(1);
                sql.addAll(List.of("BEGIN", insert("INSERT", narrow, 1500, this::newId), update(narrow), "COMMIT"));
                sql.add("DELETE FROM narrow WHERE id % 20 != 0");
            } else if (choice == 0) {
                sql.add(alter(pick(tables)));
            } else if (choice == 1 && build == MySqlBuild.MYSQL) {
                sql.add("SET binlog_transaction_compression = " + random.nextInt(2));
            } else if (choice < 5) {
                sql.add("BEGIN");
                Stream.generate(this::change).limit(random.nextInt(1, 6)).forEach(sql::add);
                sql.add(random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT");
            } else {
                sql.add(change());
            }
        }
        return sql;
    }

    private String change() {
        Table table = pick(tables);
        return switch (random.nextInt(10)) {
            case 0, 1 -> insert("INSERT", table, 1, this::newId);
            case 2 -> insert("INSERT", table, random.nextInt(2, 12), this::newId);
            case 3 -> insert("REPLACE", table, 3, () -> oldId(table));
            case 4 -> insert("INSERT", table, 3, () -> oldId(table)) + " ON DUPLICATE KEY UPDATE " + assignments(table);
            case 5 -> "UPDATE " + table.name() + " SET id = " + newId() + " ORDER BY id LIMIT 1";
            case 6 ->
                "UPDATE " + table.name() + " SET part = part + 10, " + assignments(table) + someRows()
                        + " ORDER BY part DESC";
            case 7 -> "DELETE FROM " + table.name() + someRows() + " LIMIT 3";
            default -> update(table);
        };
    }

    private String insert(String verb, Table table, int rows, Supplier<String> ids) {
        List<String> names = some(table, random.nextBoolean() ? 1 : 2);
        return verb + " INTO " + table.name() + " (id, " + String.join(", ", names) + ") VALUES "
                + Stream.generate(() -> names.stream()
                                .map(name -> table.columns().get(name).value(random))
                                .collect(joining(", ", "(" + ids.get() + ", ", ")")))
                        .limit(rows)
                        .collect(joining(", "));
    }

    private String update(Table table) {
        return "UPDATE " + table.name() + " SET " + assignments(table) + someRows();
    }

    private String assignments(Table table) {
        return some(table, 4).stream()
                .map(name -> name + " = " + table.columns().get(name).value(random))
                .collect(joining(", "));
    }

    private String alter(Table table) {
        String prefix = "ALTER TABLE " + table.name();
        String old = pick(List.copyOf(table.columns().keySet()));
        String name = "c" + ++numbers;
        RandomColumn column = table.columns().get(old);
        int choice = random.nextInt(5);
        if (choice == 0 && table.columns().size() > 2) {
            table.columns().remove(old);
            return prefix + " DROP " + old;
        } else if (choice == 1) {
            table.columns().put(name, table.columns().remove(old));
            return prefix + " CHANGE " + old + " " + name + " " + column.definition(random) + " FIRST";
        } else if (choice == 2 && !column.constant().isEmpty()) {
            return prefix + " ALTER " + old + " SET DEFAULT " + (random.nextBoolean() ? "NULL" : column.constant());
        }
        table.columns().put(name, pick(types));
        return prefix + " ADD " + name + " " + table.columns().get(name).definition(random) + " AFTER " + old;
    }

    /** One column in so many, and never none. */
    private List<String> some(Table table, int oneIn) {
        String sure = pick(List.copyOf(table.columns().keySet()));
        return table.columns().keySet().stream()
                .filter(name -> name.equals(sure) || random.nextInt(oneIn) == 0)
                .toList();
    }

    private String someRows() {
        return " WHERE id % 3 = " + random.nextInt(3);
    }

    private String newId() {
        return Integer.toString(++numbers);
    }

    /** The first ids after a table's columns are those of its first rows. */
    private String oldId(Table table) {
        return Integer.toString(types.size() + 14 + 5 * tables.indexOf(table) + random.nextInt(5));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
