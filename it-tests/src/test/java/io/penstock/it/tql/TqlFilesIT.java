package io.penstock.it.tql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Application;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications that read files, and those that are only imported. */
class TqlFilesIT {
    private static final String TWO_SOURCES = """
            CREATE APPLICATION Two;
            CREATE SOURCE Left1 USING FileReader (directory: '.', wildcard: 'a.csv') PARSE USING DSVParser () OUTPUT TO A;
            CREATE SOURCE Right1 USING FileReader (directory: '.', wildcard: 'b.json') PARSE USING JSONParser () OUTPUT TO B;
            CREATE CQ OfA INSERT INTO TypedA SELECT TO_INT(data[1]) AS n, data[0] AS label FROM A;
            CREATE CQ OfB INSERT INTO TypedB SELECT data.get('n').intValue() AS n, data.get('o').get('p').textValue() AS label FROM B;
            CREATE TARGET ToA USING CH (Tables: 'DW.a') INPUT FROM TypedA;
            CREATE TARGET ToB USING CH (Tables: 'DW.b') INPUT FROM TypedB;
            END APPLICATION Two;
            """;

    private final Penstock penstock = Penstock.installed();

    @TempDir
    private Path folder;

    @Test
    void theExampleCreatesItsTableFromItsTypeAndItsImportGoesOnFromItsState() throws IOException {
        ClickHouseServer server = ClickHouseServer.shared();
        Penstock local = penstock.withEnvironment("CLICKHOUSE_URL", server.url());
        for (String name : List.of("readings.tql", "readings.csv", "profiles.conf")) {
            Files.copy(penstock.home().resolve("examples/striim").resolve(name), folder.resolve(name));
        }
        Path tql = folder.resolve("readings.tql");
        Path profiles = folder.resolve("profiles.conf");

        assertThat(local.run("run", tql, "--profiles", profiles)
                        .assertSucceeded()
                        .err())
                .contains("NullMarker has no effect");
        Files.writeString(
                folder.resolve("readings2.csv"), "meter;taken;litres;remark\n9;02.03.2025 00:00;1e3;\\N\n9;never;0;\n");
        Path kept = Files.writeString(
                folder.resolve("kept.conf"),
                local.run("import", tql, "--profiles", profiles)
                        .assertSucceeded()
                        .out());
        local.run("run", kept).assertSucceeded();

        assertThat(server.lines("SELECT *, isNull(remark) FROM plant.readings ORDER BY ALL"))
                .containsExactly(
                        "007|2025-01-31 08:00:00.000|120.5||0",
                        "012|2025-02-01 09:30:00.000|null|NULL|0",
                        "012|2025-02-01 10:30:00.000|98|valve; replaced|0",
                        "9|2025-03-02 00:00:00.000|1000|\\N|0");
        assertThat(
                        server.lines(
                                "SELECT sorting_key, partition_key FROM system.tables WHERE database = 'plant' AND name NOT LIKE '_penstock%'"))
                .containsExactly("meter, taken_at|toYYYYMM(taken_at)");
        assertThat(local.run("rejects", "list", tql, "--profiles", profiles)
                        .assertSucceeded()
                        .out())
                .contains("'never' is not a time");
    }

    @Test
    void twoSourcesRunSideBySideAndOtherCommandsTakeOne() throws IOException {
        Files.writeString(folder.resolve("a.csv"), "01,1\n");
        Files.writeString(folder.resolve("b.json"), "{\"n\":2,\"o\":{\"p\":\"two\"}}");
        Application application = new Application(folder, TWO_SOURCES);

        application.call("run").assertSucceeded();

        assertThat(application.query("SELECT * FROM merge('DW', '^[^_]') ORDER BY n"))
                .containsExactly("1|01", "2|two");
        application.call("status").assertFailed(2, "several sources", "--source: Left1, Right1");
        assertThat(application
                        .call("status", "--source", "right1")
                        .assertSucceeded()
                        .out())
                .contains("Two-Right1");
        Path both = Files.writeString(
                folder.resolve("both.conf"),
                application.call("import").assertSucceeded().out());
        assertThat(both).content().contains("name = Two-Left1", "name = Two-Right1");
        penstock.run("check", "--offline", both).assertFailed(2, "not valid HOCON");
    }

    @Test
    void aValueThatAPluginRefusesIsReportedAtItsLineInTheTql() throws IOException {
        new Application(folder, TWO_SOURCES.replace("TO_INT(data[1])", "data[1] +* 2"))
                .call("import")
                .assertFailed(2, "app.tql:4: processors.sql", "is not expected here");
    }

    @Test
    void oracleApplicationsYieldValidFiles() throws IOException {
        String router = IntStream.range(0, 3)
                .mapToObj("WHEN ABS(TO_LONG(GETDATA(s, \"ID\"))) %% 3 = %d THEN ROUTE TO S%<d"::formatted)
                .collect(joining(",", "CREATE ROUTER Spread INPUT FROM Copied s CASE ", ";"));
        String writers = IntStream.range(0, 3)
                .mapToObj(
                        "CREATE TARGET W%d USING CH (Tables: 'HR.PAY,DW.pay', TableEngine: 'ReplacingMergeTree') INPUT FROM S%<d;"
                                ::formatted)
                .collect(joining());
        Application application = new Application(
                folder,
                """
                CREATE SOURCE Load1 USING Global.DatabaseReader (ConnectionURL: 'jdbc:oracle:thin:@//db.example.com:1521/HR',
                  Username: 'loader', Password: 'plain', Tables: 'HR.PAY', FetchSize: 5000, CreateSchema: true,
                  RestartBehaviourOnILInterruption: 'keepTargetTableData') OUTPUT TO Copied;
                CREATE SOURCE Log1 USING Global.OracleReader (useConnectionProfile: true, connectionProfileName: 'admin.ora',
                  Tables: '"HR"."%"', CommittedTransactions: true, DatabaseRole: 'PRIMARY', StartSCN: '100',
                  connectionRetryPolicy: 'timeOut=5, retryInterval=20, maxRetries=9') OUTPUT TO Logged;
                CREATE TARGET Follow USING CH (Tables: '"HR"."%","DW".%', Mode: 'MERGE', optimizedMerge: true) INPUT FROM Logged;
                """ + router + writers,
                "admin.ora { url = \"oracle://loader@db.example.com/HR\", password = plain }");
        String[] pipelines = application.call("import").assertSucceeded().out().split("\n---\n", -1);

        assertThat(pipelines[0]).contains("parallelism = 3").doesNotContain("router", "plain");
        assertThat(pipelines[1]).contains("start-position = 99").doesNotContain("plain");
        penstock.run(
                        "check",
                        "--offline",
                        Files.writeString(folder.resolve("load.conf"), pipelines[0]),
                        Files.writeString(folder.resolve("log.conf"), pipelines[1]))
                .assertSucceeded();
        application.call("run").assertFailed(2, "Load1 and Log1 both write", "--source");
    }
}
