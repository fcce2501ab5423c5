package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectsIT {
    private static final String WINDOW = " SETTINGS non_replicated_deduplication_window = 1000";

    private final Penstock penstock = Penstock.installed();

    @TempDir
    private Path folder;

    @Test
    void tenBadRowsAmongAMillionAreRejectedOnceAcrossKillsAndLandAfterAFix() throws Exception {
        int size = Scratch.size(1_000_000, 60_000);
        int gap = size / 10;
        Workspace workspace = Workspace.in(folder);
        String table = workspace.table("orders");
        workspace
                .server()
                .execute("CREATE TABLE " + table
                        + " (id Int64, qty UInt8, note String, CONSTRAINT polite CHECK note != 'rude') ENGINE = MergeTree ORDER BY id"
                        + WINDOW);
        LongFunction<String> line = id ->
                id % gap != 17 ? id + "," + id % 200 + ",n" + id : id + (id / gap % 2 == 0 ? ",300,n" + id : ",1,rude");
        Files.write(
                folder.resolve("orders.csv"),
                Stream.concat(
                                Stream.of("id,qty,note"),
                                LongStream.range(0, size).mapToObj(line))
                        .toList());
        String config = "on-error = reject, target.flush.rows = " + size / 40;
        Path pipeline =
                workspace.pipeline(config, "target.rate-limit { burst = 0, rows-per-second = " + size / 4 + " }");

        for (int kill = 0; kill < Scratch.size(8, 2); kill++) {
            long before = workspace.count();
            try (Penstock.Running run = penstock.start("run", pipeline)) {
                run.awaitThat(() -> workspace.count() > before + size / 20);
            }
        }
        assertThat(workspace.count()).isLessThan(size - 10);
        penstock.run("run", workspace.pipeline(config)).assertSucceeded();

        assertThat(workspace.count()).isEqualTo(size - 10);
        List<String> listed = penstock.run("rejects", "list", pipeline, "--json")
                .assertSucceeded()
                .out()
                .lines()
                .toList();
        assertThat(listed).hasSize(10);
        for (int n = 0; n < 10; n++) {
            long id = n * gap + 17L;
            assertThat(listed.get(n))
                    .contains(
                            "orders.csv line " + (id + 2),
                            n % 2 == 0 ? "\"" + line.apply(id) + "\"" : "id = " + id + ", qty = 1, note = 'rude'",
                            n % 2 == 0 ? "300" : "polite");
        }

        Files.delete(folder.resolve("orders.csv"));
        workspace.server().execute("ALTER TABLE " + table + " MODIFY COLUMN qty UInt16");
        Penstock.Result half = penstock.run("rejects", "replay", pipeline);
        assertThat(half.status()).as(half.err()).isEqualTo(1);
        assertThat(half.out()).contains("5 written", "5 still rejected", "polite CHECK");
        workspace.server().execute("ALTER TABLE " + table + " DROP CONSTRAINT polite");
        assertThat(penstock.run("rejects", "replay", pipeline).assertSucceeded().out())
                .contains("Of 5 rejects: 5 written");

        assertThat(workspace
                        .server()
                        .text("SELECT id, qty, note FROM " + table + " ORDER BY id")
                        .replace('\t', ',')
                        .lines()
                        .toList())
                .isEqualTo(LongStream.range(0, size).mapToObj(line).toList());
    }

    @Test
    void aSavedCommitThatTheServerRefusedIsSiftedOnceRejectsAreTaken() throws Exception {
        Workspace workspace = Workspace.in(folder);
        String table = workspace.table("orders");
        workspace
                .server()
                .execute("CREATE TABLE " + table
                        + " (id Int64, qty Int32, twice Int32 MATERIALIZED qty * 2, CONSTRAINT `not, less` CHECK twice >= 0) ENGINE = MergeTree ORDER BY id"
                        + WINDOW);
        workspace.write("orders.csv", "id,qty\n1,10\n2,-20\n3,30\n4,-40\n");
        penstock.run("run", workspace.pipeline()).assertFailed(1, "not, less");

        Path pipeline = workspace.pipeline("on-error = reject");
        assertThat(penstock.run("run", pipeline).assertSucceeded().err()).contains("Rejected", "twice");
        assertThat(workspace.rows("orders")).containsExactly("1|10", "3|30");

        assertThat(penstock.run("rejects", "purge", pipeline, "--id", "2")
                        .assertSucceeded()
                        .out())
                .contains("Purged 1 reject.");
        workspace.server().execute("ALTER TABLE " + table + " DROP CONSTRAINT `not, less`");
        penstock.run("rejects", "replay", pipeline).assertSucceeded();
        assertThat(workspace.rows("orders")).containsExactly("1|10", "2|-20", "3|30");
    }

    @Test
    void aRecordWhoseKeyWasNeverReadLandsOnlyWhereItsKeyIsFree() throws Exception {
        Workspace workspace = Workspace.in(folder);
        String table = workspace.table("orders");
        workspace
                .server()
                .execute("CREATE TABLE " + table + " (id Int64, qty Int32) ENGINE = ReplacingMergeTree ORDER BY id");
        workspace.write("orders.csv", "id,qty\n1,few\n2,\u001b[2Jmany\n1,10\n");
        Path pipeline = workspace.pipeline("on-error = reject");
        penstock.run("run", pipeline).assertSucceeded();
        workspace.server().execute("ALTER TABLE " + table + " MODIFY COLUMN qty String");

        assertThat(penstock.run("rejects", "list", pipeline).out()).contains("record: 2,\\u001b[2Jmany");
        assertThat(penstock.run("rejects", "replay", pipeline).out())
                .contains("record: id = 1, qty = 'few'", "may be newer", "1 written", "1 still rejected");
        assertThat(workspace.rows("orders FINAL")).containsExactly("1|10", "2|\u001b[2Jmany");
    }

    @Test
    void rejectsAheadOfQueriesLeaveEachKindOfTableRight() throws Exception {
        Workspace workspace = Workspace.in(folder);
        List<String> versions = Stream.of(
                        "'eu','qty':'1','email':'a'", "'us','qty':'x','email':'b'", "'us','qty':'3','email':'b'")
                .map(cells -> "{'id':1,'region':" + cells + "}")
                .toList();
        workspace.write(
                "orders.jsonl",
                String.join(
                                "\n",
                                "{'op':'c','after':" + versions.get(0) + "}",
                                "{'op':'u','before':" + versions.get(0) + ",'after':" + versions.get(1) + "}",
                                "{'op':'u','before':" + versions.get(1) + ",'after':" + versions.get(2) + "}",
                                "{'op':'c','after':{'id':2,'region':'old','qty':'x','email':'m'}}",
                                "{'op':'c','after':{'id':3,'region':'new','qty':'5','email':'m'}}")
                        .replace('\'', '"'));
        String config = """
                on-error = reject
                source { type = file, path = orders.jsonl, format = debezium-json, key-columns = id, columns = ["qty: text"] }
                server { url = "%s", database = %s }
                typed { type = query, sql = "SELECT id, region, email, CAST(qty AS int) AS qty FROM input" }
                targets {
                  filtered = ${server} { processors = [${typed}, { type = query, table = filtered, sql = "SELECT * FROM input WHERE region = 'eu'" }] }
                  rekeyed = ${server} { processors = [${typed} { table = rekeyed, key-columns = email }] }
                  logged = ${server} { processors = [${typed} { table = logged, as-inserts = true }] }
                }
                """.formatted(workspace.server().url(), workspace.database());
        Path pipeline = workspace.write("shop.conf", config);
        assertThat(penstock.run("preview", pipeline).assertSucceeded().err())
                .contains("A run would reject orders.jsonl line 2");
        penstock.run("run", pipeline).assertSucceeded();

        workspace.write("shop.conf", config.replace("CAST(qty AS int)", "coalesce(TRY_CAST(qty AS int), 0)::int"));
        assertThat(penstock.run("rejects", "replay", pipeline).out())
                .contains("3 written, 2 dropped for a newer change, 1 still rejected");

        BiFunction<String, String, List<String>> rows = (table, end) -> workspace
                .server()
                .lines("SELECT id, email, qty FROM " + workspace.table(table) + end + " ORDER BY ALL");
        assertThat(rows.apply("filtered", " FINAL")).isEmpty();
        assertThat(rows.apply("rekeyed", " FINAL")).containsExactly("1|b|3", "3|m|5");
        assertThat(rows.apply("logged", "")).containsExactly("1|a|1", "1|b|0", "1|b|3", "2|m|0", "3|m|5");
    }
}
