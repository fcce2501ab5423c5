package io.penstock.it.campaign;

import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import io.penstock.it.fixture.Jdbc;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.PostgresServer;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** MySQL or PostgreSQL. */
abstract class SqlShop implements Shop {
    private static final int MOST_ADDED_COLUMNS = 4;

    private final SqlChanges changes = new SqlChanges();
    private final Set<ShopTable> tables;
    private final AtomicInteger truncatesOfStock = new AtomicInteger();
    private int rewrites;

    SqlShop(Set<ShopTable> tables) {
        this.tables = tables;
    }

    abstract Connection connect() throws SQLException;

    /** The clause of an ALTER TABLE that makes an integer column a BIGINT, unless that would call for a repair. */
    abstract Optional<String> widening(String column);

    /** Whether the log says which columns were dropped. PostgreSQL's does not, so a drop beside an addition calls for a repair. */
    abstract boolean logsDrops();

    /** A statement that is DDL, and changes nothing that a copy shows. */
    abstract String analysis();

    /** The clause of an ALTER TABLE that adds a column whose values differ by row, and are in no log. */
    abstract String unloggedAddition(String column);

    void createTables() {
        tables.forEach(
                table -> Jdbc.execute(this::connect, changes.create(table).toArray(String[]::new)));
    }

    @Override
    public Set<ShopTable> tables() {
        return tables;
    }

    @Override
    public void change(Random random) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            if (random.nextInt(90) == 0) {
                define(random, statement);
                return;
            }

            connection.setAutoCommit(false);
            int size = random.nextInt(40) == 0 ? 3000 : 20;
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                ShopTable table = random.nextInt(3) == 0 ? ShopTable.ITEMS : anyTable(random);
                for (String sql : changes.change(table, 1 + random.nextInt(size), random)) {
                    statement.execute(sql);
                }
            }
            if (random.nextInt(10) == 0) {
                connection.rollback();
            } else {
                connection.commit();
            }
        }
    }

    private ShopTable anyTable(Random random) {
        return Iterables.get(tables, random.nextInt(tables.size()));
    }

    private void define(Random random, Statement statement) throws SQLException {
        ShopTable table = anyTable(random);
        if ((table == ShopTable.STOCK || table == ShopTable.TAGS) && random.nextInt(3) == 0) {
            for (String sql : changes.truncate(table)) {
                statement.execute(sql);
            }
            truncatesOfStock.addAndGet(table == ShopTable.STOCK ? 1 : 0);
        } else {
            alterItems(random, statement);
        }
    }

    /** A column is forgotten before a statement whose outcome may stay unknown, and noted only after one. */
    private void alterItems(Random random, Statement statement) throws SQLException {
        Deque<String> added = changes.addedColumns();
        String name = changes.newColumn();
        int kind = added.isEmpty() ? 0 : 1 + random.nextInt(4) - (added.size() < MOST_ADDED_COLUMNS ? 1 : 0);
        String alter = "ALTER TABLE items ";
        statement.execute(
                switch (kind) {
                    case 0 -> alter + "ADD COLUMN " + name + " INT" + (random.nextBoolean() ? " DEFAULT 7" : "");
                    case 1 -> alter + "RENAME COLUMN " + added.removeFirst() + " TO " + name;
                    case 2 -> widening(added.getFirst()).map(alter::concat).orElse(analysis());
                    default -> logsDrops() ? alter + "DROP COLUMN " + added.removeFirst() : analysis();
                });
        if (kind <= 1) {
            added.add(name);
        }
    }

    @Override
    public int truncatesOfStock() {
        return truncatesOfStock.get();
    }

    @Override
    public void rewriteStock(Random random) {
        String drop = rewrites == 0 ? "" : ", DROP COLUMN m" + rewrites;
        String sql = "ALTER TABLE stock " + unloggedAddition("m" + ++rewrites) + drop;
        // It may lose a deadlock to the workload.
        await(sql)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> Jdbc.execute(this::connect, sql));
    }

    @Override
    public List<Map<String, String>> rows(ShopTable table) throws SQLException {
        List<Map<String, String>> rows = new ArrayList<>();
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
            while (result.next()) {
                Map<String, String> row = new TreeMap<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    String cell = result.getString(column);
                    row.compute(result.getMetaData().getColumnName(column), (name, none) -> cell);
                }
                rows.add(row);
            }
        }
        return rows;
    }

    static final class MySql extends SqlShop {
        /** A killed server must itself keep every transaction that its log has. */
        private final MySqlServer server = MySqlServer.start("--innodb-flush-log-at-trx-commit=2");

        private final Wire wire = new Wire(server.port());

        MySql(Set<ShopTable> tables) throws IOException {
            super(tables);
            server.execute("CREATE DATABASE shop");
            createTables();
        }

        @Override
        Connection connect() throws SQLException {
            Connection connection = server.connect();
            connection.setCatalog("shop");
            return connection;
        }

        @Override
        Optional<String> widening(String column) {
            return Optional.of("MODIFY " + column + " BIGINT");
        }

        @Override
        boolean logsDrops() {
            return true;
        }

        @Override
        String unloggedAddition(String column) {
            return "ADD COLUMN " + column + " BIGINT DEFAULT (id % 100)";
        }

        @Override
        String analysis() {
            return "ANALYZE TABLE items";
        }

        @Override
        public String source() {
            return "type = mysql, url = \"" + wire.reroute(server.url()) + "/shop\"";
        }

        @Override
        public void crash() throws Exception {
            server.crashAndRestart();
        }

        @Override
        public Wire wire() {
            return wire;
        }

        @Override
        public void close() throws IOException {
            wire.close();
            server.close();
        }
    }

    static final class Postgres extends SqlShop {
        private final PostgresServer server = PostgresServer.start();

        private final Wire wire = new Wire(server.port());

        Postgres(Set<ShopTable> tables) throws IOException {
            super(tables);
            createTables();
            if (tables.contains(ShopTable.TAGS)) {
                Jdbc.execute(this::connect, "ALTER TABLE tags REPLICA IDENTITY FULL");
            }
        }

        @Override
        Connection connect() throws SQLException {
            return server.connect("postgres");
        }

        @Override
        String analysis() {
            return "ANALYZE items";
        }

        @Override
        Optional<String> widening(String column) {
            return Optional.empty();
        }

        @Override
        boolean logsDrops() {
            return false;
        }

        @Override
        String unloggedAddition(String column) {
            return "ADD COLUMN " + column + " INT DEFAULT (random() * 100)::int";
        }

        @Override
        public String source() {
            return "type = postgres, url = \"" + wire.reroute(server.url("postgres")) + "\"";
        }

        @Override
        public void crash() {
            server.crashAndRestart();
        }

        @Override
        public Wire wire() {
            return wire;
        }

        @Override
        public void close() throws IOException {
            wire.close();
            server.close();
        }
    }
}
