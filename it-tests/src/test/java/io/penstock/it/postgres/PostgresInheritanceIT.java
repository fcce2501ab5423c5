package io.penstock.it.postgres;

import static io.penstock.it.fixture.Subscriber.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Subscriber;
import io.penstock.source.postgres.PostgresSourceFactory;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.SourceTables;
import io.penstock.testkit.TestContext;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's rows are its own and those of the tables that inherit from it. Each row loads once, or Penstock says which it would miss. */
class PostgresInheritanceIT {
    private final Database database = Database.create("""
            CREATE TABLE pet (id int PRIMARY KEY); INSERT INTO pet VALUES (1);
            CREATE TABLE dog (PRIMARY KEY (id)) INHERITS (pet); INSERT INTO dog VALUES (2);
            CREATE TABLE puppy (PRIMARY KEY (id)) INHERITS (dog); INSERT INTO puppy VALUES (3)
            """);

    @ParameterizedTest
    @ValueSource(strings = {"snapshot-and-stream", "snapshot", "stream"})
    void aParentIsRefusedWithoutItsChildren(String mode) {
        assertThat(failureOf(database.subscriber("tables", List.of("public.pet"), "mode", mode)::catchUp))
                .contains("public.pet", "public.dog, public.puppy", "exclude-tables");
        assertThat(database.texts(Database.SLOTS_AND_PUBLICATIONS)).isEmpty();
    }

    @Test
    void verifyDoesNotCompareAPartOfATable() {
        Settings settings = database.settings("tables", List.of("pet", "dog"));

        try (SourceTables tables = new PostgresSourceFactory()
                .openTables(settings, new TestContext())
                .orElseThrow()) {
            assertThat(failureOf(tables::tables)).contains("public.puppy");
        }
    }

    @Test
    void eachRowLoadsOnceUnderTheTableThatStoresIt() {
        Subscriber subscriber =
                database.subscriber("tables", List.of("public.*")).catchUp();
        database.execute(
                "CREATE TABLE cat (PRIMARY KEY (id)) INHERITS (pet); INSERT INTO cat VALUES (4)",
                "UPDATE pet SET id = -id");
        subscriber.catchUp();

        assertThat(Stream.of("pet", "dog", "puppy", "cat").map(name -> subscriber.rows(Database.table(name))))
                .containsExactly(
                        List.of(Row.of(-1L)), List.of(Row.of(-2L)), List.of(Row.of(-3L)), List.of(Row.of(-4L)));
    }

    @Test
    void aChildThatComesLaterStopsTheStreamUntilItIsSelectedOrExcluded() {
        Subscriber subscriber =
                database.subscriber("tables", List.of("p*", "dog")).catchUp();
        database.execute(
                "CREATE TABLE stray (id int PRIMARY KEY); INSERT INTO stray VALUES (4); ALTER TABLE stray INHERIT puppy",
                "CREATE TABLE cat () INHERITS (pet); INSERT INTO pet VALUES (5)");

        assertThat(failureOf(subscriber::catchUp)).contains("public.stray");

        subscriber.reconfigure(
                database.settings("tables", List.of("p*", "dog", "stray"), "exclude-tables", List.of("cat")));
        assertThat(subscriber.catchUp().rows(Database.table("stray"))).containsExactly(Row.of(4L));
        assertThat(subscriber.rows(Database.table("pet"))).containsExactlyInAnyOrder(Row.of(1L), Row.of(5L));
    }

    @Test
    void aForeignChildIsNamedThoughAPatternMatchesIt() {
        database.execute(
                "CREATE FOREIGN DATA WRAPPER elsewhere; CREATE SERVER zoo FOREIGN DATA WRAPPER elsewhere",
                "CREATE FOREIGN TABLE lion () INHERITS (pet) SERVER zoo");

        assertThat(failureOf(database.subscriber()::catchUp)).contains("public.pet", "public.lion");
    }
}
