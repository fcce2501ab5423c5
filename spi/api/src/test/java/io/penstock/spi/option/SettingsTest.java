package io.penstock.spi.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.spi.PenstockException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingsTest {
    private static final Option<String> ENGINE =
            Option.text("engine", "Engine.").withDefault("Log");
    private static final Option<String> TTL = Option.text("ttl", "TTL.");

    @Test
    void tellsAValueThatWasGivenFromADefault() {
        assertThat(Settings.of(Map.of()).get(ENGINE)).isEqualTo("Log");
        assertThat(Settings.of(Map.of()).isSet(ENGINE)).isFalse();
        assertThat(Settings.of(Map.of("engine", "Log")).isSet(ENGINE)).isTrue();
        assertThat(Settings.of(Map.of()).find(TTL)).isEmpty();
    }

    @Test
    void aFallbackGivesOnlyTheMissingKeysEachWithItsOwnLine() {
        Settings outer = Settings.of(Map.of("engine", "Memory", "ttl", "day"))
                .located("a:1", Map.of("engine", "a:2", "ttl", "a:3"));
        Settings merged = Settings.of(Map.of("engine", "Null"))
                .located("a:5", Map.of("engine", "a:6"))
                .withFallback(outer);

        assertThat(List.of(merged.get(ENGINE), merged.get(TTL))).containsExactly("Null", "day");
        assertThat(merged.invalid(ENGINE, "is odd").place()).contains("a:6");
        assertThat(merged.invalid(TTL, "is odd").place()).contains("a:3");
    }

    @Test
    void aMissingKeyIsAConfigErrorAtItsObject() {
        PenstockException failure = catchThrowableOfType(
                PenstockException.class,
                () -> Settings.of(Map.of()).located("a:1", Map.of()).get(TTL));

        assertThat(failure).hasMessage("ttl is required");
        assertThat(failure.kind()).isEqualTo(PenstockException.Kind.CONFIG);
        assertThat(failure.place()).contains("a:1");
    }

    @Test
    void printsNoValue() {
        assertThat(Settings.of(Map.of("user", "me", "password", "hunter2"))).hasToString("[password, user]");
    }
}
