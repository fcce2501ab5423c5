package io.penstock.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.penstock.source.kafka.KafkaPosition.Topic;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.reject.BadRecord;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** Saves bad messages whole, and reads them again with no need of the broker. */
final class MessageRereader implements RecordRereader {
    private static final int VERSION = 1;

    private final RecordFormat format;
    private final boolean keyed;
    private final SourceContext context;
    private final Map<String, Topic> topics;
    private final Map<TableName, List<Column>> targets = new HashMap<>();

    MessageRereader(RecordFormat format, boolean keyed, SourceContext context) {
        this.format = format;
        this.keyed = keyed;
        this.context = context;
        this.topics = KafkaPosition.restore(context.savedState().orElseThrow()).topics().stream()
                .collect(toMap(Topic::name, Function.identity()));
    }

    static BadRecord badRecord(ConsumerRecord<byte[], byte[]> record, PenstockException reason) {
        StateOutput out = new StateOutput();
        out.number(record.partition()).number(record.offset()).number(record.timestamp());
        write(record.key(), out);
        write(record.value(), out);
        out.all(List.of(record.headers().toArray()), header -> write(header.value(), out.text(header.key())));
        return BadRecord.of(TableName.of(record.topic()), reason, show(record.value()), out.finish(VERSION));
    }

    private static void write(byte @Nullable [] bytes, StateOutput out) {
        out.flag(bytes != null);
        if (bytes != null) {
            out.bytes(Bytes.wrap(bytes));
        }
    }

    private static byte @Nullable [] readBytes(StateInput in) {
        return in.flag() ? in.bytes().toArray() : null;
    }

    private static String show(byte @Nullable [] value) {
        if (value == null) {
            return "";
        }
        String text = new String(value, UTF_8);
        return Arrays.equals(text.getBytes(UTF_8), value)
                ? text
                : Bytes.wrap(value).toString();
    }

    @Override
    public ChangeBatch read(TableName table, SavedState content) {
        ConsumerRecord<byte[], byte[]> record = StateInput.read(
                content,
                VERSION,
                in -> new ConsumerRecord<>(
                        table.name(),
                        (int) in.number(),
                        in.number(),
                        in.number(),
                        TimestampType.CREATE_TIME,
                        ConsumerRecord.NULL_SIZE,
                        ConsumerRecord.NULL_SIZE,
                        readBytes(in),
                        readBytes(in),
                        new RecordHeaders(in.<Header>all(() -> new RecordHeader(in.text(), readBytes(in)))),
                        Optional.empty()));
        List<Column> columns = targets.computeIfAbsent(
                table, name -> context.targetColumns(name).orElse(List.of()));
        return new TopicReader(requireNonNull(topics.get(table.name())), columns, format, keyed, context)
                .reread(record);
    }
}
