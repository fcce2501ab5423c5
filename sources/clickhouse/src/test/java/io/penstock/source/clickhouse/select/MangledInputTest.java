package io.penstock.source.clickhouse.select;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.source.clickhouse.result.Field;
import io.penstock.source.clickhouse.state.ClickHousePosition;
import io.penstock.source.clickhouse.state.Edge;
import io.penstock.source.clickhouse.state.TableProgress;
import io.penstock.source.clickhouse.state.Ties;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableName;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MangledInputTest {
    private static final List<String> TYPES = List.of(
            "Nullable(Decimal(38, 2))",
            "DateTime64(0, 'Asia/Kolkata')",
            "Time64(0)",
            "Date32",
            "FixedString(3)",
            "Enum8('a' = 1, 'b' = 2)",
            "Map(String, Array(Int256))",
            "Tuple(a JSON, b LowCardinality(String), c Float64)",
            "Nested(a IPv6)",
            "Polygon");

    private final Random random = new Random(1);

    private static Selection selection(String type) {
        return new Selection(
                TableName.of("t"),
                new Relation("t", "*", Optional.empty()),
                List.of(new Field("v", ColumnType.parse(type))),
                new Key(List.of(), Key.Kind.ORDER),
                new Cursor(List.of(), List.of(), false),
                Map.of());
    }

    private static RowFormat format(String type) {
        return new RowFormat(selection(type), Set.of(), ZoneOffset.UTC);
    }

    private static ClickHousePosition restore(byte[] bytes) {
        return ClickHousePosition.restore(new SavedState(1, Bytes.wrap(bytes)));
    }

    private byte[] mangled(byte[] sound) {
        byte[] bytes = Arrays.copyOf(sound, random.nextInt(10) == 0 ? random.nextInt(sound.length) + 1 : sound.length);
        bytes[random.nextInt(bytes.length)] =
                random.nextBoolean() ? sound[random.nextInt(sound.length)] : (byte) random.nextInt();
        return bytes;
    }

    private static void assertFailsOnlyWith(String input, Runnable parser, Class<?>... failures) {
        Throwable thrown = catchThrowable(parser::run);
        if (thrown != null) {
            assertThat(thrown).as(input).isInstanceOfAny(failures);
        }
    }

    @Test
    void aTypeIsReadOrRefused() {
        for (int run = 0; run < 2000; run++) {
            String type = new String(mangled(TYPES.get(run % TYPES.size()).getBytes(UTF_8)), UTF_8);
            assertFailsOnlyWith(type, () -> format(type), PenstockException.class);
        }
    }

    /** Bytes that end early have the result read on, and a string that is not text has its column widened. */
    @Test
    void aRowIsReadOrRefused() {
        for (String type : TYPES) {
            RowFormat format = format(type);
            for (int run = 0; run < 500; run++) {
                byte[] bytes = new byte[80];
                random.nextBytes(bytes);
                random.ints(run % 200, 0, bytes.length).forEach(at -> bytes[at] = (byte) random.nextInt(3));
                assertFailsOnlyWith(
                        type + " " + HexFormat.of().formatHex(bytes),
                        () -> format.read(new ByteSource(bytes)),
                        PenstockException.class,
                        IndexOutOfBoundsException.class,
                        RowFormat.NotText.class);
            }
        }
    }

    @Test
    void aPositionIsReadOrRefused() {
        Ties ties = new Ties(Edge.START);
        ties.admit(Bytes.ofUtf8("place"), 7);
        byte[] sound = new ClickHousePosition(List.of(new TableProgress(
                        TableName.of("t"),
                        selection("String").shape(),
                        Optional.empty(),
                        Set.of("v"),
                        TableProgress.Stage.LOADED,
                        ties.edge())))
                .save()
                .bytes()
                .toArray();

        assertThat(restore(sound).save().bytes().toArray()).isEqualTo(sound);
        assertThatThrownBy(() -> restore("{\"product\": \"MySQL\"}".getBytes(UTF_8)))
                .hasMessageContaining("no position of a ClickHouse source");
        for (int run = 0; run < 2000; run++) {
            assertFailsOnlyWith("run " + run, () -> restore(mangled(sound)), PenstockException.class);
        }
    }
}
