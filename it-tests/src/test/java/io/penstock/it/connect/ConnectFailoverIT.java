package io.penstock.it.connect;

import static io.penstock.it.fixture.KafkaBroker.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.ConnectWorker;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Sink;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Two workers, of which one fails at the worst moment: with inserts saved, and their outcome unknown. */
class ConnectFailoverIT {
    private static final int PARTITIONS = 4;
    private static final int MESSAGES = Scratch.size(1_000_000, 50_000);
    private static final int STEP = MESSAGES / 5;

    private final KafkaBroker broker = KafkaBroker.shared();
    private final String topic = broker.newTopic(PARTITIONS);
    private int sent;

    private void send() {
        broker.send(IntStream.range(sent, sent + STEP)
                .mapToObj(id -> message(topic, id % PARTITIONS, null, "{'id':" + id + ",'word':'w" + id + "'}")));
        sent += STEP;
    }

    /** Sends more, and returns once the next insert of each partition has met the fault, and is waiting to be tried again. */
    private void strike(Sink sink, FaultProxy proxy, FaultProxy.Fault fault) {
        sink.awaitThat(() -> sink.committed() == sent);
        IntStream.range(0, PARTITIONS).forEach(partition -> proxy.arm(fault, FaultProxy.INSERT));
        send();
        sink.awaitThat(() -> proxy.unspent() == 0);
    }

    @Test
    void eachMessageLandsOnceWhileAWorkerIsKilledAndWhileOneIsFrozen() throws Exception {
        try (FaultProxy proxy = new FaultProxy(ClickHouseServer.shared().port());
                ConnectWorker steady = ConnectWorker.alone();
                ConnectWorker shaky = steady.peer()) {
            // The stamp differs each time that a message is read, so a batch that was built again would not be the
            // same.
            Sink sink = new Sink(steady, topic, """
                    processors = [{ type = query, sql = "SELECT id, word, now64(6) AS stamp FROM input" }]
                    target { url = "%s", retry.initial-delay = 4s }
                    """.formatted(proxy.url()))
                    .with("tasks.max", "2")
                    .with("value.converter", "org.apache.kafka.connect.json.JsonConverter")
                    .with("value.converter.schemas.enable", "false")
                    .start();
            sink.awaitSpreadOver(steady, shaky);
            send();

            strike(sink, proxy, FaultProxy.Fault.LOSE_RESPONSE);
            shaky.kill();
            send();
            shaky.start();
            sink.awaitSpreadOver(steady, shaky);

            strike(sink, proxy, FaultProxy.Fault.STALL);
            shaky.signal("STOP");
            sink.awaitThat(() -> sink.committed() == sent);
            proxy.releaseStalled();
            shaky.signal("CONT");
            send();
            sink.awaitSpreadOver(steady, shaky);
            sink.awaitThat(() -> sink.committed() == MESSAGES);

            assertThat(
                            sink.lines(
                                    "SELECT engine FROM system.tables WHERE database = '$target' AND name NOT LIKE '_penstock%'"))
                    .containsExactly("MergeTree");
            assertThat(sink.lines(
                            "SELECT count(), sum(cityHash64(assumeNotNull(id), assumeNotNull(word))) FROM $target."
                                    + topic))
                    .isEqualTo(sink.lines(
                            "SELECT count(), sum(cityHash64(toInt64(number), 'w' || toString(number))) FROM numbers("
                                    + MESSAGES + ")"));
        }
    }
}
