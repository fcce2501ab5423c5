package io.penstock.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.penstock.it.fixture.Examiner;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Subscriber;
import io.penstock.source.kafka.KafkaPlugin;
import io.penstock.spi.SavedState;
import io.penstock.spi.option.Settings;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class KafkaCheckIT {
    private final KafkaBroker broker = KafkaBroker.shared();
    private final String topic = broker.newTopic(1);
    private final String empty = broker.newTopic(1);

    private Examiner examiner(String start, String... topics) {
        return new Examiner(
                new KafkaPlugin().sources().get(0),
                Settings.of(Map.of(
                        "bootstrap-servers",
                        List.of(broker.address()),
                        "topics",
                        List.of(topics),
                        "group",
                        topic,
                        "start",
                        start)));
    }

    private void configure(String setting) {
        String[] parts = setting.split("=");
        KafkaBroker.await(broker.admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(parts[0], parts[1]), AlterConfigOp.OpType.SET))))
                .all());
    }

    @Test
    void missingTopicsAShortRetentionAndALostOffsetAreNamedAtOnce() {
        configure("retention.ms=7200000");
        broker.send(topic, "{'n': 1}");
        Examiner examiner = examiner("earliest", topic);
        SavedState state = new Subscriber(examiner.factory(), examiner.settings())
                .catchUp()
                .position()
                .save();
        broker.send(topic, "{'n': 2}", "{'n': 3}");
        KafkaBroker.await(broker.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                .all());

        List<String> fixes = examiner("earliest", "absent", "missing", topic, empty)
                .after(state)
                .assertFinds("names absent", "names missing", "kept for 2 h", "offsets 1 to 1 of topic " + topic);

        assertThat(fixes).singleElement().asString().contains("--entity-name " + topic);
        configure(fixes.get(0).replaceFirst(".*--add-config ", ""));
        await().untilAsserted(examiner::assertFinds);
        assertThat(examiner.check().tables())
                .singleElement()
                .matches(table -> table.schema().indexOf("n").isPresent());
        assertThat(broker.committed(topic)).isZero();
    }

    @Test
    void aPreviewEndsByItselfAndTellsTheGroupNothing() throws InterruptedException {
        broker.send(topic, "{'n': 1}", "{'n': 2}", "{'n': 3}");

        assertThat(examiner("latest", topic, empty).preview(2))
                .isEqualTo(Map.of(topic, List.of("[1]", "[2]"), empty, List.of()));
        assertThat(examiner("1", topic).preview(10)).isEqualTo(Map.of(topic, List.of("[2]", "[3]")));
        assertThat(broker.committed(topic)).isZero();
    }
}
