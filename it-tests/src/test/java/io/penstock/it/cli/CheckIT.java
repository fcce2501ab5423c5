package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Printout;
import io.penstock.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code check} and {@code preview} on files, and on what can be wrong with a target. */
class CheckIT {
    private final Penstock penstock = Penstock.installed();
    private Workspace workspace;

    @BeforeEach
    void createWorkspace(@TempDir Path folder) {
        workspace = Workspace.in(folder);
    }

    @Test
    void anEmbeddedTargetThatHasNeverRunIsNotStarted() throws IOException {
        workspace.write(
                "orders.csv",
                "id,day,note\n1,2025-01-31,\"red\u001b[31m\nline\"\n2,2025-02-01," + "long ".repeat(20)
                        + "\n3,2025-02-02,c\n");
        Path file = workspace.write("shop.conf", "source { type = file, path = \"*.csv\", follow = true }");
        workspace.write("empty.csv", "");
        Penstock fresh =
                penstock.withEnvironment("PENSTOCK_DATA_DIR", workspace.folder().resolve("data"));
        List<String> before = Printout.filesIn(workspace.folder());

        Printout report = Printout.of(fresh.run("check", file), 0);
        Printout preview = Printout.of(fresh.run("preview", file, "--rows", 2), 0);

        assertThat(report.text()).contains("`day` Nullable(Date32)").doesNotContain("cannot be stored");
        assertThat(report.text()).contains("was not started", "CREATE TABLE IF NOT EXISTS `default`.`orders`");
        assertThat(preview.grid("orders → default.orders (new table)"))
                .map(row -> row.get(2))
                .containsExactly(
                        "note",
                        "Nullable(String)",
                        "red\\u001b[31m\\nline",
                        "long ".repeat(8).substring(0, 39) + "…");
        assertThat(Printout.filesIn(workspace.folder())).isEqualTo(before);
    }

    @Test
    void noPartsFailureHidesAnothers() throws IOException {
        Path file = workspace.write("shop.conf", """
                source { type = file, path = "gone.csv" }
                targets {
                  down { url = "http://127.0.0.1:%d" }
                  locked { url = "%s", user = reader }
                }
                """.formatted(
                        Scratch.freePort(), workspace.server().url()));
        workspace.write("state/shop/checkpoint", "rubbish");

        Printout.of(penstock.run("check", file), 1)
                .assertFinds(
                        "fault",
                        "checkpoint is damaged",
                        "names no file",
                        "Cannot reach ClickHouse",
                        "reader is read-only");
    }

    @Test
    void eachTableIsHeldAgainstEachTarget() throws IOException {
        Stream.of("a", "b", "c")
                .forEach(name ->
                        assertThatNoException().isThrownBy(() -> workspace.write(name + ".csv", "id,n\n1,2\n")));
        workspace.write("broken.json", "{\"id\": ");
        workspace
                .server()
                .execute(
                        "CREATE TABLE " + workspace.table("a") + " (id Int64, n Int64) ENGINE = MergeTree ORDER BY id");
        Path file =
                workspace.write("shop.conf", """
                source { type = file, path = "." }
                targets {
                  main {
                    url = "%1$s", database = %2$s
                    tables = [{ from = a, order-by = n }, { from = b, partition-by = "toYYYYMM(nowhere)" }, { from = c, settings.no_such = 1 }]
                  }
                  locked { url = "%1$s", user = reader, database = granted }
                }
                """.formatted(workspace.server().url(), workspace.database()));

        Printout report = Printout.of(penstock.run("check", file), 1);

        report.assertFinds(
                "fault",
                "broken.json",
                "order-by is id in the table, but `n` in the file",
                "nowhere",
                "no_such",
                "read-only",
                "lacks INSERT, CREATE TABLE");
        report.assertFinds(
                "warning", "GRANT DROP TABLE", "MODIFY SETTING fsync_after_insert = 1, fsync_part_directory = 1");
        assertThat(report.statements("Target locked", "fault"))
                .singleElement()
                .asString()
                .contains("ON `granted`.* TO `reader`");
    }

    @Test
    void aPreviewWidensAGuessedColumnAsARunWould() throws IOException {
        workspace.write("orders.csv", "id,n\n1,1\n2,2\n3,1.5\n");

        assertThat(penstock.run("preview", workspace.pipeline("source.sample-records = 2"))
                        .assertSucceeded()
                        .out())
                .contains("Nullable(Int64)", "Nullable(Decimal(38, 18))", "1.5");
    }

    @Test
    void aPreviewShowsWhatEachTargetThenStoresEvenOnceAllIsLoaded() throws IOException {
        workspace.write("orders.csv", "id,price,at,small\n1,1.50,2025-06-01 12:00:00,300\n2,,2025-06-02 00:00:00,7\n");
        workspace
                .server()
                .execute(
                        "CREATE TABLE " + workspace.table("old")
                                + " (at DateTime('Asia/Kolkata'), id UInt16, price Nullable(Decimal(9, 3)), small UInt8) ENGINE = MergeTree ORDER BY id");
        Path file =
                workspace.write("shop.conf", """
                source { type = file, path = "orders.csv" }
                server { url = "%s", database = %s }
                targets {
                  first = ${server} { out-of-range = clamp, tables = [{ from = orders, to = old }] }
                  second = ${server} { column-types.price = "Nullable(Decimal64(4))", column-types.id = UInt8, column-types.small = Int16 }
                }
                """.formatted(workspace.server().url(), workspace.database()));

        Printout before = Printout.of(penstock.run("preview", file), 0);
        assertThat(workspace.server().lines("SHOW TABLES FROM " + workspace.database()))
                .containsExactly("old");
        penstock.run("run", file).assertSucceeded();
        List<String> state = Printout.filesIn(workspace.folder());
        Printout after = Printout.of(penstock.run("preview", file), 0);

        for (Printout preview : List.of(before, after)) {
            preview.assertShows(workspace.server(), workspace.table("old"));
            preview.assertShows(workspace.server(), workspace.table("orders"));
        }
        assertThat(before.grid(workspace.table("old")).get(2))
                .containsExactly("2025-06-01 12:00:00", "1", "1.500", "255");
        assertThat(Printout.filesIn(workspace.folder())).isEqualTo(state);
    }

    @Test
    void aFieldThatTheNextRunWillAddIsNoFaultAndIsPreviewed() throws IOException {
        Path file = workspace.pipeline("source { path = \"*.jsonl\", table = orders }");
        workspace.write("1.jsonl", "{\"id\": 1}\n");
        penstock.run("run", file).assertSucceeded();
        workspace.write("2.jsonl", "{\"id\": 2, \"note\": \"new\"}\n");

        assertThat(Printout.of(penstock.run("check", file), 0).text())
                .contains("a schema change or a new copy is on its way");
        assertThat(Printout.of(penstock.run("preview", file), 0).grid("orders"))
                .map(row -> String.join("|", row))
                .containsExactly("id|note", "Nullable(Int64)|Nullable(String)", "1|NULL", "2|new");
        penstock.run("preview", file, "--table", "ordres")
                .assertFailed(2, "no table that matches 'ordres'", "[orders]");
    }

    @Test
    void aRunLoadsNoTableWhileAnyHasAFault() throws IOException {
        Stream.of("a", "b", "c")
                .forEach(name ->
                        assertThatNoException().isThrownBy(() -> workspace.write(name + ".csv", "id,n\n1,2\n")));
        Stream.of("b", "c")
                .forEach(name -> workspace
                        .server()
                        .execute("CREATE TABLE " + workspace.table(name)
                                + " (id Int64) ENGINE = MergeTree ORDER BY id"));

        penstock.run("run", workspace.pipeline("source.path = \"*.csv\""))
                .assertFailed(2, "2 faults", ".b has no column for 'n'", ".c has no column for 'n'");

        assertThat(workspace.server().lines("SHOW TABLES FROM " + workspace.database()))
                .containsExactly("b", "c");
    }

    @Test
    void aPreviewEndsAtABadRecordUnlessARunWouldRejectIt() throws IOException {
        workspace.write("orders.csv", "id,code\n1,ab\n2,long\nx,cd\n4,ef\n");
        workspace
                .server()
                .execute("CREATE TABLE " + workspace.table("orders")
                        + " (id UInt8, code FixedString(2)) ENGINE = MergeTree ORDER BY id");

        Penstock.Result stopped = penstock.run("preview", workspace.pipeline())
                .assertFailed(1, "orders.csv line 3", "'long' does not fit");
        Penstock.Result lenient = penstock.run("preview", workspace.pipeline("on-error = reject"));

        assertThat(Printout.of(stopped, 1).grid("orders"))
                .map(row -> row.get(1))
                .containsExactly("code", "FixedString(2)", "ab");
        assertThat(Printout.of(lenient, 0).grid("orders"))
                .map(row -> row.get(1))
                .containsExactly("code", "FixedString(2)", "ab", "ef");
        assertThat(lenient.err()).contains("would reject orders.csv line 3", "would reject orders.csv line 4");
    }
}
