package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.MySqlBuild;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random graphs of cascading foreign keys, under writes and {@code kill -9}, with default settings. */
@Slow
class CascadeCampaignIT {
    private static final List<String> ENGINES = List.of("ReplacingMergeTree", "CollapsingMergeTree");

    private final ClickHouseServer clickhouse = ClickHouseServer.shared();

    @TempDir
    private Path folder;

    /** {@code -Dpenstock.seed} picks the first graph and its changes, though not how they fall in time. Odd seeds run on MySQL, and even ones on MariaDB. */
    @Test
    void theTargetsEndEqual() throws Exception {
        long first = Long.getLong("penstock.seed", 1);
        for (long seed = first; seed < first + Integer.getInteger("penstock.graphs", Scratch.size(20, 1)); seed++) {
            run(seed, MySqlServer.shared(seed % 2 == 1 ? MySqlBuild.MYSQL : MySqlBuild.MARIA_DB));
        }
    }

    private void run(long seed, MySqlServer server) throws Exception {
        ForeignKeyGraph graph = new ForeignKeyGraph(seed);
        Random random = new Random(seed);
        List<String> targets =
                ENGINES.stream().map(engine -> clickhouse.newDatabase()).toList();
        String database = "graph" + seed;
        String unselected = "t" + random.nextInt(2 * graph.names().size());
        Path file = pipeline(server, database, unselected, targets);
        System.out.println("Seed " + seed + ", without " + unselected + ":\n" + String.join(";\n", graph.creation()));
        server.execute("CREATE DATABASE " + database);
        try (Connection connection = server.connect();
                Statement session = connection.createStatement()) {
            session.execute("USE " + database);
            for (String statement : graph.creation()) {
                session.execute(statement);
            }
            for (int row = 0; row < 500; row++) {
                attempt(session, graph.insert());
            }
            for (int round = 0; round < Scratch.size(3, 1); round++) {
                for (int kill = 0; kill < 2; kill++) {
                    writeUntilKilled(file, session, graph, Duration.ofMillis(random.nextInt(3000)));
                }
                Penstock.installed().run("run", file, "--until-caught-up").assertSucceeded();
                for (String table : Iterables.filter(graph.names(), name -> !name.equals(unselected))) {
                    new IndependentComparison(clickhouse)
                            .assertEqual(
                                    rowsOf(session, table), Lists.transform(targets, target -> target + "." + table));
                }
            }
        }
    }

    private Path pipeline(MySqlServer server, String database, String unselected, List<String> targets)
            throws IOException {
        String source = "source { type = mysql, url = \"%s/%s\", exclude-tables = [%s] }%n"
                .formatted(server.url(), database, unselected);
        return Files.writeString(
                folder.resolve(database + ".conf"),
                IntStream.range(0, targets.size())
                        .mapToObj(i -> "targets.t%d { url = \"%s/%s\", engine = %s }"
                                .formatted(i, clickhouse.url(), targets.get(i), ENGINES.get(i)))
                        .collect(joining("\n", source, "\n")));
    }

    /** The time counts from the run's first insert. */
    private void writeUntilKilled(Path file, Statement session, ForeignKeyGraph graph, Duration time)
            throws SQLException, InterruptedException {
        long inserts = inserts();
        try (Penstock.Running run = Penstock.installed().start("run", file)) {
            Instant end = Instant.MAX;
            while (Instant.now().isBefore(end)) {
                for (int change = 0; change < 20; change++) {
                    attempt(session, graph.change());
                }
                Thread.sleep(40);
                assertThat(run.process().isAlive()).as(run::err).isTrue();
                end = end.equals(Instant.MAX) && inserts() > inserts
                        ? Instant.now().plus(time)
                        : end;
            }
        }
    }

    private long inserts() {
        return Long.parseLong(clickhouse.value("SELECT sum(value) FROM system.events WHERE event = 'InsertQuery'"));
    }

    private static void attempt(Statement session, String statement) throws SQLException {
        try {
            session.execute(statement);
        } catch (SQLException e) {
            // A cascade may go too deep, or meet a constraint.
            if (!e.getSQLState().startsWith("23") && !Set.of(1296, 3008).contains(e.getErrorCode())) {
                throw e;
            }
        }
    }

    private static List<Map<String, String>> rowsOf(Statement session, String table) throws SQLException {
        List<Map<String, String>> rows = new ArrayList<>();
        try (ResultSet result = session.executeQuery("SELECT * FROM " + table)) {
            while (result.next()) {
                Map<String, String> row = new HashMap<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    if (result.getString(i) != null) {
                        row.put(result.getMetaData().getColumnName(i), result.getString(i));
                    }
                }
                rows.add(row);
            }
        }
        return rows;
    }
}
