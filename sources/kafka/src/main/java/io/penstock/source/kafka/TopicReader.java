package io.penstock.source.kafka;

import io.penstock.records.Outbox;
import io.penstock.records.TableFeed;
import io.penstock.source.kafka.KafkaPosition.Partition;
import io.penstock.source.kafka.KafkaPosition.Reload;
import io.penstock.source.kafka.KafkaPosition.Topic;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.format.Message;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.reject.RowKeys;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableSchema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the messages of one topic into changes, and keeps its offsets. */
final class TopicReader {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);

    private static final int MOST_BYTES = 30_000_000;

    private final String name;
    private final boolean keyed;
    private final TableFeed feed;
    private final MessageReader messages;
    private final LongConsumer skippedTombstones;
    private final List<Partition> partitions;
    private final List<Origin> origins = new ArrayList<>();
    private String id;
    private Reload reload;
    private boolean sampled;
    private boolean warned;
    private @Nullable Topic state;

    /** The columns are those of the target table, if there is one. */
    TopicReader(Topic saved, List<Column> columns, RecordFormat format, boolean keyed, SourceContext context) {
        this.name = saved.name();
        this.keyed = keyed;
        this.id = saved.id();
        this.reload = saved.reload();
        this.partitions = new ArrayList<>(saved.partitions());
        List<Column> target = columns.stream()
                .filter(column -> !keyed || !column.name().equals(Keying.KEY.name()))
                .toList();
        this.feed = new TableFeed(saved.table(), target, Keying.shaping(keyed), context.takesBadRecords());
        this.messages = format.openMessages(feed);
        context.metrics().describe("tombstones_skipped", "Kafka messages with no value that were passed over.");
        this.skippedTombstones = context.metrics().counter("tombstones_skipped", "table", name);
    }

    /** What a position holds of the topic. It is the same instance until something changes. */
    Topic state() {
        if (state == null || state.table() != feed.announced()) {
            state = new Topic(name, id, reload, feed.announced(), List.copyOf(partitions));
        }
        return state;
    }

    TableSchema schema() {
        return feed.schema();
    }

    void setReload(Reload phase) {
        reload = phase;
        state = null;
    }

    /** Forgets the offsets, for a topic that is to be read from its start. */
    void restart(String newId) {
        id = newId;
        partitions.clear();
        state = null;
    }

    /** Sets a partition's next offset. A new partition must be the next in number. */
    void seek(int partition, Partition place) {
        if (partition == partitions.size()) {
            partitions.add(place);
        } else {
            partitions.set(partition, place);
        }
        state = null;
    }

    Optional<Partition> placeOf(int partition) {
        return partition < partitions.size() ? Optional.of(partitions.get(partition)) : Optional.empty();
    }

    boolean isSampled() {
        return sampled;
    }

    void sample(List<ConsumerRecord<byte[], byte[]>> records) {
        messages.sample(records.stream()
                .filter(record -> record.serializedValueSize() <= MOST_BYTES)
                .map(this::messageOf)
                .toList());
        sampled = true;
    }

    void read(ConsumerRecord<byte[], byte[]> record, Outbox outbox) {
        Message message = messageOf(record);
        boolean repeatsDelete = record.value() == null
                && record.key() != null
                && partitions.get(record.partition()).deletedKey() == checksum(record.key());
        try {
            if (!repeatsDelete || keyed) {
                decode(message);
            }
        } catch (PenstockException e) {
            if (!feed.rejects(e)) {
                throw e;
            }
            outbox.reject(MessageRereader.badRecord(record, e).withKeys(keysOf(message)), () -> moveAfter(record));
            return;
        }
        List<Change> changes = feed.changes();
        if (record.value() == null && changes.isEmpty() && !repeatsDelete && !keyed) {
            skipTombstone();
        }
        boolean deleted = record.key() != null
                && !changes.isEmpty()
                && changes.get(changes.size() - 1).operation() == Operation.DELETE;
        Partition after = new Partition(
                record.offset() + 1, record.leaderEpoch().orElse(-1), deleted ? checksum(record.key()) : -1);
        outbox.accept(feed, () -> seek(record.partition(), after));
    }

    /** The rows that a message changes are those that a tombstone with its key would delete. */
    private Set<String> keysOf(Message message) {
        try {
            decode(Message.of(message.key().orElse(null), null, message.origin(), message.offset()));
            return feed.changes().isEmpty()
                    ? Set.of()
                    : RowKeys.of(
                            Keying.shaping(keyed).apply(feed.table().schema()),
                            feed.changes().get(0));
        } catch (PenstockException badKey) {
            return Set.of();
        } finally {
            feed.clear();
        }
    }

    /** Reads a rejected message outside the stream. */
    ChangeBatch reread(ConsumerRecord<byte[], byte[]> record) {
        feed.redeclare(messages);
        decode(messageOf(record));
        return feed.replayed();
    }

    private void decode(Message message) {
        try {
            if (message.value().filter(value -> value.length() > MOST_BYTES).isPresent()) {
                throw PenstockException.data("The message is longer than the limit of 30 million bytes");
            }
            InputTable table;
            // Where a later record of the message widens the table, the earlier ones no longer fit it.
            do {
                feed.clear();
                table = feed.table();
                messages.read(message);
            } while (table != feed.table() && feed.changes().size() > 1);
            if (keyed) {
                Keying.apply(message, feed);
            }
        } catch (PenstockException e) {
            feed.clear();
            throw e.kind() == PenstockException.Kind.DATA ? explain(e, message) : e;
        }
    }

    private PenstockException explain(PenstockException fault, Message message) {
        return fault.at(message.place())
                .remedy((fault.remedy().orElse("") + " To pass over this message, add \"" + name + ":"
                                + message.origin().attribute("partition").orElseThrow() + ":" + message.offset()
                                + "\" to skip-messages.")
                        .strip());
    }

    /** Moves past a message without reading it. */
    void skip(ConsumerRecord<byte[], byte[]> record, Outbox outbox) {
        LOG.warn("Passing over {}, as skip-messages asks", messageOf(record).place());
        outbox.accept(feed, () -> moveAfter(record));
    }

    private void moveAfter(ConsumerRecord<byte[], byte[]> record) {
        seek(
                record.partition(),
                new Partition(record.offset() + 1, record.leaderEpoch().orElse(-1), -1));
    }

    private void skipTombstone() {
        skippedTombstones.accept(1);
        if (!warned && !feed.schema().isChanging() && !feed.table().used().isEmpty()) {
            LOG.warn("The tombstones of {} are passed over. To have each delete its key's row, set keyed = true", name);
            warned = true;
        }
    }

    private static long checksum(byte[] key) {
        CRC32C crc = new CRC32C();
        crc.update(key);
        return crc.getValue();
    }

    private Message messageOf(ConsumerRecord<byte[], byte[]> record) {
        while (origins.size() <= record.partition()) {
            origins.add(Origin.of("topic " + name + " partition " + origins.size() + " offset"));
        }
        Bytes key = record.key() == null ? null : Bytes.wrap(record.key());
        Origin origin = origins.get(record.partition())
                .withAttributes(new Metadata(
                        name, record.partition(), record.offset(), record.timestamp(), key, record.headers()));
        return Message.of(
                key,
                record.value() == null ? null : Bytes.wrap(record.value()),
                record.timestamp() < 0 ? origin : origin.withTime(Instant.ofEpochMilli(record.timestamp())),
                record.offset());
    }
}
