package io.penstock.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Site;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each command runs from a folder of its own, as on another machine. */
class StateInClickHouseIT {
    private final Penstock penstock = Penstock.installed();
    private final Workspace workspace;
    private final String stateDatabase;
    private final Path orders;
    private int machines;

    StateInClickHouseIT(@TempDir Path folder) throws IOException {
        workspace = Workspace.in(folder);
        stateDatabase = workspace.database() + "_state";
        orders = workspace.write("orders.csv", "id,qty\n1,5\n");
        workspace
                .server()
                .execute("CREATE TABLE " + workspace.table("orders")
                        + " (id Int64, qty UInt8) ENGINE = MergeTree ORDER BY id");
    }

    private String keys(String... more) {
        return "name = shop, on-error = reject, state { store = clickhouse, database = %s }, source { path = \"%s\", follow = true }%n%s"
                .formatted(stateDatabase, orders, String.join("\n", more));
    }

    private Path elsewhere(String... more) throws IOException {
        machines++;
        Path folder = workspace.folder().resolve("machine" + machines);
        return new Workspace(folder, workspace.server(), workspace.database()).pipeline(keys(more));
    }

    private void append(String line) throws IOException {
        Files.writeString(orders, line + "\n", StandardOpenOption.APPEND);
    }

    private Penstock.Result catchUp(Path pipeline) {
        return penstock.run("run", pipeline, "--until-caught-up");
    }

    private String status() throws IOException {
        return penstock.run("status", elsewhere(), "--json").assertSucceeded().out();
    }

    @Test
    void everyCommandWorksFromAnEmptyDisk() throws IOException {
        assertThat(penstock.run("check", elsewhere()).assertSucceeded().out()).contains("has not run yet");
        assertThat(status()).contains("\"state\":\"never-run\"");
        assertThat(workspace.server().value("EXISTS DATABASE " + stateDatabase)).isEqualTo("0");

        append("2,300");
        catchUp(elsewhere()).assertSucceeded();
        append("3,7");
        catchUp(elsewhere()).assertSucceeded();
        assertThat(workspace.rows("orders")).containsExactly("1|5", "3|7");
        assertThat(status()).contains("\"state\":\"stopped\"", "\"rows-written\":2");
        assertThat(penstock.run("rejects", "list", elsewhere()).out()).contains("2,300");

        workspace.server().execute("ALTER TABLE " + workspace.table("orders") + " MODIFY COLUMN qty UInt16");
        penstock.run("rejects", "replay", elsewhere()).assertSucceeded();
        assertThat(workspace.rows("orders")).containsExactly("1|5", "2|300", "3|7");

        penstock.run("reset", elsewhere(), "--yes").assertSucceeded();
        assertThat(workspace
                        .server()
                        .lines("SELECT data FROM merge('" + stateDatabase + "', 'logs|checkpoints') WHERE data != ''"))
                .isEmpty();
        workspace.server().execute("TRUNCATE " + workspace.table("orders"));
        catchUp(elsewhere()).assertSucceeded();
        assertThat(workspace.rows("orders")).containsExactly("1|5", "2|300", "3|7");
        try (Stream<Path> files = Files.walk(workspace.folder())) {
            assertThat(files.filter(Files::isRegularFile))
                    .allMatch(file -> file.equals(orders) || file.endsWith("shop.conf"));
        }
    }

    @Test
    void aFolderIsMovedToTheServerAndBack() throws IOException {
        append("2,300");
        catchUp(workspace.pipeline(keys("state.store = folder"))).assertSucceeded();
        Path pipeline = workspace.pipeline(keys());
        catchUp(pipeline).assertFailed(2, "still in its folder", "penstock state move");
        penstock.run("status", pipeline).assertFailed(2, "still in its folder");
        penstock.run("rejects", "list", pipeline).assertFailed(2, "still in its folder");

        penstock.run("state", "move", pipeline).assertSucceeded();
        assertThat(workspace.checkpoint()).doesNotExist();
        append("3,7");
        catchUp(elsewhere()).assertSucceeded();

        penstock.run("state", "move", workspace.pipeline(keys("state.store = folder")))
                .assertSucceeded();
        append("4,8");
        catchUp(pipeline).assertSucceeded();
        assertThat(workspace.rows("orders")).containsExactly("1|5", "3|7", "4|8");
        assertThat(penstock.run("rejects", "list", pipeline).out()).contains("2,300");
        assertThat(status()).contains("never-run");
    }

    @Test
    void anotherPipelineOfTheSameNameIsRefusedUntilTheStateAdoptsIt() throws IOException {
        catchUp(elsewhere()).assertSucceeded();
        Path widened = elsewhere("source.path = \"" + workspace.folder() + "/order*.csv\"");

        catchUp(widened).assertFailed(2, "a pipeline with another source: file " + orders, "penstock state adopt");
        penstock.run("reset", widened, "--yes").assertFailed(2, "another source");
        penstock.run("rejects", "purge", widened).assertFailed(2, "another source");
        catchUp(elsewhere("target.database = staging"))
                .assertFailed(2, "another target: clickhouse " + workspace.database());
        assertThat(status()).contains("\"state\":\"stopped\"", "\"last-error\":null");
        penstock.run("state", "move", widened).assertFailed(2, "another source");
        penstock.run("state", "adopt", elsewhere("name = mistyped")).assertFailed(1, "has no state to adopt");
        penstock.run("state", "adopt", elsewhere("source.path = other.csv, target.database = staging"))
                .assertFailed(2, "shares neither a source nor a target", "--yes");
        assertThat(penstock.run("state", "adopt", widened).assertSucceeded().out())
                .contains("Until now: source file " + orders);
        append("3,7");
        catchUp(widened).assertSucceeded();

        assertThat(workspace.rows("orders")).containsExactly("1|5", "3|7");
    }

    @Test
    void aStandbyTakesOverAfterACleanStop() throws Exception {
        int port = Scratch.freePort();
        append("2,300");
        try (Penstock.Running owner = penstock.start("run", elsewhere("state.lease = 1h"))) {
            owner.awaitThat(() -> workspace.count() == 1);
            try (Penstock.Running standby = penstock.start("run", elsewhere("http.port = " + port))) {
                standby.awaitThat(() -> standby.err().contains("is its standby"));
                assertThat(status())
                        .contains(
                                "\"owner\":\"process " + owner.process().pid(),
                                "\"standby\":\"process " + standby.process().pid());
                assertThat(get(port, "/health")).isEqualTo("ok\n");
                assertThat(get(port, "/page.json")).contains("\"state\":\"standby\"");
                catchUp(elsewhere("source.path = other.csv")).assertFailed(2, "another source");
                assertThat(penstock.run("rejects", "purge", elsewhere())
                                .assertSucceeded()
                                .out())
                        .contains("1 reject");
                assertThat(penstock.run("rejects", "list", elsewhere()).out()).isEmpty();

                owner.terminate().assertSucceeded();
                append("3,7");
                standby.awaitThat(() -> workspace.count() == 2);
                standby.terminate().assertSucceeded();
            }
        }
        assertThat(workspace.rows("orders")).containsExactly("1|5", "3|7");
    }

    private static String get(int port, String path) throws IOException {
        try (InputStream body =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    @Test
    void theFileMustNameThePipelineAndOneTarget() throws IOException {
        penstock.run("check", "--offline", workspace.pipeline("state.store = clickhouse"))
                .assertFailed(2, "name is required");
        penstock.run("check", "--offline", workspace.pipeline("state.lease = 5s"))
                .assertFailed(2, "needs the key 'store'");
        penstock.run("check", "--offline", elsewhere("state.databse = x"))
                .assertFailed(2, "state.databse", "'database'");
        String two =
                "name = a, source { type = file, path = a.csv }, targets { hot {}, cold {} }, state.store = clickhouse\n";
        penstock.run("check", "--offline", workspace.write("two.conf", two))
                .assertFailed(2, "state.target must name", "cold, hot");
        penstock.run("check", "--offline", workspace.write("two.conf", two + "state.target = hot"))
                .assertSucceeded();
    }

    @Test
    void aStartOutlastsAFaultAtEachStepOfTakingTheState() throws IOException {
        try (FaultProxy proxy = new FaultProxy(workspace.server().port())) {
            String keys = "target { url = \"" + proxy.url() + "\", retry.initial-delay = 10ms }";
            catchUp(elsewhere(keys)).assertSucceeded();
            append("2,6");
            Stream.of("%60leases%60", "%60notes%60", "'status.json'")
                    .forEach(request -> proxy.arm(FaultProxy.Fault.CUT_REQUEST, request));

            catchUp(elsewhere(keys)).assertSucceeded();

            assertThat(proxy.unspent()).isZero();
        }
        assertThat(workspace.rows("orders")).containsExactly("1|5", "2|6");
    }

    @Test
    void aStreamWaitsForItsStatesServerAtTheStartAndIsUnhealthyMeanwhile() throws Exception {
        try (Wire wire = new Wire(workspace.server().port())) {
            String keys =
                    "http.port = 0, target { url = \"http://127.0.0.1:" + wire.port() + "\", retry.max-delay = 250ms }";
            catchUp(elsewhere(keys)).assertSucceeded();
            append("2,6");
            wire.refuse(true);
            catchUp(elsewhere(keys)).assertFailed(1, "Cannot reach ClickHouse");

            try (Penstock.Running running = penstock.start("run", elsewhere(keys))) {
                assertThat(Site.of(running).get("/health").statusCode()).isEqualTo(503);
                wire.refuse(false);
                running.awaitThat(() -> workspace.rows("orders").equals(List.of("1|5", "2|6")));
            }
        }
    }
}
