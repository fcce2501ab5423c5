package io.penstock.format.protobuf;

import com.google.protobuf.CodedInputStream;
import io.penstock.format.registry.SchemaIdHeader;
import io.penstock.format.registry.SchemaRegistry;
import io.penstock.format.registry.SchemaType;
import io.penstock.format.text.ChangeEventGuard;
import io.penstock.format.text.DeclaredFormat;
import io.penstock.format.typed.TypedField;
import io.penstock.format.typed.TypedFormat;
import io.penstock.format.typed.TypedMessages;
import io.penstock.format.typed.TypedRecord;
import io.penstock.spi.PenstockException;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.Message;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Protobuf, in messages and in files. */
public final class ProtobufFormat {
    public static final FormatFactory FACTORY = ChangeEventGuard.around(new DeclaredFormat(
            "protobuf",
            "Protobuf messages, by a schema registry or a .proto file.",
            List.of(),
            Stream.concat(
                            SchemaRegistry.OPTIONS.stream(),
                            Stream.of(ProtoFile.SCHEMA, ProtoFile.MESSAGE, ProtobufDecoder.UNKNOWN_FIELDS))
                    .toList(),
            ProtobufFormat::create));

    private record ProtobufRecord(List<TypedField> fields, List<@Nullable Object> values) implements TypedRecord {}

    private final Settings settings;
    private final ProtobufDecoder.UnknownFields unknownFields;

    private ProtobufFormat(Settings settings) {
        this.settings = settings;
        this.unknownFields = settings.get(ProtobufDecoder.UNKNOWN_FIELDS);
    }

    private static RecordFormat create(Settings settings) {
        if (settings.isSet(ProtoFile.SCHEMA) == settings.isSet(SchemaRegistry.URL)) {
            throw settings.invalid(ProtoFile.SCHEMA, "or else schema-registry.url must be set, and not both");
        }
        ProtobufFormat format = new ProtobufFormat(settings);
        return settings.isSet(ProtoFile.SCHEMA) ? format.ofType(ProtoFile.layout(settings)) : format.ofRegistry();
    }

    private RecordFormat ofType(MessageLayout type) {
        return new TypedFormat(file -> new DelimitedMessages(file.open(), type, unknownFields), new BareMessages(type));
    }

    private RecordFormat ofRegistry() {
        return new TypedFormat(
                file -> {
                    throw settings.invalid(ProtoFile.SCHEMA, "is needed for files, which name no schema");
                },
                new FramedMessages());
    }

    private TypedRecord recordOf(MessageLayout type, byte[] bytes, int start) {
        return new ProtobufRecord(type.columns(), ProtobufDecoder.decode(type, bytes, start, unknownFields));
    }

    /** Messages of the type that the user named. */
    private final class BareMessages implements TypedMessages.Decoder<TypedRecord> {
        private final MessageLayout type;

        BareMessages(MessageLayout type) {
            this.type = type;
        }

        @Override
        public boolean isSimple(Message message) {
            return true;
        }

        @Override
        public void decode(Message message, Consumer<? super TypedRecord> taker) {
            Bytes value = message.value().orElseThrow();
            if (SchemaIdHeader.starts(value)) {
                throw PenstockException.data("The message starts with a zero byte, as no bare Protobuf message does")
                        .remedy("If its schema is in a registry, set schema-registry.url in place of proto-schema.");
            }
            taker.accept(recordOf(type, value.toArray(), 0));
        }
    }

    /** Messages that name their schema in the registry, and their type in that. */
    private final class FramedMessages implements TypedMessages.Decoder<TypedRecord> {
        private final SchemaRegistry<MessageIndexes> registry = new SchemaRegistry<>(
                settings,
                SchemaType.PROTOBUF,
                schema -> new MessageIndexes(ProtoCompiler.compile(
                        "the registry's schema",
                        schema.text(),
                        name -> Optional.ofNullable(schema.references().get(name)))));

        @Override
        public boolean isSimple(Message message) {
            return registry.knowsValue(message);
        }

        @Override
        public void decode(Message message, Consumer<? super TypedRecord> taker) {
            Bytes value = message.value().orElseThrow();
            if (!SchemaIdHeader.starts(value)) {
                throw PenstockException.data("The message does not start with the id of a schema")
                        .remedy("If the messages are bare Protobuf, set proto-schema in place of schema-registry.url.");
            }
            byte[] bytes = value.toArray();
            CodedInputStream indexes =
                    CodedInputStream.newInstance(bytes, SchemaIdHeader.LENGTH, bytes.length - SchemaIdHeader.LENGTH);
            MessageLayout type = registry.ofValue(message).read(indexes);
            taker.accept(recordOf(type, bytes, SchemaIdHeader.LENGTH + indexes.getTotalBytesRead()));
        }
    }
}
