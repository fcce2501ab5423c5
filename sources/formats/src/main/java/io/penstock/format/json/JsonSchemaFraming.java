package io.penstock.format.json;

import io.penstock.format.registry.SchemaIdHeader;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.ColumnarChanges;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.Message;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.type.Bytes;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes off the header that a registry's JSON Schema serializer puts before keys and values. No JSON text in UTF-8 starts as that does. What
 * follows is plain JSON, so the schema is not fetched.
 */
record JsonSchemaFraming(RecordFormat json) implements RecordFormat {
    @Override
    public void sample(List<? extends RecordInput> files, RecordSink sink) throws IOException {
        json.sample(files, sink);
    }

    @Override
    public RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException {
        return json.open(file, origin, sink);
    }

    @Override
    public MessageReader openMessages(RecordSink sink) {
        return new UnframingReader(json.openMessages(sink));
    }

    @Override
    public MessageReader openSetAside(RecordSink sink) {
        return json.openSetAside(sink);
    }

    private static Message unframed(Message message) {
        Bytes key = afterHeader(message.key());
        Bytes value = afterHeader(message.value());
        return key == null && value == null
                ? message
                : Message.of(
                        key == null ? message.key().orElse(null) : key,
                        value == null ? message.value().orElse(null) : value,
                        message.origin(),
                        message.offset());
    }

    /** Null if there is no header. */
    private static @Nullable Bytes afterHeader(Optional<Bytes> content) {
        Bytes bytes = content.orElse(null);
        return bytes != null && SchemaIdHeader.starts(bytes)
                ? bytes.slice(SchemaIdHeader.LENGTH, bytes.length() - SchemaIdHeader.LENGTH)
                : null;
    }

    private static boolean startsAsJson(Message message) {
        String text = message.value().map(Bytes::asUtf8).orElse("").stripLeading();
        return text.startsWith("{") || text.startsWith("[");
    }

    private record UnframingReader(MessageReader plain) implements MessageReader {
        @Override
        public void sample(List<Message> messages) {
            plain.sample(messages.stream().map(JsonSchemaFraming::unframed).toList());
        }

        @Override
        public void read(Message message) {
            try {
                plain.read(unframed(message));
            } catch (PenstockException e) {
                throw message.value().filter(SchemaIdHeader::starts).isPresent() && !startsAsJson(unframed(message))
                        ? e.addToRemedy(
                                "The message names a schema in a registry. If that is no JSON Schema, set format = avro or protobuf.")
                        : e;
            }
        }

        @Override
        public Optional<ColumnarChanges> readRun(Iterator<Message> messages) {
            return plain.readRun(new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return messages.hasNext();
                }

                @Override
                public Message next() {
                    return unframed(messages.next());
                }
            });
        }
    }
}
