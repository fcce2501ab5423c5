package io.penstock.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlRejectsIT {
    private static final List<String> TABLES = List.of("replacing", "collapsing", "merged", "coalescing");

    @TempDir
    private Path folder;

    private static String[] onEach(String... statements) {
        return TABLES.stream()
                .flatMap(table -> Stream.of(statements).map(sql -> sql.replace("$table", table)))
                .toArray(String[]::new);
    }

    @Test
    void aReplayBesideTheRunningPipelineEndsEqualToTheSourceOnEveryEngine() throws IOException {
        Database source = Database.create(
                onEach(
                        "CREATE TABLE $table (id INT PRIMARY KEY, team INT NOT NULL, qty INT NOT NULL, note VARCHAR(9))",
                        "INSERT INTO $table VALUES (1, 1, 1, 'a'), (2, 1, 2, 'b'), (3, 1, 300, 'c'), (4, 1, 400, 'd'), (5, 1, 5, 'e'), (6, 1, 6, 'f')"));
        Mirror mirror = new Mirror(source, folder, """
                on-error = reject
                target { flush.interval = 100ms, column-types { qty = UInt8 }, tables = [
                  { from = "$source.replacing", order-by = "(team, id)" }
                  { from = "$source.collapsing", engine = CollapsingMergeTree }
                  { from = "$source.merged", engine = MergeTree, mode = merge }
                  { from = "$source.coalescing", engine = CoalescingMergeTree }
                ] }
                """);

        try (Penstock.Running running = mirror.start()) {
            running.awaitThat(() -> TABLES.stream().allMatch(table -> mirror.count(table) == 4));
            source.execute(onEach(
                    // A bad update that moves its row, and then a good one.
                    "UPDATE $table SET team = 2, qty = 1000 WHERE id = 1",
                    "UPDATE $table SET team = 3, qty = 10 WHERE id = 1",
                    // One that stays the latest.
                    "UPDATE $table SET team = 2, qty = 2000 WHERE id = 2",
                    // A row that never landed is deleted.
                    "DELETE FROM $table WHERE id = 3",
                    // A bad change of key, and its old key used again.
                    "UPDATE $table SET id = 50, qty = 5000 WHERE id = 5",
                    "INSERT INTO $table VALUES (5, 9, 55, 'again')",
                    "ALTER TABLE $table RENAME COLUMN note TO remark, ADD COLUMN added INT NOT NULL DEFAULT 7",
                    "INSERT INTO $table VALUES (99, 1, 99, 'last', 8)"));
            running.awaitThat(() -> TABLES.stream()
                    .allMatch(table -> !mirror.lines("SELECT id FROM $target." + table + " WHERE id = 99")
                            .isEmpty()));
            assertThat(mirror.lines("SELECT id, team, qty FROM $target.replacing FINAL ORDER BY id"))
                    .containsExactly("1|3|10", "2|1|2", "5|1|5", "6|1|6", "99|1|99");

            mirror.execute(onEach("ALTER TABLE $target.$table MODIFY COLUMN qty Int32"));
            assertThat(Penstock.installed()
                            .run("rejects", "replay", mirror.file())
                            .assertSucceeded()
                            .out())
                    .contains("Of 24 rejects: 16 written, 8 dropped for a newer change, 0 still rejected.");
            running.terminate().assertSucceeded();
        }

        assertThat(mirror.lines("SELECT sum(_sign), sum(qty * _sign) FROM $target.collapsing"))
                .containsExactly("7|7570");
        TABLES.forEach(table -> mirror.assertEqual(table, "id, team, qty, remark, added"));
    }
}
