package io.penstock.connect.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.penstock.connect.config.RecordOptions;
import io.penstock.connect.config.SinkConfig;
import io.penstock.source.kafka.message.MessageFeed;
import io.penstock.source.kafka.message.Metadata;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.format.Message;
import io.penstock.spi.type.Bytes;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Values;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns records back into messages, so that they pass the same formats as the Kafka source's and give the same values. Bytes and text stay
 * as they are. What a converter has taken apart is written as Connect's JSON, with its schema if it is a struct.
 */
public final class Messages {
    private static final String JSON = "json";
    private static final String ENVELOPES = "debezium-json";

    private static final String STRUCTS = "connect-json";
    private static final List<String> ENVELOPE_FIELDS = List.of("op", "source", "after");
    private static final Logger LOG = LoggerFactory.getLogger(Messages.class);

    private final JsonConverter withSchemas = converter(Map.of("schemas.enable", true));
    private final JsonConverter plain = converter(Map.of("schemas.enable", false, "decimal.format", "NUMERIC"));
    private final Optional<String> givenFormat;
    private final boolean keyed;

    /** The last schema that was searched for defaults; none is once there is no need. */
    private @Nullable Schema searched;

    private boolean doubtsNulls;

    public Messages(SinkConfig config) {
        givenFormat = config.records().find(RecordOptions.FORMAT);
        keyed = config.records().get(MessageFeed.KEYED);
        doubtsNulls = !config.keepsNulls();
    }

    private static JsonConverter converter(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("replace.null.with.default", false);
        JsonConverter converter = new JsonConverter();
        converter.configure(all, false);
        return converter;
    }

    /** The format that reads a record's message. A table that has had envelopes takes nothing else. */
    String formatOf(SinkRecord record, InputTable table) {
        if (table.schema().isChanging()) {
            return ENVELOPES;
        }
        if (record.value() instanceof Struct struct) {
            return ENVELOPE_FIELDS.stream().allMatch(name -> struct.schema().field(name) != null) ? ENVELOPES : STRUCTS;
        }
        if (record.value() instanceof Map<?, ?> map) {
            return givenFormat.orElseGet(() -> map.keySet().containsAll(ENVELOPE_FIELDS) ? ENVELOPES : JSON);
        }
        return givenFormat.orElse(JSON);
    }

    /** The origin is that of the record's partition. */
    Message of(SinkRecord record, Origin origin) {
        try {
            byte[] key = bytesOf(record.keySchema(), record.key(), !keyed);
            if (doubtsNulls && record.valueSchema() != null && record.valueSchema() != searched) {
                warnOfDefaults(record.valueSchema(), record.topic());
                searched = record.valueSchema();
            }
            return new Metadata(
                            record.originalTopic(),
                            record.originalKafkaPartition(),
                            record.originalKafkaOffset(),
                            requireNonNullElse(record.timestamp(), -1L),
                            key == null ? null : Bytes.wrap(key),
                            headersOf(record))
                    .toMessage(origin, bytesOf(record.valueSchema(), record.value(), true));
        } catch (DataException e) {
            throw PenstockException.data("The record does not suit its own schema: " + e.getMessage())
                    .at(origin.place() + " " + record.originalKafkaOffset());
        }
    }

    private byte @Nullable [] bytesOf(@Nullable Schema schema, @Nullable Object value, boolean typed) {
        if (value == null || value instanceof byte[]) {
            return (byte[]) value;
        }
        if (value instanceof String text) {
            return text.getBytes(UTF_8);
        }
        if (value instanceof ByteBuffer buffer) {
            return Utils.toArray(buffer);
        }
        return (typed && value instanceof Struct ? withSchemas : plain).fromConnectData("", schema, value);
    }

    private static Headers headersOf(SinkRecord record) {
        Headers headers = new RecordHeaders();
        record.headers()
                .forEach(header -> headers.add(
                        header.key(),
                        header.value() == null || header.value() instanceof byte[]
                                ? (byte[]) header.value()
                                : Values.convertToString(header.schema(), header.value())
                                        .getBytes(UTF_8)));
        return headers;
    }

    private void warnOfDefaults(Schema schema, String topic) {
        for (Field field : schema.type() == Schema.Type.STRUCT ? schema.fields() : List.<Field>of()) {
            if (doubtsNulls && field.schema().isOptional() && field.schema().defaultValue() != null) {
                LOG.warn(
                        "The field {} of {} has a default, which converters put in the place of NULL unless they are told not to."
                                + " For the JSON converter, set value.converter.replace.null.with.default=false",
                        field.name(),
                        topic);
                doubtsNulls = false;
            } else if (!field.name().equals("source")) {
                warnOfDefaults(field.schema(), topic);
            }
        }
    }
}
