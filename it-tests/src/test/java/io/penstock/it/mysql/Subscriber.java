package io.penstock.it.mysql;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.it.fixture.MySqlServer;
import io.penstock.source.mysql.MySqlSourceFactory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.testkit.Replica;
import io.penstock.testkit.TestContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Drives the source as the runtime would, and keeps what it returns. Each run starts from the saved position. */
final class Subscriber implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Replica replica = new Replica();
    private final Map<TableName, TableSchema> schemas = new HashMap<>();
    private final List<Poll> polls = new ArrayList<>();
    private Settings settings;
    private Position position;
    private Source source;

    Subscriber(Settings settings) {
        this.settings = settings;
    }

    /** A subscriber that holds the tables as they are now. */
    static Subscriber of(Database database, Object... settings) {
        return new Subscriber(database.settings(settings)).catchUp();
    }

    Subscriber reconfigure(Settings changed) {
        settings = changed;
        return this;
    }

    /** A subscriber that goes on from one of this one's polls. */
    Subscriber resumedAfter(Poll poll) {
        Subscriber resumed = new Subscriber(settings);
        polls.subList(0, polls.indexOf(poll) + 1).forEach(resumed::accept);
        return resumed;
    }

    Subscriber open() {
        close();
        source = new MySqlSourceFactory()
                .open(settings, new TestContext().resumingFrom(position == null ? null : position.save()));
        return this;
    }

    Subscriber catchUp() {
        try (Subscriber running = open()) {
            return running.until(poll -> poll.progress() != Poll.Progress.BEHIND);
        }
    }

    /** Polls the open source up to a poll that passes the test. */
    Subscriber until(Predicate<Poll> test) {
        Instant deadline = Instant.now().plus(PATIENCE);
        try {
            Poll poll;
            do {
                assertThat(Instant.now())
                        .as("the time while waiting for a poll")
                        .isBefore(deadline);
                poll = source.poll();
                accept(poll);
            } while (!test.test(poll));
            return this;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void accept(Poll poll) {
        if (poll.position().isPresent()) {
            position = poll.position().get();
            polls.add(poll);
        }
        for (Event event : poll.events()) {
            replica.apply(event);
            if (event instanceof SchemaChange change) {
                change.before().ifPresent(before -> schemas.remove(before.name()));
                change.after().ifPresent(after -> schemas.put(after.name(), after));
            } else {
                assertThat(schemas.computeIfAbsent(event.schema().name(), name -> event.schema()))
                        .as("the schema that was last announced")
                        .isEqualTo(event.schema());
            }
        }
    }

    List<Poll> polls() {
        return polls;
    }

    Position position() {
        return position;
    }

    List<Event> events() {
        return polls.stream().flatMap(poll -> poll.events().stream()).toList();
    }

    <T extends Event> List<T> events(Class<T> type) {
        return events().stream().filter(type::isInstance).map(type::cast).toList();
    }

    List<Change> changes() {
        return events(ChangeBatch.class).stream()
                .flatMap(batch -> batch.changes().stream())
                .toList();
    }

    Map<TableName, TableSchema> schemas() {
        return schemas;
    }

    List<Row> rows(TableName table) {
        return replica.rows(table);
    }

    /** Its tables, columns and rows are those that a new copy would give. */
    void assertEqualsANewCopy() {
        Subscriber copy = new Subscriber(settings).catchUp();
        assertThat(schemas).containsExactlyInAnyOrderEntriesOf(copy.schemas);
        for (TableName table : schemas.keySet()) {
            assertThat(tally(rows(table))).as("%s", table).isEqualTo(tally(copy.rows(table)));
        }
    }

    /** All that a user would read of the failure. */
    static String failureOf(Runnable action) {
        PenstockException failure = catchThrowableOfType(PenstockException.class, action::run);
        assertThat(failure).isNotNull();
        String text = failure.getMessage() + " | " + failure.place().orElse("") + " | "
                + failure.remedy().orElseThrow();
        assertThat(text).doesNotContain(MySqlServer.PASSWORD);
        return text;
    }

    static Map<Row, Long> tally(List<Row> rows) {
        return rows.stream().collect(groupingBy(Function.identity(), Collectors.counting()));
    }

    @Override
    public void close() {
        if (source != null) {
            source.close();
            source = null;
        }
    }
}
