package io.penstock.clickhouse.encode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.spi.event.VectorBuilder;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TimeText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnCodecsTest {
    private static final ColumnCodecs EXACT = ColumnCodecs.exact(ZoneOffset.UTC, true);

    private static Object roundTrip(ColumnCodecs codecs, String type, Object value) {
        ColumnCodec codec = codecs.of(ColumnType.parse(type)).orElseThrow();
        ByteSink out = new ByteSink(0);
        codec.write(value, out);
        ByteSource skipped = new ByteSource(out.toArray());
        codec.skip(skipped);
        assertThat(skipped.position()).isEqualTo(out.size());
        return codec.read(new ByteSource(out.toArray()));
    }

    private static UnencodableValueException unencodable(ColumnCodecs codecs, String type, Object value) {
        return catchThrowableOfType(UnencodableValueException.class, () -> roundTrip(codecs, type, value));
    }

    @Property(seed = "2", tries = 600)
    void anIntegerFitsExactlyWhenItIsInRange(
            @ForAll @IntRange(max = 5) int size,
            @ForAll boolean signed,
            @ForAll @IntRange(min = -2, max = 2) int offset,
            @ForAll boolean top) {
        int bits = 8 << size;
        BigInteger min = signed ? BigInteger.TWO.pow(bits - 1).negate() : BigInteger.ZERO;
        BigInteger max = min.add(BigInteger.TWO.pow(bits)).subtract(BigInteger.ONE);
        BigInteger number = (top ? max : min).add(BigInteger.valueOf(offset));
        Object value = number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
        String type = (signed ? "Int" : "UInt") + bits;

        if (number.equals(number.max(min).min(max))) {
            assertThat(roundTrip(EXACT, type, value)).isEqualTo(value);
        } else {
            assertThat(unencodable(EXACT, type, value).isOutOfRange()).isTrue();
            assertThat(roundTrip(EXACT.withPolicy(OutOfRange.CLAMP, () -> {}), type, value))
                    .hasToString((top ? max : min).toString());
        }
    }

    @Property(seed = "3", tries = 600)
    void aDecimalFitsUpToItsLastNine(
            @ForAll @IntRange(min = 1, max = 76) int precision,
            @ForAll @IntRange(max = 76) int places,
            @ForAll boolean negative) {
        int scale = Math.min(places, precision);
        String type = "Decimal(" + precision + ", " + scale + ")";
        BigDecimal step = BigDecimal.valueOf(negative ? -1 : 1, scale);
        BigDecimal limit = step.multiply(new BigDecimal("9".repeat(precision)));

        assertThat(roundTrip(EXACT, type, limit)).isEqualTo(limit);
        assertThat(unencodable(EXACT, type, limit.add(step))).hasMessageContaining("before the point");
        assertThat(unencodable(EXACT, type, step.movePointLeft(1))).hasMessageContaining("after the point");
    }

    @Property(seed = "4", tries = 600)
    void anInstantComesBackToTheTick(
            @ForAll int seconds,
            @ForAll @IntRange(max = 999_999_999) int nanos,
            @ForAll @IntRange(max = 9) int digits) {
        Instant instant = Instant.ofEpochSecond(seconds, nanos - nanos % TimeText.nanosPerTick(digits));

        assertThat(roundTrip(EXACT, "DateTime64(" + digits + ")", instant)).isEqualTo(instant);
    }

    @Property(seed = "5", tries = 300)
    void anyTextComesBackAsItsUtf8(@ForAll String text) {
        assertThat(roundTrip(EXACT, "String", text)).isEqualTo(Bytes.ofUtf8(text));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Decimal(5, 2)  | 12.5;-999.99;+1.50;1.500;1e2;-0 | 1000;0.001;x;;1,5
            Decimal(40, 2) | 12.5;-1;12345678901234567890123456789012345678.25 | 0.001
            Int8           | 127;-128;007;1.0 | 128;1.5
            UInt64         | 0;18446744073709551615 | -1
            Date           | 2024-02-29;1970-01-01;2024-01-31 00:00:00 | 2023-02-29;1969-12-31;2149-06-07
            DateTime('Europe/Oslo') | 2024-01-31T12:00:00Z;2024-01-31 12:00:00-03:30;2024-01-31 12:00:00 | 1969-12-31T00:00:00Z;2024-01-31T12:00:00.5Z
            Nullable(DateTime64(3)) | 2024-01-31T12:00:00.25+01;1960-01-31T12:00:00.250000Z | 2024-01-31T12:00:00.0001Z
            """)
    void aVectorOfTextGivesTheBytesThatItsValuesDo(String type, String fitting, String misfits) {
        ColumnCodec codec = EXACT.of(ColumnType.parse(type)).orElseThrow();
        List<String> texts = List.of((fitting + ";" + misfits).split(";", -1));
        VectorBuilder vector = new VectorBuilder(DataType.TEXT);
        texts.forEach(vector::add);

        CellEncoder encoder = codec.encoderOf(vector.build());

        for (int index = 0; index < texts.size(); index++) {
            ByteSink actual = new ByteSink(0);
            boolean fits = index < fitting.split(";", -1).length;
            assertThat(encoder.write(index, actual)).as(texts.get(index)).isEqualTo(fits);
            if (fits) {
                ByteSink expected = new ByteSink(0);
                codec.write(texts.get(index), expected);
                assertThat(actual.toArray()).as(texts.get(index)).isEqualTo(expected.toArray());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "DateTime64(3), 1960-01-31T12:00:00.250Z, true",
        "DateTime64(3), 2024-01-31T12:00:00.000001Z, false",
        "DateTime, 2024-01-31T12:00:00Z, true",
        "DateTime, 1969-12-31T23:59:59Z, false"
    })
    void aVectorOfNanosecondsFitsACoarserColumnOnlyExactly(String type, Instant instant, boolean fits) {
        ColumnCodec codec = EXACT.of(ColumnType.parse(type)).orElseThrow();
        VectorBuilder vector = new VectorBuilder(DataType.instant(9));
        vector.add(instant);
        ByteSink out = new ByteSink(0);

        boolean written = codec.encoderOf(vector.build()).write(0, out);

        assertThat(written ? codec.read(new ByteSource(out.toArray())) : null).isEqualTo(fits ? instant : null);
    }

    @Test
    void anOlderServerHoldsFewerYears() {
        LocalDateTime old = LocalDateTime.of(1850, 6, 1, 0, 0);

        assertThat(roundTrip(EXACT, "DateTime64(6)", old)).isEqualTo(old.toInstant(ZoneOffset.UTC));
        assertThat(unencodable(ColumnCodecs.exact(ZoneOffset.UTC, false), "DateTime64(6)", old))
                .hasMessageContaining("1900-01-01");
        assertThat(unencodable(EXACT, "DateTime64(9)", LocalDate.of(2263, 1, 1)))
                .hasMessageContaining("2262-04-11");
    }

    static Stream<Arguments> misfits() {
        return Stream.of(
                Arguments.of("String", "\uD800", "valid Unicode"),
                Arguments.of("String", null, "NULL"),
                Arguments.of("Int32", "1e999999999", "exponent"),
                Arguments.of("Int32", new BigDecimal("1.5"), "whole number"),
                Arguments.of("Decimal(10, 2)", Double.NaN, "not finite"),
                Arguments.of("Float32", 0.123456789, "more digits"),
                Arguments.of("Bool", 2L, "true nor false"),
                Arguments.of("Date", "2025-02-30", "not a date"),
                Arguments.of("Date", LocalDateTime.of(2025, 1, 1, 0, 1), "time of day"),
                Arguments.of("DateTime", 1_700_000_000L, "not a date"),
                Arguments.of("FixedString(1)", "é", "longer"),
                Arguments.of("Enum8('a' = 1)", "A", "labels"),
                Arguments.of("UUID", "1-1-1-1-1", "not a UUID"),
                Arguments.of("IPv4", "localhost", "not an IP address"),
                Arguments.of("Array(Int8)", null, "NULL"),
                Arguments.of("Array(Int8)", "[1] [2]", "not JSON"),
                Arguments.of("Tuple(a Int8)", "{\"a\": 1, \"b\": 2}", "fields [a]"));
    }

    @Test
    void aNegativeZeroThatComesAsTextKeepsItsSign() {
        assertThat(roundTrip(EXACT, "Float64", "-0.0")).isEqualTo(-0.0);
        assertThat(roundTrip(
                        EXACT, "Tuple(Float64, Float32, Float64, Int8, Decimal(3, 1))", "[-0.0, -0, 0.0, -0, -0.0]"))
                .isEqualTo(List.of(-0.0, -0.0f, 0.0, 0L, new BigDecimal("0.0")));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void aValueThatWouldChangeIsRefused(String type, Object value, String reason) {
        assertThat(unencodable(EXACT, type, value)).hasMessageContaining(reason);
    }

    @Test
    void aPolicyAppliesInsideArraysButNeverToAValueOfTheWrongKind() {
        AtomicInteger changed = new AtomicInteger();
        ColumnCodecs nulling = EXACT.withPolicy(OutOfRange.NULL, changed::incrementAndGet);

        assertThat(roundTrip(nulling, "Array(Nullable(Int8))", List.of(1L, 300L)))
                .isEqualTo(Arrays.asList(1L, null));
        assertThat(changed).hasValue(1);
        assertThat(unencodable(nulling, "Nullable(Int8)", "abc")).hasMessageContaining("not a number");
    }

    static Stream<Arguments> infinities() {
        return Stream.of(
                Arguments.of(LocalDate.MIN, LocalDate.MAX),
                Arguments.of(LocalDateTime.MIN, LocalDateTime.MAX),
                Arguments.of(Instant.MIN, Instant.MAX));
    }

    @ParameterizedTest
    @MethodSource("infinities")
    void infinityIsOutOfRangeForEveryTimeTypeAndSpeltOutAsText(Object minus, Object plus) {
        ColumnCodecs clamping = EXACT.withPolicy(OutOfRange.CLAMP, () -> {});
        Map.of(
                        "Date32", List.of("1900-01-01", "2299-12-31"),
                        "DateTime('Asia/Kolkata')", List.of("1970-01-01T00:00:00Z", "2106-02-07T06:28:15Z"),
                        "DateTime64(6, 'America/Chicago')",
                                List.of("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"))
                .forEach((type, ends) -> {
                    assertThat(unencodable(EXACT, type, plus)).hasMessageContaining("is not between");
                    assertThat(roundTrip(clamping, type, minus)).hasToString(ends.get(0));
                    assertThat(roundTrip(clamping, type, plus)).hasToString(ends.get(1));
                    assertThat(roundTrip(EXACT.withPolicy(OutOfRange.NULL, () -> {}), "Nullable(" + type + ")", minus))
                            .isNull();
                });
        assertThat(roundTrip(EXACT, "String", List.of(minus, plus)))
                .isEqualTo(Bytes.ofUtf8("[\"-infinity\",\"infinity\"]"));
    }

    @Test
    void aFloatIsSpeltAsAQuerySpellsIt() {
        assertThat(Stream.of(
                        1e10,
                        2e23,
                        0.1f,
                        -0.0,
                        Double.NaN,
                        List.of(1.0, 1e-7, Double.NEGATIVE_INFINITY),
                        Map.of(1e10, 1e10f)))
                .map(value -> ((Bytes) roundTrip(EXACT, "String", value)).asUtf8())
                .containsExactly(
                        "10000000000",
                        "2e23",
                        "0.1",
                        "-0",
                        "nan",
                        "[1,1e-7,\"-inf\"]",
                        "{\"10000000000\":10000000000}");
        assertThat((BigDecimal) roundTrip(EXACT, "Decimal(38, 0)", 2e23)).isEqualByComparingTo("2e23");
    }
}
