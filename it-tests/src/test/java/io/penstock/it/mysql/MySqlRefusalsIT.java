package io.penstock.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.it.fixture.MySqlServer;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlRefusalsIT {
    /** A server whose log the tests may destroy, and that does without all that the shared one has turned on. */
    @AutoClose
    private static final MySqlServer PLAIN = MySqlServer.start(
            "--gtid-mode=OFF", "--enforce-gtid-consistency=OFF", "--binlog-checksum=NONE", "--tls-version=");

    private final Database database = Database.create(
            "CREATE TABLE notes (id INT PRIMARY KEY, body JSON, n INT)",
            "CREATE TABLE other (n INT) ENGINE = MyISAM",
            "INSERT INTO notes VALUES (1, '{\"a\": 1, \"b\": \"a text that is long enough\"}', 0)");

    /** All that a user would read of the failure. */
    private static String failureOf(Runnable action) {
        PenstockException failure = catchThrowableOfType(PenstockException.class, action::run);
        assertThat(failure).isNotNull();
        String text = failure.getMessage() + " | " + failure.place().orElse("") + " | "
                + failure.remedy().orElseThrow();
        assertThat(text).doesNotContain(MySqlServer.PASSWORD);
        return text;
    }

    private String failureToOpen(Object... settings) {
        return failureOf(new Subscriber(database.settings(settings))::open);
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        assertThat(failureToOpen("password", "hunter2"))
                .contains("Access denied", "password")
                .doesNotContain("hunter2");
    }

    @Test
    void aPatternThatMatchesNothingIsNamed() {
        assertThat(failureToOpen("tables", List.of(database.name() + ".notes", "shop.ordres")))
                .contains("\"shop.ordres\", which matches no table");
    }

    @Test
    void eachMissingPrivilegeIsNamedUntilTheLeastAreGranted() {
        database.execute("CREATE USER loader IDENTIFIED BY 'pw'", "GRANT SELECT ON * TO loader");
        Subscriber subscriber =
                new Subscriber(database.settings("url", database.server().url("loader", "pw")));

        for (String grant : List.of("REPLICATION CLIENT ON *.*", "REPLICATION SLAVE ON *.*", "LOCK TABLES ON *")) {
            assertThat(failureOf(subscriber::catchUp)).contains("Access denied", grant.split(" ON ")[0]);
            database.execute("GRANT " + grant + " TO loader");
        }
        subscriber.catchUp();
        database.execute("UPDATE notes SET n = 1");
        subscriber.catchUp().assertEqualsANewCopy();
    }

    @ParameterizedTest
    @CsvSource({
        "binlog_format, MIXED, ROW",
        "binlog_row_image, MINIMAL, FULL",
        "binlog_transaction_compression, ON, OFF"
    })
    void anUnsuitableLogSettingIsNamedWithItsFix(String variable, String wrong, String right) {
        database.execute("SET GLOBAL " + variable + " = '" + wrong + "'");
        try {
            assertThat(failureToOpen()).contains(variable + " = " + wrong, "SET PERSIST " + variable + " = '" + right);
        } finally {
            database.execute("SET GLOBAL " + variable + " = '" + right + "'");
        }
    }

    @Test
    void aServerWithoutALogCanOnlyBeCopied() {
        try (MySqlServer server = MySqlServer.start("--skip-log-bin")) {
            Database unlogged = Database.create(server, "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");

            assertThat(failureOf(() -> Subscriber.of(unlogged))).contains("binary log off", "mode = snapshot");
            assertThat(Subscriber.of(unlogged, "mode", "snapshot").rows(unlogged.table("t")))
                    .containsExactly(Row.of(1L));
        }
    }

    @Test
    void anotherServersLogAndALogThatWasPurgedOrResetAreRefused() {
        Database second = Database.create(PLAIN, "CREATE TABLE t (n INT)", "RESET BINARY LOGS AND GTIDS");
        assertThat(failureOf(Subscriber.of(database).reconfigure(second.settings())::open))
                .contains("is in the log of the server", "penstock reset");

        Subscriber subscriber = Subscriber.of(second);
        second.execute("INSERT INTO t VALUES (1)");
        assertThat(subscriber.catchUp().rows(second.table("t"))).containsExactly(Row.of(1L));
        second.execute(
                "DO SLEEP(1.1)", "RESET BINARY LOGS AND GTIDS", "INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)");
        assertThat(failureOf(subscriber::catchUp)).contains("binlog.000001", "was reset");

        second.execute("FLUSH BINARY LOGS", "PURGE BINARY LOGS TO 'binlog.000002'");
        assertThat(failureOf(subscriber::open)).contains("since binlog.000001:", "purged", "binlog.000002");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SET binlog_format = STATEMENT; /* app */ update notes SET n = 1                           | a statement in place of the rows
            SET binlog_format = STATEMENT; INSERT INTO notes (id) VALUES (2)                           | a statement in place of the rows
            SET binlog_row_image = MINIMAL; UPDATE notes SET n = 1                                     | rows that lack some columns
            SET binlog_row_value_options = PARTIAL_JSON; UPDATE notes SET body = JSON_SET(body, '$.a', 2) | a partial update of JSON
            SET binlog_transaction_compression = ON; UPDATE notes SET body = JSON_ARRAY(REPEAT('a', 999)) | a compressed transaction
            XA START 'x'; UPDATE notes SET n = 1; XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x'          | an XA transaction
            SET sql_log_bin = 0; ALTER TABLE notes DROP n; SET sql_log_bin = 1; DELETE FROM notes      | rows with other columns
            """)
    void whatTheLogHidesStopsTheSourceAgainAndAgain(String statements, String problem) {
        Subscriber subscriber = Subscriber.of(database);
        database.execute(statements.split(";"));

        assertThat(failureOf(subscriber::catchUp)).contains(problem, "binlog.");
        assertThat(failureOf(subscriber::catchUp)).contains(problem);
        assertThat(subscriber.changes()).allMatch(change -> change.operation() == Operation.SNAPSHOT);
    }

    @Test
    void workThatWasRolledBackNeverArrives() {
        Database mixed = Database.create(
                PLAIN,
                "CREATE TABLE notes (n INT)",
                "CREATE TABLE other (n INT) ENGINE = MyISAM",
                "INSERT INTO notes VALUES (0)");
        Subscriber subscriber = Subscriber.of(mixed);
        mixed.execute(
                "BEGIN",
                "UPDATE notes SET n = 1",
                "SAVEPOINT s",
                "INSERT INTO other VALUES (1)",
                "UPDATE notes SET n = 2",
                "ROLLBACK TO s",
                "COMMIT");

        subscriber.catchUp().assertEqualsANewCopy();
        assertThat(subscriber.rows(mixed.table("notes"))).containsExactly(Row.of(1L));
    }

    @Test
    void theSameOnTablesThatAreNotLoadedIsPassedOver() {
        Subscriber subscriber = Subscriber.of(database, "tables", List.of(database.name() + ".other"));
        database.execute(
                "XA START 'y'",
                "UPDATE notes SET n = 1",
                "XA END 'y'",
                "XA PREPARE 'y'",
                "XA COMMIT 'y'",
                "SET binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON",
                "UPDATE notes SET body = JSON_SET(body, '$.a', 2)",
                "CREATE TABLE shapes (spot POINT) SELECT POINT(1, 2) AS spot",
                "SET binlog_format = STATEMENT",
                "INSERT INTO notes (id) SELECT n FROM other");
        database.execute("INSERT INTO other VALUES (5)");

        assertThat(subscriber.catchUp().changes()).containsExactly(Change.insert(Row.of(5L)));
    }
}
