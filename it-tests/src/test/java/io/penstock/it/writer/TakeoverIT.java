package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.UncertainOutcomeException;
import io.penstock.testkit.TestContext;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two writers of one pipeline, of which the first has lost its lease and does not know. */
class TakeoverIT extends WriterCase {
    private final String id = UUID.randomUUID().toString();
    private final AtomicLong highestTerm = new AtomicLong();

    private record Term(long term, AtomicLong highest) implements Lease {
        @Override
        public void confirm() {
            if (isLost()) {
                throw PenstockException.external("This process has lost its lease");
            }
        }

        @Override
        public boolean isLost() {
            return highest.get() > term;
        }

        @Override
        public void onLoss(Runnable listener) {}
    }

    private Writing nextOwner(String url, Optional<SavedState> state, Object... settings) {
        Lease lease = new Term(highestTerm.incrementAndGet(), highestTerm);
        return new Writing(
                Writing.settings(settings).withFallback(Writing.settings("url", url, "database", database)),
                new TestContext()
                        .resumingFrom(state.orElse(null))
                        .withIdentity(new PipelineIdentity(
                                id,
                                "target",
                                PipelineIdentity.Kind.SINGLE,
                                "there",
                                place -> false,
                                Optional.of(lease))));
    }

    @Test
    void aFormerOwnersStatementThatArrivesLateIsRefused() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing former = nextOwner(proxy.url(), Optional.empty())) {
            proxy.arm(FaultProxy.Fault.STALL, "CREATE TABLE");
            assertThatThrownBy(() -> former.write(FILE, insert(1, "a", 1))).hasMessageContaining("Cannot reach");

            nextOwner(server.url(), Optional.empty()).close();

            assertThat(proxy.releaseStalled()).singleElement().asString().contains("READONLY");
            assertThat(server.lines("SHOW TABLES FROM " + database)).isEmpty();
        }
    }

    @Test
    void aFormerOwnerThatRetriesACommitChangesNothing() {
        try (Writing former = nextOwner(server.url(), Optional.empty())) {
            former.land(FILE, insert(1, "a", 1)).send(new Truncate(FILE));
            List<Commit> truncation = former.begin(former.prepare().get(0));
            former.commit(truncation, false);
            try (Writing next = nextOwner(server.url(), former.context().savedState())) {
                next.commit(truncation, true);
                next.land(FILE, insert(2, "b", 1));

                assertThatThrownBy(() -> former.commit(truncation, true)).hasMessageContaining("lost its lease");
                next.land(FILE, insert(3, "c", 1));
            }
        }
        assertThat(server.lines("SELECT id, name FROM " + database + ".items ORDER BY id"))
                .containsExactly("2|b", "3|c");
    }

    @Test
    void aFormerOwnerWhoseSessionWasShutOutBlamesItsLeaseAndNotItsTable() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing former = nextOwner(proxy.url(), Optional.empty())) {
            List<Commit> truncation = former.begin(former.land(FILE, insert(1, "a", 1))
                    .send(new Truncate(FILE))
                    .prepare()
                    .get(0));
            proxy.before("TRUNCATE", () -> {
                try (Writing next = nextOwner(server.url(), former.context().savedState())) {
                    next.commit(truncation, true);
                    next.land(FILE, insert(2, "b", 1));
                }
            });

            assertThatThrownBy(() -> former.commit(truncation, false)).hasMessageContaining("lost its lease");
        }
        assertThat(items("items")).containsExactly("2|b|1");
    }

    @Test
    void whereRequestsReachSeveralServersAnUnfinishedStatementWaitsForAPersonAndAnInsertDoesNot() {
        ClickHouseServer other = ClickHouseServer.secondShard();
        other.execute("CREATE DATABASE IF NOT EXISTS " + database);
        Stream.of(server, other)
                .forEach(node -> node.execute(
                        "CREATE TABLE " + database + ".stored (" + ITEM_COLUMNS + ") ENGINE = MergeTree ORDER BY id"
                                + WINDOW,
                        "CREATE TABLE %s.items AS %<s.stored ENGINE = Distributed(%s, %1$s, stored, id)"
                                .formatted(database, ClickHouseServer.CLUSTER)));
        String both = server.url() + ",127.0.0.1:" + other.port();
        try (Writing first = nextOwner(both, Optional.empty())) {
            List<Commit> rows =
                    first.begin(first.write(FILE, insert(1, "a", 1)).prepare().get(0));
            try (Writing second = nextOwner(both, first.context().savedState())) {
                second.commit(rows, true);
                List<Commit> truncation =
                        second.begin(second.send(new Truncate(FILE)).prepare().get(0));
                try (Writing third = nextOwner(both, second.context().savedState())) {
                    assertThatThrownBy(() -> third.commit(truncation, true))
                            .hasMessageContaining("last owner left a statement")
                            .hasCauseInstanceOf(UncertainOutcomeException.class);
                    assertThat(server.lines("SELECT id, name FROM " + database + ".items"))
                            .containsExactly("1|a");

                    third.settle(truncation.get(0), UncertainOutcomeException.Decision.RESEND);
                }
            }
        }
        assertThat(server.count(database + ".items")).isZero();
    }
}
