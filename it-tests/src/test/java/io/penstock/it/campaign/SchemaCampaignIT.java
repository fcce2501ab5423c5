package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.penstock.it.campaign.ExtremeColumn.Spelling;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Jdbc;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.PostgresServer;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Generates a schema with every type at its extremes, with and without keys, and with cascading foreign keys. It writes to that, and kills a pipeline
 * that has default settings.
 */
class SchemaCampaignIT {
    private static final String DATABASE = "extremes";
    private static final int KILLS = Integer.getInteger("penstock.kills", Scratch.size(20, 2));
    private static final int COLUMNS_PER_TABLE = 4;

    private final Random random = new Random(Long.getLong("penstock.seed", 1));
    private final ClickHouseServer clickhouse = ClickHouseServer.shared();
    private final String target = clickhouse.newDatabase();
    private final StringBuilder log = new StringBuilder();

    @TempDir
    private Path folder;

    @Test
    void mySqlEndsEqual() throws Exception {
        MySqlServer server = MySqlServer.shared();
        server.execute("CREATE DATABASE " + DATABASE);
        List<GeneratedTable> tables = schema(ExtremeColumn.OF_MYSQL);
        Jdbc.Connector source = () -> {
            Connection connection = server.connect();
            connection.setCatalog(DATABASE);
            connection.createStatement().execute("SET sql_mode = '', time_zone = '+00:00'");
            return connection;
        };
        Jdbc.execute(source, tables.stream().map(GeneratedTable::create).toArray(String[]::new));

        run("type = mysql, url = \"" + server.url() + "/" + DATABASE + "\"", source, tables);

        tables.forEach(table -> assertEqual(table, source, Spelling::ofMySql));
    }

    @Slow
    @Test
    void postgresEndsEqual() throws Exception {
        PostgresServer server = PostgresServer.shared();
        server.execute("postgres", "CREATE DATABASE " + DATABASE);
        List<GeneratedTable> tables = schema(ExtremeColumn.OF_POSTGRES);
        Jdbc.Connector source = () -> {
            Connection connection = server.connect(DATABASE);
            connection
                    .createStatement()
                    .execute("SET TimeZone = 'UTC'; SET IntervalStyle = iso_8601; SET extra_float_digits = 3");
            return connection;
        };
        Jdbc.execute(source, tables.stream().map(GeneratedTable::create).toArray(String[]::new));
        // The other tables with no primary key are polled.
        Jdbc.execute(source, "ALTER TABLE t1 REPLICA IDENTITY FULL", "ALTER TABLE t3 REPLICA IDENTITY FULL");
        tables.add(new GeneratedTable(
                "polled",
                GeneratedTable.Keying.NONE,
                tables.get(0).columns(),
                tables.get(0).reference()));
        Jdbc.execute(source, tables.get(tables.size() - 1).create());

        run("type = postgres, url = \"" + server.url(DATABASE) + "\"", source, tables);

        tables.forEach(table -> assertEqual(
                table,
                source,
                (spelling, column) ->
                        "CASE WHEN " + column + " IS NOT NULL THEN " + spelling.ofPostgres(column) + " END"));
    }

    private List<GeneratedTable> schema(List<ExtremeColumn> types) {
        List<ExtremeColumn> shuffled = new ArrayList<>(types);
        Collections.shuffle(shuffled, random);
        return GeneratedTable.schema(Lists.partition(shuffled, COLUMNS_PER_TABLE), random);
    }

    private void run(String settings, Jdbc.Connector source, List<GeneratedTable> tables) throws Exception {
        Path file = Files.writeString(
                folder.resolve("generated.conf"),
                "source { %s }, target.url = \"%s/%s\"".formatted(settings, clickhouse.url(), target));
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            write(statement, tables, 60);
            for (int kill = 0; kill < KILLS; kill++) {
                try (Penstock.Running running = Penstock.installed().start("run", file)) {
                    running.awaitThat(() -> !running.err().isEmpty());
                    for (int turn = 10 + random.nextInt(30); turn > 0; turn--) {
                        write(statement, tables, 20);
                        Thread.sleep(100);
                    }
                    assertThat(running.process().isAlive()).as(running::err).isTrue();
                    log.append(running.err());
                }
            }
            write(statement, tables, 300);
        }
        log.append(Penstock.installed()
                .run("run", file, "--until-caught-up")
                .assertSucceeded()
                .err());
        assertThat(log).doesNotContain("is suspended");
    }

    private void write(Statement statement, List<GeneratedTable> tables, int count) throws SQLException {
        for (int i = 0; i < count; i++) {
            try {
                statement.execute(tables.get(random.nextInt(tables.size())).write(random));
            } catch (SQLException e) {
                boolean breaksAConstraint = e.getSQLState().startsWith("23");
                if (!breaksAConstraint) {
                    throw e;
                }
            }
        }
    }

    /** A value is what {@code _original} says of it, or else its column's. */
    private void assertEqual(GeneratedTable table, Jdbc.Connector source, BiFunction<Spelling, String, String> asText) {
        boolean hasOriginals = !clickhouse
                .lines("SHOW COLUMNS FROM " + target + "." + table.name() + " LIKE '_original'")
                .isEmpty();
        String stored = "SELECT id, parent"
                + each(table, i -> {
                    String text = table.columns().get(i).spelling().ofClickHouse("c" + i);
                    return hasOriginals
                            ? "if(mapContains(_original, 'c%1$d'), nullIf(_original['c%1$d'], 'NULL'), %2$s)"
                                    .formatted(i, text)
                            : text;
                })
                + " FROM " + target + "." + table.name() + " FINAL";
        List<String> expected = Jdbc.query(
                        source,
                        "SELECT id, parent"
                                + each(
                                        table,
                                        i -> asText.apply(table.columns().get(i).spelling(), "c" + i)) + " FROM "
                                + table.name())
                .stream()
                .map(row -> canonical(table, row::get))
                .sorted()
                .toList();

        assertThat(clickhouse.rows(stored).stream()
                        .map(row -> canonical(table, row::get))
                        .sorted()
                        .toList())
                .as("%s, with the log:%n%s", table.create(), log)
                .isNotEmpty()
                .containsExactlyElementsOf(expected);
    }

    private static String each(GeneratedTable table, IntFunction<String> column) {
        return IntStream.range(0, table.columns().size())
                .mapToObj(i -> ", " + column.apply(i))
                .collect(joining());
    }

    private static String canonical(GeneratedTable table, IntFunction<Object> cells) {
        return cells.apply(0) + ", " + cells.apply(1)
                + each(table, i -> {
                    Object cell = cells.apply(i + 2);
                    String text = cell == null
                            ? null
                            : table.columns().get(i).spelling().canonical(cell.toString());
                    return text == null ? "NULL" : Ascii.truncate(text, 40, "...") + "#" + text.hashCode();
                });
    }
}
