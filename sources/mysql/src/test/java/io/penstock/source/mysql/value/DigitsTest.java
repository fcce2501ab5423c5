package io.penstock.source.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DigitsTest {
    @Test
    void aRealHasTheBitsThatJavasParserGivesIt() {
        Random random = new Random(1);
        Stream<String> generated = Stream.generate(
                        () -> BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(18)))
                .limit(50_000)
                .map(BigDecimal::toPlainString);

        Stream.concat(Stream.of("0", "-0", "1e-7", "-1.5e300", "999999999999999", "9007199254740993"), generated)
                .forEach(text -> assertThat((Object) Digits.real(text.getBytes(US_ASCII)))
                        .as(text)
                        .isEqualTo(Double.valueOf(text)));
    }
}
