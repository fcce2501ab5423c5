package io.penstock.source.kafka.log;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.option.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GapsTest {
    @Test
    void aDeletedTopicStopsTheRunOnlyIfMessagesWereUnreadAndThatIsNotAllowed() {
        Gaps stopping = new Gaps(Settings.of(Map.of()), topic -> "");
        Gaps skipping = new Gaps(Settings.of(Map.of("on-gap", "skip")), topic -> "");

        assertThatThrownBy(() -> stopping.deleted("t", 3)).hasMessageContaining("t is gone, and its last 3 offsets");
        assertThatCode(() -> stopping.deleted("t", 0)).doesNotThrowAnyException();
        assertThatCode(() -> skipping.deleted("t", 3)).doesNotThrowAnyException();
    }
}
