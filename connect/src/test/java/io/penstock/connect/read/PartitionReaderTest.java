package io.penstock.connect.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.penstock.connect.config.SinkConfig;
import io.penstock.connect.config.SinkConfigTest;
import io.penstock.spi.Metrics;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.TestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class PartitionReaderTest implements Destination {
    private final List<Poll> polls = new ArrayList<>();
    private final List<String> rejected = new ArrayList<>();
    private List<Column> target = List.of();
    private PartitionReader reader = reader(PartitionPosition.unread("id"));
    private long offset;

    private PartitionReader reader(PartitionPosition start) {
        SinkConfig config = SinkConfigTest.config("");
        return new PartitionReader(config, new Messages(config), new TopicPartition("t", 0), start, this);
    }

    private void read(Object key, Object value) {
        reader.read(List.of(new SinkRecord(
                "t", 0, null, key, value instanceof Struct struct ? struct.schema() : null, value, offset++)));
    }

    private List<Change> changes() {
        return polls.stream()
                .flatMap(poll -> poll.events().stream())
                .flatMap(event -> event instanceof ChangeBatch batch ? batch.changes().stream() : Stream.empty())
                .toList();
    }

    private PartitionPosition position() {
        return (PartitionPosition) polls.get(polls.size() - 1).position().orElseThrow();
    }

    @Test
    void aNullStaysNullThoughItsFieldHasADefault() {
        Schema schema = SchemaBuilder.struct()
                .field("qty", SchemaBuilder.int32().optional().defaultValue(7).build())
                .field("ratio", Schema.FLOAT32_SCHEMA)
                .build();

        read(null, new Struct(schema).put("ratio", Float.NaN));
        read(null, new Struct(schema).put("qty", 7).put("ratio", 0.1f));

        assertThat(changes()).map(Change::after).containsExactly(Row.of(null, Float.NaN), Row.of(7L, 0.1f));
        assertThat(polls.get(0).events())
                .singleElement()
                .isInstanceOfSatisfying(
                        SchemaChange.class,
                        created -> assertThat(created.backfills()).isEqualTo(Map.of("qty", 7L)));
    }

    @Test
    void anEnvelopeWithNoSchemaIsAChangeAndItsTombstoneDeletesOnceEvenAfterARestart() {

        read(Map.of("id", 1L), Map.of("op", "c", "source", Map.of(), "after", Map.of("id", 1L)));
        read(Map.of("id", 1L), Map.of("op", "d", "before", Map.of("id", 1L)));
        reader = reader(position());
        read(Map.of("id", 1L), null);
        read(Map.of("id", 2L), null);

        assertThat(changes())
                .extracting(Change::operation, Change::row)
                .containsExactly(
                        tuple(Operation.INSERT, Row.of(1L)),
                        tuple(Operation.DELETE, Row.of(1L)),
                        tuple(Operation.DELETE, Row.of(2L)));
    }

    @Test
    void aGuessGivesWayToTheTypeThatTheTargetTurnsOutToHave() {
        target = List.of(Column.nullable("at", DataType.TEXT), Column.nullable("n", DataType.INT64));

        read(null, "{\"at\":\"2025-01-31T12:00:00\",\"n\":1}");
        read(null, "{\"at\":\"x\",\"n\":\"007\"}");

        assertThat(changes()).map(Change::after).containsExactly(Row.of("2025-01-31T12:00:00", 1L));
        assertThat(rejected).containsExactly("topic t partition 0 offset 1");
        assertThat(position().next()).isEqualTo(2);
    }

    @Test
    void thePositionOfABarrierIsBeforeTheRecordThatCalledForIt() {
        offset = 40;

        read(null, "{\"a\":1}");

        assertThat(polls)
                .map(poll -> poll.position().orElseThrow().describe())
                .containsExactly("offset 40", "offset 41");
    }

    @Override
    public void write(Poll poll) {
        polls.add(poll);
    }

    @Override
    public void reject(SinkRecord record, PenstockException reason) {
        rejected.add(reason.place().orElseThrow());
    }

    @Override
    public List<Column> targetColumns(TableName table) {
        return target;
    }

    @Override
    public List<Column> givenColumns(TableName table) {
        return List.of();
    }

    @Override
    public Metrics metrics() {
        return new TestContext().metrics();
    }
}
