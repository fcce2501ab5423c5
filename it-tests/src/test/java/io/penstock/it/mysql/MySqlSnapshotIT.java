package io.penstock.it.mysql;

import static io.penstock.it.fixture.Subscriber.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.penstock.it.fixture.MySqlBuild;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.Subscriber;
import io.penstock.it.fixture.Wire;
import io.penstock.source.mysql.MySqlSourceFactory;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.event.SnapshotBoundary.Scope;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The shared snapshot: its ranges, its interruptions, and its joint with the stream. */
class MySqlSnapshotIT {
    private static final Object[] SMALL_RANGES = {
        "snapshot.parallelism", 3, "snapshot.range-rows", 70, "snapshot.fetch-size", 20
    };

    private static Database orders(MySqlBuild build) {
        return Database.create(
                MySqlServer.shared(build),
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                Database.fill("t", 1000, "n, 0"));
    }

    /** A subscriber that stopped with part of the table. */
    private static Subscriber interrupted(Settings settings) {
        try (Subscriber subscriber = new Subscriber(new MySqlSourceFactory(), settings).open()) {
            return subscriber.until(poll -> subscriber.changes().size() >= 300);
        }
    }

    private static List<String> boundaries(Subscriber subscriber) {
        return subscriber.events(SnapshotBoundary.class).stream()
                .map(boundary -> boundary.phase() + " " + boundary.scope())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a BIGINT, b INT                    | a    | IF(n < 900, n, POW(n, 6)), 0
            a BIGINT UNSIGNED, b INT           | a    | ~n, 0
            a INT, b DECIMAL(9, 2)             | a, b | n % 3, -n / 4
            a DATETIME(6), b VARBINARY(9)      | a, b | '2025-03-09' + INTERVAL n % 7 MICROSECOND, CHAR(n)
            a TIMESTAMP(3), b TIME(2)          | a, b | FROM_UNIXTIME(1 + n % 5), SEC_TO_TIME((n - 500) / 4)
            a DATE, b YEAR                     | b, a | '1582-01-01' + INTERVAL n DAY, IF(n % 2, 0, 2155)
            a INT, b VARCHAR(9)                | a, b | n % 9, CONCAT(IF(n % 2, 'a', 'B'), n)
            a VARCHAR(9), b INT                | a    | CONCAT(IF(n % 2, 'é', 'E'), n), 0
            """)
    void everyRowComesOnceWhateverTheKey(String columns, String key, String cells) {
        Database database = Database.create(
                "CREATE TABLE t (" + columns + ", PRIMARY KEY (" + key + "))", Database.fill("t", 1000, cells));
        Subscriber whole = database.subscriber("mode", "snapshot", "snapshot.parallelism", 1);

        List<Row> rows = interrupted(database.settings(SMALL_RANGES)).catchUp().rows(database.table("t"));

        assertThat(rows).hasSize(1000).containsExactlyInAnyOrderElementsOf(whole.rows(database.table("t")));
    }

    @Test
    void aTableWithNoKeyIsSharedOutByPartition() {
        Database database = Database.create(
                "CREATE TABLE t (n INT) PARTITION BY HASH (n) PARTITIONS 5", Database.fill("t", 1000, "n % 400"));

        Subscriber subscriber = interrupted(database.settings(SMALL_RANGES)).catchUp();

        assertThat(subscriber.rows(database.table("t")))
                .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
        assertThat(boundaries(subscriber)).contains("RESTARTED WHOLE_TABLE");
    }

    @ParameterizedTest
    @EnumSource
    void aResumedCopyRereadsNothingAndEachHalfOfAKeyChangeIsJudgedByItsRange(MySqlBuild build) {
        Database database = orders(build);
        Subscriber subscriber = interrupted(database.settings(SMALL_RANGES));
        database.execute(
                "UPDATE t SET n = 1",
                "UPDATE t SET id = id + 5000 WHERE id % 10 = 1",
                "UPDATE t SET id = -id WHERE id % 10 = 2",
                "DELETE FROM t WHERE id % 10 = 3");

        subscriber.catchUp();

        assertThat(subscriber.rows(database.table("t")))
                .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
        assertThat(subscriber.changes())
                .filteredOn(change -> change.operation() == Operation.SNAPSHOT)
                .map(change -> change.after().get(0))
                .doesNotHaveDuplicates();
        assertThat(boundaries(subscriber)).containsExactly("STARTED WHOLE_TABLE", "FINISHED WHOLE_TABLE");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UPDATE t SET id = id + 5000 WHERE id % 10 = 1 AND id < 100 | FINISHED WHOLE_TABLE
            UPDATE t SET id = -id WHERE id > 990                       | FINISHED REPLACEMENT
            """)
    void aPartialRowThatMovesIntoARangeReadEarlierHasTheTableCopiedAgain(String move, String lastEnd) {
        Database database = orders(MySqlBuild.MYSQL);
        Subscriber subscriber = interrupted(database.settings(SMALL_RANGES));
        database.execute(
                "SET binlog_row_image = MINIMAL", "UPDATE t SET n = id", move, "DELETE FROM t WHERE id % 10 = 3");

        assertThat(subscriber.catchUp().rows(database.table("t")))
                .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
        assertThat(boundaries(subscriber)).endsWith(lastEnd);
    }

    @ParameterizedTest
    @EnumSource
    void aCopyMovesOnToNewTransactionsWhileRowsChangeBetweenThem(MySqlBuild build) {
        Database database = orders(build);
        Random random = new Random(1);
        Settings settings =
                database.settings("snapshot.fetch-size", 100, "snapshot.max-transaction-age", Duration.ofMillis(1));
        try (Subscriber subscriber = new Subscriber(new MySqlSourceFactory(), settings).open()) {
            subscriber.until(poll -> {
                if (poll.events().stream().anyMatch(ChangeBatch.class::isInstance)
                        && boundaries(subscriber).size() == 1) {
                    database.execute(
                            "UPDATE t SET n = n + 1 WHERE id % 5 = " + random.nextInt(5),
                            "UPDATE IGNORE t SET id = 1001 - id WHERE id % 9 = " + random.nextInt(9),
                            "DELETE FROM t WHERE id % 23 = " + random.nextInt(23));
                }
                return poll.progress() != Poll.Progress.BEHIND;
            });

            assertThat(subscriber.catchUp().rows(database.table("t")))
                    .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
            assertThat(subscriber.changes())
                    .anyMatch(change -> change.operation() == Operation.SNAPSHOT
                            && (Long) change.after().get(1) > 0);
        }
    }

    @Test
    void aTruncateBetweenTwoPartsOfACopyHasTheTableReplaced() {
        Database database = orders(MySqlBuild.MYSQL);
        Subscriber subscriber = interrupted(database.settings(SMALL_RANGES));
        database.execute("TRUNCATE t", "INSERT INTO t VALUES (1, 7), (999, 7)");

        assertThat(subscriber.catchUp().rows(database.table("t")))
                .containsExactlyInAnyOrder(Row.of(1L, 7L), Row.of(999L, 7L));
        assertThat(boundaries(subscriber)).endsWith("FINISHED REPLACEMENT");
    }

    @Test
    void aColumnAddedBetweenTwoPartsOfACopyHasTheTableReplacedAndNotDropped() {
        Database database = orders(MySqlBuild.MYSQL);
        Subscriber subscriber = interrupted(database.settings(SMALL_RANGES));
        database.execute("ALTER TABLE t ADD added INT DEFAULT 7");

        assertThat(subscriber.catchUp().rows(database.table("t")))
                .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
        assertThat(boundaries(subscriber)).endsWith("RESTARTED REPLACEMENT", "FINISHED REPLACEMENT");
    }

    @ParameterizedTest
    @CsvSource({"truncate, WHOLE_TABLE", "replace, REPLACEMENT", "keep, OVERLAY"})
    void anInterruptedCopyStartsAgainInTheWayThatIsAskedFor(String interruption, Scope scope) {
        Database database = orders(MySqlBuild.MYSQL);

        Subscriber subscriber = interrupted(
                        database.settings("snapshot.on-interruption", interruption, "snapshot.fetch-size", 100))
                .catchUp();

        assertThat(boundaries(subscriber)).endsWith(Phase.RESTARTED + " " + scope, Phase.FINISHED + " " + scope);
        assertThat(subscriber.rows(database.table("t")))
                .containsExactlyInAnyOrderElementsOf(database.query("SELECT * FROM t"));
    }

    @Test
    void theRowsOfATableWithNoKeyCannotBeKept() {
        Database database = Database.create("CREATE TABLE t (n INT)", Database.fill("t", 1000, "n"));

        assertThat(failureOf(interrupted(
                        database.settings("snapshot.on-interruption", "keep", "snapshot.fetch-size", 100))::catchUp))
                .contains("no primary key", "truncate or replace");
    }

    @ParameterizedTest
    @EnumSource
    void itsMeterSizesTheTablesToCopyAndTheLogAcrossFiles(MySqlBuild build) {
        Database sized = Database.create(
                MySqlServer.shared(build),
                "CREATE TABLE t (id INT PRIMARY KEY, text TEXT)",
                Database.fill("t", 50, "n, ''"),
                "ANALYZE TABLE t");
        try (Subscriber subscriber = new Subscriber(new MySqlSourceFactory(), sized.settings()).open()) {
            assertThat(subscriber.estimates()).isEqualTo(Map.of(sized.table("t"), 50L));
            subscriber.until(poll -> poll.progress() == Poll.Progress.CAUGHT_UP);
            assertThat(subscriber.estimates()).isEmpty();

            sized.execute(
                    "INSERT INTO t VALUES (51, REPEAT('x', 20000))",
                    "FLUSH BINARY LOGS",
                    "INSERT INTO t VALUES (52, REPEAT('x', 20000))");
            assertThat(subscriber.backlog().orElseThrow().value()).isBetween(40_000L, 45_000L);
        }
    }

    @Test
    void aCopyThatIsCutOffWhileItHoldsItsLockLetsTheWritersGoOn() throws Exception {
        Database database = Database.create("CREATE TABLE held (id INT PRIMARY KEY)");
        MySqlServer server = MySqlServer.shared();
        try (Wire wire = new Wire(server.port());
                Connection writer = database.connect();
                Statement statement = writer.createStatement();
                Subscriber subscriber = new Subscriber(
                                new MySqlSourceFactory(), database.settings("url", wire.reroute(server.url())))
                        .open()) {
            writer.setAutoCommit(false);
            statement.execute("INSERT INTO held VALUES (1)");
            CompletableFuture<?> copy =
                    CompletableFuture.runAsync(() -> subscriber.until(poll -> poll.progress() != Poll.Progress.BEHIND));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !database.query(
                                    "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'LOCK TABLES %held%'")
                            .isEmpty());
            wire.stallThoseWith("");
            writer.commit();

            try {
                database.execute("SET lock_wait_timeout = 30", "INSERT INTO held VALUES (2)");
            } finally {
                wire.resume();
                copy.exceptionally(lostItsConnection -> null).join();
            }

            assertThat(database.query("SELECT id FROM held ORDER BY id")).containsExactly(Row.of(1L), Row.of(2L));
        }
    }
}
