package io.penstock.it.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.FirstRelease;
import io.penstock.it.fixture.Slow;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Replica;
import io.penstock.testkit.TestContext;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The fake server lives in this JVM, so the first release's plugin is loaded here too. */
@Slow
class OracleUpgradeIT {
    private final FakeOracle oracle = new FakeOracle();
    private final TestContext context = new TestContext();
    private final Replica replica = new Replica();

    private void read(SourceFactory factory, int batches) throws InterruptedException {
        Settings settings = Settings.of(
                Map.of("url", oracle.url(), "tables", List.of("shop.*"), "poll-interval", Duration.ofMillis(5)));
        try (Source source = factory.open(settings, context)) {
            long seen = 0;
            Poll poll;
            do {
                poll = source.poll();
                poll.events().forEach(replica::apply);
                poll.position().ifPresent(position -> context.resumingFrom(position.save()));
                seen += poll.events().stream()
                        .filter(event -> !event.isBarrier())
                        .count();
            } while (poll.progress() == Poll.Progress.BEHIND && seen < batches);
        }
    }

    @Test
    void aTransactionThatTheFirstReleaseReadInPartGoesOn() throws InterruptedException, IOException {
        try (oracle) {
            SourceFactory old = OraclePlugin.factoryOf(FirstRelease.installed());
            TableName table = new TableName("SHOP", "T");
            oracle.create("T", "ID NUMBER(9) NOT NULL", "QTY NUMBER(4)");
            oracle.begin().insert("T", 0L, 0).commit();
            read(old, Integer.MAX_VALUE);
            FakeTransaction large = oracle.begin();
            LongStream.range(1, 5000).forEach(id -> large.insert("T", id, 1));
            large.update("T", 0, "QTY", 1).commit();
            read(old, 1);
            assertThat(replica.rows(table).size()).isStrictlyBetween(1, 5000);

            read(OraclePlugin.factory(), Integer.MAX_VALUE);

            assertThat(replica.rows(table))
                    .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 5000)
                            .mapToObj(id -> Row.of(id, 1L))
                            .toList());
        }
    }
}
