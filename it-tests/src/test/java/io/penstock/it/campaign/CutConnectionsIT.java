package io.penstock.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.penstock.it.fixture.MySqlServer;
import io.penstock.it.fixture.PostgresServer;
import io.penstock.it.fixture.Slow;
import io.penstock.it.fixture.Subscriber;
import io.penstock.it.fixture.Wire;
import io.penstock.source.mysql.MySqlSourceFactory;
import io.penstock.source.postgres.PostgresSourceFactory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** A campaign seldom cuts a connection in the moment when a source logs in or looks at the server. This cuts at every message. */
@Slow
class CutConnectionsIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY)";

    @Test
    void mySqlIsWorthAnotherTry() throws IOException {
        try (MySqlServer server = MySqlServer.start();
                Wire wire = new Wire(server.port())) {
            server.execute("CREATE DATABASE shop", "USE shop", TABLE);
            String url = wire.reroute(server.url()) + "/shop";
            assertOnlyTransientFailures(
                    wire,
                    new Subscriber(new MySqlSourceFactory(), Settings.of(Map.of("url", url))),
                    sql -> server.execute("USE shop", sql));
        }
    }

    @Test
    void postgresIsWorthAnotherTry() throws IOException {
        try (PostgresServer server = PostgresServer.start();
                Wire wire = new Wire(server.port())) {
            server.execute("postgres", TABLE);
            String url = wire.reroute(server.url("postgres"));
            assertOnlyTransientFailures(
                    wire,
                    new Subscriber(new PostgresSourceFactory(), Settings.of(Map.of("url", url))),
                    sql -> server.execute("postgres", sql));
        }
    }

    /** Each run is cut a message later than the last, until one gets through. First they copy the table, and then they resume. */
    private static void assertOnlyTransientFailures(Wire wire, Subscriber subscriber, Consumer<String> server) {
        List<Throwable> fatal = new ArrayList<>();
        for (int row = 1; row <= 2; row++) {
            server.accept("INSERT INTO t VALUES (" + row + ")");
            int messages = 0;
            do {
                wire.cutAfter(messages++);
                Throwable failure = catchThrowable(subscriber::catchUp);
                if (failure != null
                        && !(failure instanceof PenstockException known
                                && known.kind() == PenstockException.Kind.TRANSIENT)) {
                    fatal.add(failure);
                }
            } while (wire.hasCut());

            assertThat(messages).isGreaterThan(10);
            // The run that was not cut may have found the slot still in use by the one before.
            wire.cutAfter(Integer.MAX_VALUE);
            Awaitility.await()
                    .pollInSameThread()
                    .ignoreExceptionsInstanceOf(PenstockException.class)
                    .untilAsserted(subscriber::catchUp);
        }

        assertThat(fatal).isEmpty();
        assertThat(subscriber.schemas().keySet().stream().flatMap(table -> subscriber.rows(table).stream()))
                .containsExactlyInAnyOrder(Row.of(1L), Row.of(2L));
    }
}
