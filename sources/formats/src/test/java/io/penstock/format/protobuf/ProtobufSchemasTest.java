package io.penstock.format.protobuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.Int64Value;
import com.google.type.Money;
import io.penstock.format.Reading;
import io.penstock.format.registry.FakeRegistry;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.testkit.Mangler;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a message's type comes from: a registry, or a file. */
class ProtobufSchemasTest {
    private static final String PROTO3 = "syntax = 'proto3'; ";

    @TempDir
    private Path folder;

    /** The indexes are in hexadecimal. */
    private static byte[] framed(int id, String indexes, byte[] message) {
        return FakeRegistry.framed(
                id, HexFormat.of().parseHex(indexes + HexFormat.of().formatHex(message)));
    }

    @Test
    void newFieldsBecomeColumnsAndOldAndNewMessagesMayAlternateInARun() throws IOException {
        ProtoSchema old = ProtoSchema.proto3(folder, "message M { int32 id = 1; optional string gone = 2; }");
        ProtoSchema later =
                ProtoSchema.proto3(folder, "message M { int64 id = 1; string city = 3; optional bool vip = 4; }");
        try (FakeRegistry registry = new FakeRegistry()) {
            registry.register(1, "t-value", "PROTOBUF", old.text());
            registry.register(2, "t-value", "PROTOBUF", later.text());
            byte[] first = framed(1, "00", old.write("id: -1 gone: 'x'"));
            byte[] second = framed(2, "00", later.write("id: 5000000000 city: 'Oslo' vip: false"));

            Reading reading = new Reading()
                    .values(ProtobufFormat.FACTORY, registry.options(), first, second, first, second, first, second);

            Row oldRow = Row.of(-1L, "x", "", null);
            Row laterRow = Row.of(5_000_000_000L, null, "Oslo", false);
            assertThat(reading.rows()).containsExactly(Row.of(-1L, "x"), laterRow, oldRow, laterRow, oldRow, laterRow);
            assertThat(reading.rowsInRuns()).isEqualTo(3);
            assertThat(registry.asked()).hasSize(2);
        }
    }

    @Test
    void indexesChooseTheTypeAndReferencesSupplyItsImports() throws IOException {
        byte[] price =
                Money.newBuilder().setCurrencyCode("EUR").setUnits(2).build().toByteArray();
        byte[] message = BytesValue.of(ByteString.copyFrom(price)).toByteArray();
        try (FakeRegistry registry = new FakeRegistry()) {
            registry.register(
                    7, "price", "PROTOBUF", PROTO3 + "package base; message Price { string unit = 1; int64 n = 2; }");
            registry.register(
                    8, "all", "PROTOBUF", PROTO3 + "import public 'a/price.proto';", "a/price.proto", "price");
            registry.register(1, "t-value", "PROTOBUF", PROTO3 + """
                    import 'all.proto'; import 'confluent/meta.proto'; import 'google/protobuf/descriptor.proto';
                    extend google.protobuf.FieldOptions { string owner = 50000; }
                    enum Skipped { A = 0; }
                    message First { bytes first = 1 [(confluent.field_meta) = { tags: ['PII'] }]; }
                    message Second {
                      map<string, string> labels = 1;
                      message Other {}
                      message Inner { base.Price price = 1; }
                    }""", "all.proto", "all");

            Reading reading = new Reading()
                    .values(
                            ProtobufFormat.FACTORY,
                            registry.options(),
                            framed(1, "040202", message),
                            framed(1, "0204", message));

            assertThat(reading.rowsBeforeFailure()).containsExactly(Row.of("{\"unit\":\"EUR\",\"n\":2}"));
            assertThat(reading.message()).contains("offset 1", "name no message type");
            for (String indexes : List.of("", "01", "feffffff0f00", "040204")) {
                assertThat(new Reading()
                                .values(ProtobufFormat.FACTORY, registry.options(), (Object)
                                        framed(1, indexes, new byte[0]))
                                .message())
                        .contains("name no message type");
            }
            assertThat(new Reading()
                            .values(ProtobufFormat.FACTORY, registry.options(), (Object) message)
                            .message())
                    .contains("offset 0", "set proto-schema");
        }
    }

    @Test
    void aMapWhoseEntriesAreSpeltOutIsAMap() throws IOException {
        Reading reading = ProtoSchema.proto3(folder, """
                message M {
                  repeated .shop.M.SizesEntry sizes = 1;
                  message SizesEntry { option map_entry = true; optional string key = 1; optional int32 value = 2; }
                }""").read("sizes { key: 'a' } sizes { key: 'b' value: 2 }");

        assertThat(reading.rows()).containsExactly(Row.of(Map.of("a", 0L, "b", 2L)));
    }

    @Test
    void aFileFindsItsImportsFromTheRootOfItsTreeAndItsOnlyMessageNeedsNoName() throws IOException {
        Path tree = Files.createDirectories(folder.resolve("shop/v1"));
        Files.writeString(tree.resolve("state.proto"), PROTO3 + "package shop.v1; enum State { NEW = 0; PAID = 1; }");
        Path file = Files.writeString(
                tree.resolve("order.proto"),
                "\uFEFF" + PROTO3
                        + "package shop.v1; import 'shop/v1/state.proto'; message Order { State state = 1; }");

        assertThat(new Reading()
                        .values(ProtobufFormat.FACTORY, Map.of("proto-schema", file), (Object)
                                Int64Value.of(1).toByteArray())
                        .rows())
                .containsExactly(Row.of("PAID"));
    }

    private void assertRefused(String text, String... words) throws IOException {
        Settings settings = Settings.of(ProtoSchema.of(folder, text).options());

        assertThatThrownBy(() -> ProtobufFormat.FACTORY.create(settings))
                .isInstanceOfSatisfying(PenstockException.class, e -> {
                    assertThat(e.kind()).isEqualTo(PenstockException.Kind.CONFIG);
                    assertThat(e.getMessage() + e.remedy()).contains(words);
                });
    }

    @Test
    void aFileThatCannotBeUsedIsAFaultOfTheConfig() throws IOException {
        Files.writeString(folder.resolve("loop.proto"), "import 'loop.proto';");

        assertRefused(PROTO3 + "\nmessage M { int32 id 1; }", ".proto:2:", "expected '='");
        assertRefused(PROTO3 + "import 'x.proto'; message M { X x = 1; }", "\"X\" is not defined", "x.proto");
        assertRefused("import 'loop.proto';", "'loop.proto' imports itself");
        assertRefused("message A { message B {} } message C {}", "proto-message", "A, A.B, C");
        assertRefused("message M {}", "M has no fields");
        assertRefused("edition = '2023';", "edition");
        assertRefused("message M {".repeat(20_000), "nested too deeply");
        assertThatThrownBy(() -> ProtobufFormat.FACTORY.create(Settings.of(Map.of())))
                .hasMessageContaining("schema-registry.url must be set");
    }

    @Test
    void aFileNeedsItsSchemaNamed() {
        assertThat(Reading.of(ProtobufFormat.FACTORY, Map.of("schema-registry.url", "http://127.0.0.1:1"), "")
                        .message())
                .contains("proto-schema", "is needed for files");
    }

    @Test
    void aMangledSchemaIsUsedOrRefused() {
        new Mangler(1500, failure -> failure instanceof PenstockException)
                .mangleTexts(
                        List.of(PROTO3 + """
                package a.b; import "google/protobuf/empty.proto"; option x = { y: [1, "\\x41"] };
                message M { enum E { A = 0; } map<int32, E> m = 1; oneof o { M n = 2; string s = 3 [deprecated = true]; }
                  reserved 9 to 10, "z"; repeated P p = 4; message P { option map_entry = true; bool key = 1; M value = 2; } }"""),
                        text -> ProtoCompiler.compile("m", text, name -> Optional.empty())
                                .getMessageTypes()
                                .forEach(type -> new MessageLayout(type).columns()));
    }

    @Test
    void aFileHoldsMessagesThatEachFollowTheirLength() throws IOException {
        Map<String, Object> options = ProtoSchema.proto3(folder, "message M { string code = 1; int64 units = 2; }")
                .options();
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        Money.getDefaultInstance().writeDelimitedTo(file);
        Money.newBuilder().setCurrencyCode("é".repeat(200)).setUnits(-1).build().writeDelimitedTo(file);

        assertThat(Reading.of(ProtobufFormat.FACTORY, options, file.toByteArray())
                        .rows())
                .containsExactly(Row.of("", 0L), Row.of("é".repeat(200), -1L));
        for (int length : List.of(2, file.size() - 1)) {
            assertThatThrownBy(() ->
                            Reading.of(ProtobufFormat.FACTORY, options, Arrays.copyOf(file.toByteArray(), length)))
                    .hasCauseInstanceOf(EOFException.class);
        }
        assertThat(Reading.of(ProtobufFormat.FACTORY, options, HexFormat.of().parseHex("00ffffffff07"))
                        .message())
                .contains("in record 2", "30 million bytes");
    }
}
