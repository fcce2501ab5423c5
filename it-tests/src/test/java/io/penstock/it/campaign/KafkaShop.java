package io.penstock.it.campaign;

import static io.penstock.it.fixture.KafkaBroker.message;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Keyed topics, written in transactions of which some are aborted. A key changes by a tombstone and a new message. */
final class KafkaShop implements Shop {
    private static final int PARTITIONS = 3;

    private final int portBehindWire = Scratch.freePort();
    private final Wire wire = new Wire(portBehindWire);
    private final KafkaBroker broker = KafkaBroker.behindProxy(wire.port(), portBehindWire);
    private KafkaProducer<byte[], byte[]> producer;
    private long serial;
    private int field;

    KafkaShop() throws IOException, InterruptedException {
        broker.create("items", PARTITIONS);
        broker.create("events", PARTITIONS);
        broker.send(Stream.concat(
                LongStream.range(0, FIRST_ROWS).mapToObj(id -> item(id, "{'n':" + id + ",'note':'first'}")),
                events(FIRST_ROWS)));
    }

    private static ProducerRecord<byte[], byte[]> item(long id, String value) {
        return message("items", Math.floorMod(id, PARTITIONS), "k" + id, value);
    }

    private Stream<ProducerRecord<byte[], byte[]>> events(int count) {
        return LongStream.generate(() -> ++serial)
                .limit(count)
                .mapToObj(id -> message("events", (int) (id % PARTITIONS), "k" + id, "{'n':" + id + "}"));
    }

    /** A new one aborts what the last left open. */
    private void renewProducer() {
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
        producer = broker.producer("shop");
        producer.initTransactions();
    }

    @Override
    public void change(Random random) {
        field += field < 20 && random.nextInt(100) == 0 ? 1 : 0;
        try {
            requireNonNull(producer).beginTransaction();
        } catch (RuntimeException unusable) {
            renewProducer();
            return;
        }
        int count = 1 + random.nextInt(random.nextInt(40) == 0 ? 5000 : 40);
        random.longs(count, 0, 20_000)
                .mapToObj(id -> item(
                        id,
                        switch (random.nextInt(4)) {
                            case 0 -> null;
                            case 1 -> "{'n':null,'c" + field + "':" + count + "}";
                            default ->
                                "{'n':" + random.nextInt() + ",'note':'n" + (count > 40 ? id : Shop.note(random))
                                        + "'}";
                        }))
                .forEach(producer::send);
        events(count).forEach(producer::send);
        producer.flush();
        if (random.nextInt(10) == 0) {
            producer.abortTransaction();
        } else {
            producer.commitTransaction();
        }
    }

    @Override
    public void settle() {
        renewProducer();
    }

    @Override
    public List<Map<String, String>> rows(ShopTable table) throws IOException {
        Map<String, String> latest = new HashMap<>();
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.address(), "isolation.level", "read_committed"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(IntStream.range(0, PARTITIONS)
                    .mapToObj(number -> new TopicPartition(table.toString(), number))
                    .toList());
            consumer.seekToBeginning(consumer.assignment());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> latest.compute(record.key(), (key, earlier) -> record.value()));
            }
        }
        ObjectMapper json = new ObjectMapper();
        List<Map<String, String>> rows = new ArrayList<>();
        for (Map.Entry<String, String> message : latest.entrySet()) {
            Map<String, String> row = new TreeMap<>(Map.of("_key", message.getKey()));
            json.readTree(message.getValue()).properties().stream()
                    .filter(cell -> !cell.getValue().isNull())
                    .forEach(cell -> row.put(cell.getKey(), cell.getValue().asText()));
            rows.add(row);
        }
        return rows;
    }

    @Override
    public String source() {
        return "type = kafka, bootstrap-servers = \"127.0.0.1:" + wire.port()
                + "\", topics = [items, events], keyed = true";
    }

    @Override
    public void crash() throws IOException {
        broker.kill();
        broker.start();
    }

    @Override
    public Wire wire() {
        return wire;
    }

    @Override
    public Set<ShopTable> tables() {
        return EnumSet.of(ShopTable.ITEMS, ShopTable.EVENTS);
    }

    @Override
    public void close() throws IOException {
        wire.close();
        Optional.ofNullable(producer).ifPresent(open -> open.close(Duration.ZERO));
        broker.kill();
    }
}
