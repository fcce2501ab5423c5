package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyIT {
    private Penstock penstock;
    private Workspace workspace;
    private Path states;

    @BeforeEach
    void useAStateHomeOfItsOwn(@TempDir Path folder) {
        workspace = Workspace.in(folder);
        penstock = Penstock.installed().withEnvironment("XDG_STATE_HOME", folder.resolve("state"));
        states = folder.resolve("state/penstock");
    }

    private Object[] copy(Object from, String to, String... more) {
        return Stream.concat(
                        Stream.of("copy", "--from", from, "--to", to + "/" + workspace.database()), Stream.of(more))
                .toArray();
    }

    private Penstock.Result run(Object from, String... more) {
        return penstock.run(copy(from, workspace.server().url(), more));
    }

    @Test
    void replacesATableWithAWholeFolderAndThenMergesAFileIntoIt() throws IOException {
        String table = workspace.table("all");
        workspace
                .server()
                .execute("CREATE TABLE " + table
                        + " ENGINE = MergeTree ORDER BY id AS SELECT toInt64(9) AS id, 'old' AS word");
        workspace.write("in/a.csv", "id,word\n1,one\n");
        Path folder = workspace.write("in/b.csv", "id,word\n2,two\n").getParent();

        run(folder, "--into", table, "--strategy", "replace").assertSucceeded();
        assertThat(workspace.rows("all")).containsExactly("1|one", "2|two");

        Path file = workspace.write("c.jsonl", "{\"id\":2,\"word\":\"deux\"}\n{\"id\":3,\"word\":\"trois\"}\n");
        run(file, "--table", "all", "--strategy", "merge", "--key", "id").assertSucceeded();
        assertThat(workspace.rows("all")).containsExactly("1|one", "2|deux", "3|trois");

        Path range = workspace.write("d.csv", "id,word\n0,null\n2,zwei\n");
        run(range, "--into", table, "--strategy", "delete+insert", "--incremental-key", "id")
                .assertSucceeded();
        assertThat(workspace.rows("all")).containsExactly("0|null", "2|zwei", "3|trois");
        assertThat(states).isEmptyDirectory();
    }

    @Test
    void copiesOneMySqlTableOfTheUrlsDatabase() {
        MySqlServer mysql = MySqlServer.shared();
        mysql.execute(
                "CREATE DATABASE copied",
                "CREATE DATABASE not_copied",
                "CREATE TABLE copied.people (id INT PRIMARY KEY, name VARCHAR(9))",
                "INSERT INTO copied.people VALUES (1, 'Zoë'), (2, NULL)",
                "CREATE TABLE copied.pets (id INT PRIMARY KEY)",
                "CREATE TABLE not_copied.people LIKE copied.people",
                "INSERT INTO not_copied.people VALUES (3, 'other')");

        Penstock.Result result =
                run(mysql.url() + "/copied", "--table", "people").assertSucceeded();

        assertThat(workspace.server().lines("SELECT id, name FROM " + workspace.table("people") + " ORDER BY id"))
                .containsExactly("1|Zoë", "2|null");
        assertThat(workspace.server().lines("SHOW TABLES FROM " + workspace.database()))
                .containsExactly("people");
        assertThat(result.err()
                        + run(mysql.url())
                                .assertFailed(2, "error: --table is required")
                                .err())
                .doesNotContain(MySqlServer.PASSWORD);
    }

    @Test
    void anInterruptedCopyFailsAndTheSameCommandFinishesIt() throws IOException {
        AuditedCsv orders = new AuditedCsv(1_200_000);
        try (FaultProxy proxy = new FaultProxy(workspace.server().port())) {
            Object[] command = copy(
                    orders.writeTo(workspace.folder()),
                    proxy.url(),
                    "--set",
                    "target.flush.rows=50000",
                    "--set",
                    "target.retry.initial-delay=1m",
                    "--set",
                    "target.retry.max-delay=1m");

            proxy.arm(FaultProxy.Fault.LOSE_RESPONSE, FaultProxy.INSERT);
            try (Penstock.Running copy = penstock.start(command)) {
                copy.awaitThat(() -> copy.err().contains("Trying again"));
            }
            assertThat(workspace.count()).isStrictlyBetween(0L, (long) orders.size());
            int inserts = proxy.inserts();
            try (Penstock.Running copy = penstock.start(command)) {
                copy.awaitThat(() -> proxy.inserts() > inserts);
                copy.terminate().assertFailed(1, "stopped before its end", "same command");
            }
            assertThat(states.toFile().list()).hasSize(1);

            penstock.run(command).assertSucceeded();
        }
        orders.assertLoadedInto(workspace);
        assertThat(states).isEmptyDirectory();
    }

    @Test
    void faultsAreReportedUnderTheirFlagsAndLeaveNoState() throws IOException {
        Path file = workspace.write("orders.csv", "id\n1\n");

        run(file, "--strategy", "upsert").assertFailed(2, "error: --strategy must be one of append");
        run(file, "--strategy", "merge").assertFailed(2, "--key");
        run(file, "--set", "flush.rows=5").assertFailed(2, "error: the command line: Unknown key 'flush'");
        run("missing.csv").assertFailed(2, "error: --from names no file");

        assertThat(states).isEmptyDirectory();
    }
}
