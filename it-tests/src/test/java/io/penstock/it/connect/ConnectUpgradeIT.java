package io.penstock.it.connect;

import static io.penstock.it.fixture.KafkaBroker.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.ConnectWorker;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Sink;
import io.penstock.it.fixture.Slow;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Slow
class ConnectUpgradeIT {
    private static final int PARTITIONS = 2;
    private static final int STEP = 1000;

    private final KafkaBroker broker = KafkaBroker.shared();
    private final String topic = broker.newTopic(PARTITIONS);
    private int sent;

    private void send() {
        broker.send(IntStream.range(sent, sent + STEP)
                .mapToObj(id -> message(topic, id % PARTITIONS, null, "{'id':" + id + "}")));
        sent += STEP;
    }

    /** The insert of one partition has landed with no answer, and that of the other has not. */
    @Test
    void eachMessageLandsOnceWhenThisReleaseTakesOverTheFirstOnesUnfinishedInserts() throws Exception {
        try (FaultProxy proxy = new FaultProxy(ClickHouseServer.shared().port());
                ConnectWorker old = ConnectWorker.aloneWithFirstRelease()) {
            Sink sink = new Sink(old, topic, "target { url = \"" + proxy.url() + "\", retry.initial-delay = 5s }")
                    .ofBytes()
                    .start();
            send();
            sink.awaitThat(() -> sink.committed() == sent);
            proxy.arm(FaultProxy.Fault.LOSE_RESPONSE, FaultProxy.INSERT);
            proxy.arm(FaultProxy.Fault.CUT_REQUEST, FaultProxy.INSERT);
            send();
            sink.awaitThat(() -> proxy.unspent() == 0);
            old.kill();

            try (ConnectWorker upgraded = old.peer()) {
                send();
                upgraded.awaitThat(() -> sink.committed() == sent);
            }
            assertThat(sink.lines("SELECT id FROM $target." + topic + " ORDER BY id"))
                    .isEqualTo(
                            IntStream.range(0, sent).mapToObj(Integer::toString).toList());
        }
    }
}
