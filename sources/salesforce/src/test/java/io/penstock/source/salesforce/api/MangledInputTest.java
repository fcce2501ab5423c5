package io.penstock.source.salesforce.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.penstock.source.salesforce.object.Decoder;
import io.penstock.source.salesforce.object.Field;
import io.penstock.source.salesforce.object.FieldKind;
import io.penstock.source.salesforce.object.Shape;
import io.penstock.source.salesforce.option.OrgUrl;
import io.penstock.source.salesforce.state.ObjectProgress;
import io.penstock.source.salesforce.state.SalesforcePosition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MangledInputTest {
    private static final Shape SHAPE = new Shape(
            "Account",
            Stream.concat(
                            Stream.of(new Field("Id", FieldKind.TEXT, true, true, "", Map.of())),
                            Stream.of(FieldKind.values())
                                    .map(kind -> new Field(kind.name(), kind, false, true, "", Map.of())))
                    .toList(),
            "",
            true,
            false);

    /** Changes, repeats or removes a few bytes, many times over. */
    private static void assertFailsOnlyWith(Class<? extends Exception> failure, byte[] sound, Consumer<byte[]> parser) {
        parser.accept(sound);
        Random random = new Random(1);
        for (int run = 0; run < 600; run++) {
            byte[] bytes = Arrays.copyOf(sound, run % 10 == 0 ? random.nextInt(sound.length) + 1 : sound.length);
            bytes[random.nextInt(bytes.length)] =
                    random.nextBoolean() ? sound[random.nextInt(sound.length)] : (byte) random.nextInt();
            Throwable thrown = catchThrowable(() -> parser.accept(bytes));
            if (thrown != null) {
                assertThat(thrown).as("run %d", run).isInstanceOf(failure);
            }
        }
    }

    @Test
    void aBulkPageIsReadOrRefused() {
        String csv = String.join(",", SHAPE.fieldNames())
                + "\n001000000000001AAA,\"\u00f6 \"\"q\"\"\",x,a,a;b,true,1E10,1.5E300,1.25E10,2025-01-31,09:30:00.000Z,2025-01-31T09:30:00.000Z\n";
        Decoder decoder = new Decoder(SHAPE);

        assertFailsOnlyWith(
                PenstockException.class,
                csv.getBytes(UTF_8),
                bytes -> new BulkPage("750", SHAPE.fieldNames(), "1")
                        .read(
                                new ByteArrayInputStream(bytes),
                                texts -> assertThat(decoder.decode(texts).row().get(7))
                                        .isNotNull()
                                        .isNotEqualTo(Double.POSITIVE_INFINITY)));
    }

    @Test
    void aPositionIsReadOrRefused() {
        SavedState state = new SalesforcePosition(List.of(ObjectProgress.toCopy("00D", SHAPE, null))).save();

        assertFailsOnlyWith(
                PenstockException.class,
                state.bytes().toArray(),
                bytes -> SalesforcePosition.restore(new SavedState(1, Bytes.wrap(bytes))));
    }

    /** An option turns this exception into a fault of the pipeline file. */
    @Test
    void aUrlIsReadOrRefused() {
        for (String url : List.of("https://acme.my.salesforce.com:443/", "http://[::1]:8080")) {
            assertFailsOnlyWith(
                    IllegalArgumentException.class,
                    url.getBytes(UTF_8),
                    bytes -> OrgUrl.parse(new String(bytes, UTF_8)));
        }
    }
}
