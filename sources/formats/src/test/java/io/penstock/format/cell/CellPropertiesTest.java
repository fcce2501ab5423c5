package io.penstock.format.cell;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

/** Holds the hand-written parsers to the JDK's, and guesses to their promise. */
class CellPropertiesTest {
    private static Object parse(DataType type, String text) {
        return ColumnParserTest.parser(type, false, Map.of()).parse(Cell.of(text, CellSyntax.BARE));
    }

    private static Optional<Object> tryParse(DataType type, String text) {
        try {
            return Optional.of(parse(type, text));
        } catch (UnparsableCellException refused) {
            return Optional.empty();
        }
    }

    @Property(seed = "1", tries = 3000)
    void everyPrintedDoubleAndFloatComesBack(@ForAll long seed) {
        Random random = new Random(seed);
        for (double value : List.of(Double.longBitsToDouble(random.nextLong()), random.nextDouble() * 1000)) {
            assertThat(parse(DataType.FLOAT64, Double.toString(value))).isEqualTo(value);
            assertThat(parse(DataType.FLOAT32, Float.toString((float) value))).isEqualTo((float) value);
        }
    }

    @Property(seed = "2", tries = 5000)
    void aDoubleIsTakenOnlyIfItPrintsAsWritten(@ForAll("numerals") String text) {
        assertThat(tryParse(DataType.FLOAT64, text))
                .isEqualTo(Optional.of(Double.parseDouble(text)).filter(nearest -> printsAs(nearest, text)));
    }

    /** Whether the value gives the text when rounded to as many digits, or in its shortest form, or in Java's. */
    private static boolean printsAs(double value, String text) {
        BigDecimal written = new BigDecimal(text).stripTrailingZeros();
        BigDecimal error = new BigDecimal(value).subtract(written).abs();
        return error.add(error).compareTo(written.ulp()) < 0
                || Stream.of(NumberOutput.toString(value, true), Double.toString(value))
                        .anyMatch(printed -> new BigDecimal(printed).compareTo(written) == 0);
    }

    @Property(seed = "3", tries = 5000)
    void decimalsAndIntegersAgreeWithBigDecimal(
            @ForAll("numerals") String text,
            @ForAll @IntRange(min = 1, max = 30) int whole,
            @ForAll @IntRange(max = 12) int scale) {
        BigDecimal written = new BigDecimal(text).stripTrailingZeros();

        assertThat(tryParse(DataType.decimal(whole + scale, scale), text))
                .isEqualTo(Optional.of(written)
                        .filter(value -> value.scale() <= scale && value.abs().compareTo(BigDecimal.TEN.pow(whole)) < 0)
                        .map(value -> value.setScale(scale)));
        assertThat(tryParse(DataType.INT64, text))
                .isEqualTo(Optional.of(written)
                        .filter(value ->
                                value.scale() <= 0 && value.toBigInteger().bitLength() < 64)
                        .map(BigDecimal::longValueExact));
    }

    @Property(seed = "4", tries = 2000)
    void timestampsAgreeWithJavaTime(
            @ForAll @LongRange(min = -60_000_000_000L, max = 250_000_000_000L) long second,
            @ForAll @IntRange(max = 999_999_999) int nano,
            @ForAll @IntRange(min = -1080, max = 1080) int offsetMinutes) {
        OffsetDateTime time =
                Instant.ofEpochSecond(second, nano).atOffset(ZoneOffset.ofTotalSeconds(offsetMinutes * 60));

        assertThat(parse(DataType.instant(9), time.toString())).isEqualTo(time.toInstant());
        assertThat(parse(DataType.timestamp(9), time.toLocalDateTime().toString()))
                .isEqualTo(time.toLocalDateTime());
        assertThat(parse(DataType.DATE, time.toLocalDate().toString())).isEqualTo(time.toLocalDate());
    }

    @Property(seed = "5", tries = 3000)
    void damagedTextIsAValueOrAMisfitAndNothingElse(@ForAll("damaged") String text) {
        for (DataType type : List.of(
                DataType.INT64, DataType.FLOAT32, DataType.decimal(9, 2), DataType.instant(3), DataType.time(0))) {
            tryParse(type, text)
                    .ifPresent(
                            value -> assertThat(value).isInstanceOf(type.kind().valueClass()));
        }
    }

    @Property(seed = "6", tries = 5000)
    void aGuessedTypeTakesItsWholeSampleAndKeepsEachValue(@ForAll("samples") List<String> sample) {
        ValueNotation notation = new ValueNotation(Settings.of(Map.of()), List.of(""));
        TypeGuess guess = new TypeGuess(notation);
        sample.forEach(text -> guess.add(Cell.of(text, CellSyntax.BARE), () -> "here"));
        Column column = Column.nullable("c", guess.type(SampleConventions.UNKNOWN));
        ColumnParser parser = new ColumnParser(
                guess.notationFor(column, SampleConventions.UNKNOWN)
                        .applyTo(InputColumn.of(column, InputColumn.Basis.GUESSED)),
                notation);

        for (String text : sample) {
            Object value = parser.parse(Cell.of(text, CellSyntax.BARE));
            if (value instanceof Double number) {
                assertThat(printsAs(number, text))
                        .as("%s prints as %s", number, text)
                        .isTrue();
            } else if (value instanceof BigDecimal number) {
                assertThat(number).isEqualByComparingTo(text);
            } else {
                assertThat(value).hasToString(text);
            }
            assertThat(value instanceof String || !text.matches("\\+.*|-?0\\d.*"))
                    .isTrue();
        }
    }

    @Provide
    Arbitrary<String> numerals() {
        return Arbitraries.longs().map(Random::new).map(random -> {
            String fraction = random.nextBoolean() ? "" : "." + digits(random, 1 + random.nextInt(18));
            String exponent = random.nextInt(6) > 0 ? "" : "e" + (random.nextInt(40) - 20);
            return List.of("", "", "", "-", "-", "+").get(random.nextInt(6))
                    + digits(random, 1 + random.nextInt(random.nextBoolean() ? 3 : 21))
                    + fraction
                    + exponent;
        });
    }

    private static String digits(Random random, int count) {
        return random.ints(count, 0, 10).mapToObj(Integer::toString).collect(joining());
    }

    @Provide
    Arbitrary<List<String>> samples() {
        return Arbitraries.frequencyOf(
                        Tuple.of(4, numerals()),
                        Tuple.of(1, Arbitraries.of("0", "-0", "1.10", "1.1", "0.00", "true", "2024-01-02")))
                .list()
                .ofMinSize(1)
                .ofMaxSize(3);
    }

    @Provide
    Arbitrary<String> damaged() {
        return Arbitraries.longs().map(Random::new).map(random -> {
            StringBuilder text = new StringBuilder(List.of("2024-02-29T23:59:59.120+05:30", "-1234.50e+1", "12:30:05")
                    .get(random.nextInt(3)));
            text.setCharAt(random.nextInt(text.length()), "09-+.:eTZU/x".charAt(random.nextInt(12)));
            return text.substring(0, 1 + random.nextInt(text.length()));
        });
    }
}
