package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ManglerTest {
    private final Mangler mangler = new Mangler(300, IllegalArgumentException.class::isInstance);

    @Test
    void passesAParserThatRefusesInItsOwnWay() {
        Set<String> seen = new HashSet<>();
        mangler.mangleTexts(List.of("12"), text -> {
            seen.add(text);
            Long.parseLong(text);
        });
        assertThat(seen).contains("12", "", "-1");
    }

    @Test
    void namesAnyOtherFailureWithItsShortestInput() {
        assertThatThrownBy(() -> mangler.mangleTexts(List.of("a b"), text -> text.charAt(2)))
                .hasMessageContainingAll("StringIndexOutOfBoundsException at", "ManglerTest", " for \"");
    }

    @Test
    void namesAnAllocationThatTheInputDoesNotExplain() {
        Set<byte[]> kept = new HashSet<>();
        assertThatThrownBy(() -> mangler.mangleBytes(List.of(new byte[] {1}), bytes -> {
                    if (bytes.length == 0 && kept.isEmpty()) {
                        kept.add(new byte[70 << 20]);
                    }
                }))
                .hasMessageContaining("A huge allocation");
    }
}
