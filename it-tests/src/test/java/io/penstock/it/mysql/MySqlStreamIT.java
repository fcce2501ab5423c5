package io.penstock.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.it.fixture.Subscriber;
import io.penstock.source.mysql.MySqlSourceFactory;
import io.penstock.source.mysql.log.ReaderKind;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.Bytes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MySqlStreamIT {
    private static final String ACCOUNTS = "CREATE TABLE accounts (id INT PRIMARY KEY, balance INT NOT NULL)";

    private static boolean hasRows(Poll poll, String table) {
        return poll.events().stream()
                .anyMatch(event -> event instanceof ChangeBatch
                        && event.schema().name().name().equals(table));
    }

    @Test
    void copyAndLogMeetExactlyOnTablesThatAlwaysHaveAWriter() throws Exception {
        List<String> tables = List.of("a", "b", "c");
        Database database = Database.create();
        for (String table : tables) {
            String engine = table.equals("c") ? "MyISAM" : "InnoDB";
            database.execute(
                    ACCOUNTS.replace("accounts", table) + " ENGINE = " + engine, Database.fill(table, 20, "n, 0"));
        }
        AtomicBoolean writing = new AtomicBoolean(true);
        CountDownLatch busy = new CountDownLatch(4);
        ExecutorService writers = Executors.newCachedThreadPool();
        List<Future<?>> results = new ArrayList<>();
        for (int id = 1; id <= 4; id++) {
            String change = " SET balance = balance + 1 WHERE id = " + id;
            results.add(writers.submit(() -> {
                try (Connection connection = database.connect();
                        Statement statement = connection.createStatement()) {
                    while (writing.get()) {
                        // The sleep keeps a transaction open on a at all times, so that no read lock is ever granted.
                        for (String sql : List.of(
                                "BEGIN",
                                "UPDATE a" + change,
                                "DO SLEEP(0.01 + RAND() / 100)",
                                "UPDATE b" + change,
                                "COMMIT",
                                "UPDATE c" + change)) {
                            statement.execute(sql);
                        }
                        busy.countDown();
                    }
                }
                return null;
            }));
        }
        busy.await();
        Subscriber subscriber;
        try {
            subscriber = database.subscriber().catchUp();
        } finally {
            writing.set(false);
            writers.shutdown();
        }
        for (Future<?> result : results) {
            result.get();
        }

        // The replica fails on an update whose before image it does not hold, so a gap or overlap of one shows.
        subscriber.catchUp();
        for (String table : tables) {
            assertThat(subscriber.rows(database.table(table)))
                    .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM " + table));
        }
    }

    @Test
    void anInterruptedTableRestartsAndAFinishedOneIsNotReadAgain() {
        Database database = Database.create(
                "CREATE TABLE a (n INT)",
                "CREATE TABLE b (n INT)",
                Database.fill("a", 2, "n"),
                Database.fill("b", 3000, "n"));
        Subscriber subscriber = new Subscriber(new MySqlSourceFactory(), database.settings())
                .open()
                .until(poll -> hasRows(poll, "b"));
        subscriber.close();
        database.execute("INSERT INTO a VALUES (3)", "INSERT INTO b VALUES (0)", "DELETE FROM b WHERE n = 1");

        subscriber.catchUp().assertEqualsANewCopy();
        assertThat(subscriber.events(SnapshotBoundary.class))
                .map(boundary -> boundary.schema().name().name() + " " + boundary.phase())
                .containsExactly("a STARTED", "a FINISHED", "b STARTED", "b RESTARTED", "b FINISHED");
        assertThat(subscriber.changes())
                .filteredOn(change -> change.operation() != Operation.SNAPSHOT)
                .containsExactly(Change.insert(Row.of(3L)));
    }

    @Test
    void everyPositionInsideATransactionIsExact() {
        Database database = Database.create("CREATE TABLE kept (n INT)", "CREATE TABLE other (n INT)");
        Subscriber subscriber = database.subscriber("tables", List.of(database.name() + ".kept"));
        int start = subscriber.polls().size();
        database.execute(
                "BEGIN",
                Database.fill("kept", 4000, "1"),
                Database.fill("other", 4000, "n"),
                "SAVEPOINT halfway",
                Database.fill("kept", 4000, "n"),
                "COMMIT",
                "INSERT INTO kept VALUES (1)");
        List<Poll> polls = subscriber.catchUp().polls();

        assertThat(polls.subList(start, polls.size()))
                .filteredOn(poll -> hasRows(poll, "kept"))
                .hasSizeGreaterThan(3)
                .allSatisfy(poll -> assertThat(
                                subscriber.resumedAfter(poll).catchUp().rows(database.table("kept")))
                        .isEqualTo(database.query("SELECT * FROM kept")));
    }

    @Test
    void aKeyChangeIsOneUpdateThatKnowsItsTransaction() {
        Database database = Database.create(ACCOUNTS);
        Subscriber subscriber = database.subscriber();
        database.execute("BEGIN", "INSERT INTO accounts VALUES (1, 5)", "UPDATE accounts SET id = 2", "COMMIT");

        List<Change> changes = subscriber.catchUp().changes();
        assertThat(changes)
                .containsExactly(Change.insert(Row.of(1L, 5L)), Change.update(Row.of(1L, 5L), Row.of(2L, 5L)));
        assertThat(changes.get(1).origin().transaction().orElseThrow()).matches("[-0-9a-f]{36}:\\d+");
        assertThat(changes.get(1).location().orElseThrow()).matches("binlog\\.\\d+ offset \\d+");
    }

    @Test
    void thePositionMovesWhileTheTablesAreIdle() {
        Database database = Database.create(ACCOUNTS);
        Subscriber subscriber = database.subscriber();
        Database.create(
                ACCOUNTS, "INSERT INTO accounts VALUES (1, 1)", "FLUSH BINARY LOGS", "CREATE VIEW v AS SELECT 1");

        Row end = database.query("SHOW BINARY LOG STATUS").get(0);
        assertThat(subscriber.catchUp().position().describe()).isEqualTo(end.get(0) + ":" + end.get(1));
        assertThat(subscriber.changes()).isEmpty();
    }

    @Test
    void streamModeStartsWithTheNextChange() {
        Database database = Database.create(ACCOUNTS, "INSERT INTO accounts VALUES (1, 1)");
        try (Subscriber subscriber =
                new Subscriber(new MySqlSourceFactory(), database.settings("mode", "stream")).open()) {
            database.execute("INSERT INTO accounts VALUES (2, 2)");

            assertThat(subscriber.until(poll -> hasRows(poll, "accounts")).changes())
                    .containsExactly(Change.insert(Row.of(2L, 2L)));
            assertThat(subscriber.events(SnapshotBoundary.class)).isEmpty();
        }
    }

    @Test
    void snapshotModeNeedsOnlySelectAndFinishes() {
        Database database = Database.create(
                ACCOUNTS,
                "INSERT INTO accounts VALUES (1, 1)",
                "CREATE VIEW rich AS SELECT * FROM accounts",
                "CREATE USER reader IDENTIFIED BY 'p@ss/word'",
                "GRANT SELECT ON * TO reader");
        String url = database.server().url("reader", "p@ss/word") + "/" + database.name();
        Subscriber subscriber =
                new Subscriber(new MySqlSourceFactory(), Settings.of(Map.of("url", url, "mode", "snapshot"))).catchUp();

        assertThat(subscriber.changes()).containsExactly(Change.snapshot(Row.of(1L, 1L)));
        assertThat(subscriber.schemas().values()).singleElement().matches(schema -> !schema.isChanging());
        assertThat(subscriber.polls()).last().extracting(Poll::progress).isEqualTo(Poll.Progress.FINISHED);
        assertThat(subscriber.catchUp().changes()).hasSize(1);
    }

    @Test
    void aTableAddedToTheConfigIsCopiedWithoutTheOthers() {
        Database database = Database.create(
                "CREATE TABLE a (n INT)",
                "CREATE TABLE b (n INT)",
                "INSERT INTO a VALUES (1)",
                "INSERT INTO b VALUES (1)");
        Subscriber subscriber = database.subscriber("exclude-tables", List.of("b"));
        database.execute("INSERT INTO a VALUES (2)", "INSERT INTO b VALUES (2)");

        subscriber.reconfigure(database.settings()).catchUp().assertEqualsANewCopy();
        assertThat(subscriber.events(SnapshotBoundary.class))
                .filteredOn(boundary -> boundary.phase() != Phase.FINISHED)
                .map(boundary -> boundary.schema().name().name())
                .containsExactly("a", "b");
    }

    @Test
    void namesAreFollowedWhateverTheyHold() {
        Database database = Database.create("CREATE TABLE `zählung ?``.x` (`größe {fn ?}` INT)");
        Subscriber subscriber = database.subscriber();
        database.execute("INSERT INTO `zählung ?``.x` VALUES (1)", "ALTER TABLE `zählung ?``.x` ADD `名` INT DEFAULT 2");

        subscriber.catchUp().assertEqualsANewCopy();
        assertThat(subscriber.rows(database.table("zählung ?`.x"))).containsExactly(Row.of(1L, 2L));
    }

    @ParameterizedTest
    @EnumSource
    void aPasswordMayHoldAnyCharacter(ReaderKind reader) {
        Database database = Database.create(
                ACCOUNTS,
                "CREATE USER IF NOT EXISTS 'zoë' IDENTIFIED BY 'pä$$ ${wört}€ '",
                "GRANT ALL ON *.* TO 'zoë'");
        Subscriber subscriber = database.subscriber(
                "url", database.server().url("zoë", ""), "password", "pä$$ ${wört}€ ", "reader", Option.spell(reader));
        database.execute("INSERT INTO accounts VALUES (1, 1)");

        assertThat(subscriber.catchUp().changes()).containsExactly(Change.insert(Row.of(1L, 1L)));
    }

    @ParameterizedTest
    @EnumSource
    void aLostConnectionIsTransientAndNothingIsLost(ReaderKind reader) {
        Database database = Database.create(ACCOUNTS);
        try (Subscriber subscriber =
                database.subscriber("reader", Option.spell(reader)).open()) {
            database.execute("INSERT INTO accounts VALUES (1, 1)");
            subscriber.until(poll -> hasRows(poll, "accounts"));
            Row dump = database.query(
                            "SELECT MAX(id) FROM information_schema.processlist WHERE command = 'Binlog Dump'")
                    .get(0);
            database.execute("KILL " + dump.get(0), "INSERT INTO accounts VALUES (2, 2)");

            PenstockException failure =
                    catchThrowableOfType(PenstockException.class, () -> subscriber.until(poll -> false));
            assertThat(failure.kind()).isEqualTo(PenstockException.Kind.TRANSIENT);
            assertThat(subscriber.catchUp().rows(database.table("accounts")))
                    .containsExactly(Row.of(1L, 1L), Row.of(2L, 2L));
        }
    }

    @Test
    void bothConnectionsOutlastAStallLongerThanTheServersWriteTimeout() throws InterruptedException {
        Database database = Database.create(
                "CREATE TABLE blobs (id INT PRIMARY KEY, body LONGBLOB)",
                Database.fill("blobs", 40, "n, REPEAT('x', 1000000)"));
        database.execute("SET GLOBAL net_write_timeout = 1");
        try (Subscriber subscriber = new Subscriber(new MySqlSourceFactory(), database.settings()).open()) {
            subscriber.until(poll -> hasRows(poll, "blobs"));
            Thread.sleep(2500);
            database.execute("UPDATE blobs SET id = -id", "INSERT INTO blobs VALUES (0, REPEAT('y', 30000000))");
            subscriber.until(poll -> subscriber.changes().size() > 40);
            Thread.sleep(2500);
            subscriber.until(poll -> subscriber.changes().size() == 81);

            assertThat(subscriber.rows(database.table("blobs")))
                    .map(row -> Row.of(row.get(0), (long) ((Bytes) row.get(1)).length()))
                    .containsExactlyInAnyOrderElementsOf(database.query("SELECT id, LENGTH(body) FROM blobs"));
        } finally {
            database.execute("SET GLOBAL net_write_timeout = DEFAULT");
        }
    }

    @Test
    void aCompressedTransactionIsReadAndResumedLikeAnyOther() {
        Database packed = Database.create("CREATE TABLE t (id INT PRIMARY KEY, body TEXT)");
        Subscriber subscriber = packed.subscriber();
        packed.execute(
                "SET binlog_transaction_compression = ON",
                "BEGIN",
                Database.fill("t", 5000, "n, REPEAT('a', n % 300)"),
                "UPDATE t SET body = 'b' WHERE id % 3 = 0",
                "COMMIT",
                "DELETE FROM t WHERE id % 5 = 0");

        try (Subscriber running = subscriber.open()) {
            running.until(poll -> !poll.events().isEmpty());
        }
        assertThat(subscriber.changes()).hasSizeBetween(1, 4999);

        subscriber.catchUp().assertEqualsANewCopy();
        assertThat(
                        packed.query(
                                "SELECT 1 FROM performance_schema.binary_log_transaction_compression_stats WHERE compression_type = 'ZSTD'"))
                .isNotEmpty();
    }

    @Test
    void aLongTransactionComesAfterTheShortOneThatCommittedFirst() throws SQLException {
        Database database = Database.create(ACCOUNTS);
        Subscriber subscriber = database.subscriber();
        try (Connection connection = database.connect();
                Statement slow = connection.createStatement()) {
            slow.execute("BEGIN");
            slow.execute("INSERT INTO accounts VALUES (1, 1)");
            database.execute("INSERT INTO accounts VALUES (2, 2)");
            subscriber.catchUp();
            slow.execute("DELETE FROM accounts WHERE id = 2");
            slow.execute("COMMIT");
        }

        assertThat(subscriber.catchUp().changes())
                .containsExactly(
                        Change.insert(Row.of(2L, 2L)), Change.insert(Row.of(1L, 1L)), Change.delete(Row.of(2L, 2L)));
    }
}
