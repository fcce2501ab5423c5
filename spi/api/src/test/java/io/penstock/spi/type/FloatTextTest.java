package io.penstock.spi.type;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FloatTextTest {
    /** Java 17 gives more digits than are needed for 2e23 and 2^-44, and every JDK does for 5e-324. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "-0",
                "1",
                "-1.5",
                "0.000001",
                "1e-7",
                "10000000000",
                "100000000000000000000",
                "1e21",
                "2e23",
                "5.684341886080802e-14",
                "0.30000000000000004",
                "5e-324",
                "1.7976931348623157e308"
            })
    void aDoubleHasItsFewestDigits(String text) {
        assertThat(FloatText.of(Double.valueOf(text))).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1", "16777216", "100000000000", "1e-45", "3.4028235e38"})
    void aFloatHasItsOwnDigitsAndNotThoseOfADouble(String text) {
        assertThat(FloatText.of(Float.valueOf(text))).isEqualTo(text);
    }

    @Test
    void everyTextGivesItsNumberBack() {
        new Random(1)
                .longs(2000)
                .mapToDouble(Double::longBitsToDouble)
                .filter(Double::isFinite)
                .forEach(number ->
                        assertThat(Double.parseDouble(FloatText.of(number))).isEqualTo(number));
    }
}
