package io.penstock.spi.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OptionTest {
    enum Delivery {
        AT_LEAST_ONCE,
        ONE_WAY {
            @Override
            public String toString() {
                return "one+way";
            }
        }
    }

    @Test
    void anIntegerTakesItsBoundsAndNothingThatWouldWrapIntoThem() {
        Option<Integer> lanes = Option.integer("lanes", 1, 8, "Lanes.");

        assertThat(Stream.of(1L, 8L).map(lanes::convert)).containsExactly(1, 8);
        for (long outside : new long[] {0, 9, (1L << 32) + 1}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> lanes.convert(outside))
                    .withMessage("must be from 1 to 8");
        }
    }

    @Test
    void aChoiceIsSpeltWithHyphensAndTakenInAnyLetterCase() {
        Option<Delivery> delivery = Option.choice("delivery", Delivery.class, "Delivery.");

        assertThat(delivery.convert("At-Least-ONCE")).isEqualTo(Delivery.AT_LEAST_ONCE);
        assertThat(delivery.convert("one+way")).isEqualTo(Delivery.ONE_WAY);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> delivery.convert("twice"))
                .withMessage("must be one of at-least-once, one+way");
    }

    @Test
    void durationsAndSizesMustBeAboveZero() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Option.duration("wait", "Wait.").convert(Duration.ofNanos(999_999)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Option.size("bytes", "Bytes.").convert(0L));
    }

    @Test
    void aDefaultIsShownAsAUserWouldWriteIt() {
        assertThat(Option.duration("a", "A.")
                        .withDefault(Duration.ofSeconds(90))
                        .defaultText())
                .contains("90s");
        assertThat(Option.duration("a", "A.")
                        .withDefault(Duration.ofMinutes(120))
                        .defaultText())
                .contains("2h");
        assertThat(Option.size("a", "A.").withDefault(64L << 20).defaultText()).contains("64MiB");
        assertThat(Option.textList("a", "A.")
                        .withDefault(List.of("*", "", "\\N"))
                        .defaultText())
                .contains("[\"*\", \"\", \"\\\\N\"]");
    }

    @Test
    void aParserAppliesToTheDefaultTooAndKeepsASecretSecret() {
        Option<Integer> length =
                Option.text("a", "A.").holdingSecrets().withDefault("abc").map(String::length);

        assertThat(Settings.of(Map.of()).get(length)).isEqualTo(3);
        assertThat(length.defaultText()).contains("abc");
        assertThat(length.isSecret()).isTrue();
    }

    @Test
    void aSecretShowsOnlyWhenRevealed() {
        Secret secret = Option.secret("password", "Password.").convert("hunter2");

        assertThat(secret).hasToString("***");
        assertThat(secret.reveal()).isEqualTo("hunter2");
    }
}
