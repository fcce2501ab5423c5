package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.type.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The SPI's own parsers. Their tests stand here, since the SPI cannot depend on the {@link Mangler}. */
class SpiParsersTest {
    private static final Map<DataType, List<Object>> EXTREMES = new LinkedHashMap<>();

    static {
        EXTREMES.put(DataType.BOOLEAN, List.of(true, false));
        EXTREMES.put(DataType.INT64, List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE));
        EXTREMES.put(DataType.UINT64, List.of(new BigInteger("18446744073709551615")));
        EXTREMES.put(DataType.UNBOUNDED_DECIMAL, List.of(new BigDecimal("-0.100"), new BigDecimal("1E+90")));
        EXTREMES.put(DataType.FLOAT32, List.of(Float.MIN_VALUE, -0f, Float.NaN));
        EXTREMES.put(DataType.FLOAT64, List.of(Double.MAX_VALUE, Double.NEGATIVE_INFINITY));
        EXTREMES.put(DataType.TEXT, List.of("é 😀", "half \ud800"));
        EXTREMES.put(DataType.BYTES, List.of(Bytes.wrap(new byte[] {0, -1})));
        EXTREMES.put(DataType.UUID, List.of(new UUID(-1, 1)));
        EXTREMES.put(DataType.DATE, List.of(LocalDate.MIN, LocalDate.of(2024, 2, 29), LocalDate.MAX));
        EXTREMES.put(
                DataType.time(9),
                List.of(Duration.ofNanos(-1), Duration.ofHours(838).plusMillis(61_001)));
        EXTREMES.put(DataType.timestamp(9), List.of(LocalDateTime.MIN, LocalDateTime.MAX));
        EXTREMES.put(DataType.instant(9), List.of(Instant.MIN, Instant.EPOCH, Instant.MAX));
    }

    private final Random random = new Random(1);

    private DataType anyType(int depth) {
        List<ZoneId> zones = Stream.of("UTC", "Etc/GMT+5", "America/Port-au-Prince", "-00:00:01")
                .map(ZoneId::of)
                .toList();
        List<DataType> plain = Stream.concat(
                        EXTREMES.keySet().stream(),
                        Stream.of(DataType.VECTOR, DataType.ENUM, DataType.JSON, DataType.UINT8))
                .toList();
        return switch (random.nextInt(depth == 0 ? 3 : 6)) {
            case 0 -> plain.get(random.nextInt(plain.size()));
            case 1 -> DataType.decimal(500 + random.nextInt(501), random.nextInt(501));
            case 2 -> DataType.instant(random.nextInt(10), zones.get(random.nextInt(zones.size())));
            case 3 -> DataType.array(anyType(depth - 1));
            default -> DataType.map(anyType(depth - 1), anyType(depth - 1));
        };
    }

    @Test
    void everyTypeIsReadAsItIsWritten() {
        for (int i = 0; i < Mangler.scaled(1000); i++) {
            DataType type = anyType(6);
            assertThat(DataType.parse(type.toString())).isEqualTo(type);
        }
    }

    @Test
    void aMangledTypeIsRefusedOrSpeltAnew() {
        new Mangler(2000, IllegalArgumentException.class::isInstance)
                .mangleTexts(
                        Stream.generate(() -> anyType(2).toString()).limit(30).toList(), text -> {
                            DataType type = DataType.parse(text);
                            assertThat(DataType.parse(type.toString())).isEqualTo(type);
                        });
    }

    @Test
    void typesNestUpToALimit() {
        IntFunction<String> nested = depth -> "array<".repeat(depth) + "text" + ">".repeat(depth);

        assertThat(DataType.parse(nested.apply(100))).hasToString(nested.apply(100));
        assertThatThrownBy(() -> DataType.parse(nested.apply(100_000)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("limit of 100");
    }

    @Test
    void aValueComesBackFromItsTextAndMangledTextIsRefused() {
        EXTREMES.forEach((type, values) -> {
            List<String> texts = values.stream().map(ValueText::of).toList();
            assertThat(texts).map(text -> ValueText.parse(type, text)).isEqualTo(values);
            new Mangler(200, IllegalArgumentException.class::isInstance).mangleTexts(texts, text -> {
                Object value = ValueText.parse(type, text);
                assertThat(ValueText.parse(type, ValueText.of(value))).isEqualTo(value);
            });
        });
        assertThatThrownBy(() -> ValueText.parse(DataType.BOOLEAN, "tru")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void savedStateComesBackAndMangledStateIsCalledDamaged() {
        TableSchema schema = TableSchema.builder(new TableName("a", "b"))
                .column(Column.notNull("x", anyType(2)))
                .column(Column.nullable("y", DataType.TEXT))
                .key(List.of("x"))
                .build();
        List<Object> values = List.of(List.copyOf(EXTREMES.values()), Map.of("k", Arrays.asList(1L, null)));
        Bytes saved = new StateOutput()
                .number(Long.MIN_VALUE)
                .schema(schema)
                .value(values)
                .finish();
        Function<Bytes, List<Object>> reader = bytes -> {
            StateInput in = new StateInput(bytes);
            return Arrays.asList(in.number(), in.schema(), in.value());
        };

        assertThat(reader.apply(saved)).containsExactly(Long.MIN_VALUE, schema, values);
        new Mangler(2000, SpiParsersTest::isDamage)
                .mangleBytes(List.of(saved.toArray()), bytes -> reader.apply(Bytes.wrap(bytes)));
    }

    @Test
    void savedListsThatNestWithoutEndAreCalledDamaged() {
        StateOutput out = new StateOutput();
        IntStream.range(0, 100_000).forEach(depth -> out.number(-2).number(1));

        assertThatThrownBy(new StateInput(out.finish())::value).matches(SpiParsersTest::isDamage);
    }

    private static boolean isDamage(Throwable failure) {
        return Mangler.isLocated(failure) && failure.getMessage().contains("damaged");
    }
}
