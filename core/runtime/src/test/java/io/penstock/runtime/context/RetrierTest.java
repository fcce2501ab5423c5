package io.penstock.runtime.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class RetrierTest {
    private final StopSignal stop = new StopSignal();
    private final AtomicLong retries = new AtomicLong();
    private final List<Boolean> attempts = new ArrayList<>();

    private Retrier retrier(Map<String, Object> keys) {
        return new Retrier(
                Settings.of(keys).withFallback(Settings.of(Map.of("retry.initial-delay", Duration.ofMillis(1)))),
                stop,
                failure -> retries.incrementAndGet());
    }

    private Function<Boolean, String> failing(int times, PenstockException failure) {
        return repeat -> {
            attempts.add(repeat);
            if (attempts.size() <= times) {
                throw failure;
            }
            return "done";
        };
    }

    @Test
    void repeatsATransientFailureAndSaysThatItIsARepeat() {
        assertThat(retrier(Map.of()).call(failing(4, PenstockException.transientFailure("busy"))))
                .isEqualTo("done");
        assertThat(attempts).containsExactly(false, true, true, true, true);
        assertThat(retries).hasValue(4);
    }

    @ParameterizedTest
    @EnumSource(names = "TRANSIENT", mode = EnumSource.Mode.EXCLUDE)
    void repeatsNoOtherKind(PenstockException.Kind kind) {
        assertThatThrownBy(() -> retrier(Map.of()).call(failing(1, new PenstockException(kind, "no"))))
                .hasMessage("no");
    }

    @Test
    void givesUpAfterTheMostAttempts() {
        assertThatThrownBy(() -> retrier(Map.of("retry.max-attempts", 3L))
                        .call(failing(9, PenstockException.transientFailure("busy"))))
                .hasMessage("busy");
        assertThat(attempts).hasSize(3);
    }

    @Test
    void givesUpWhenItsTimeIsOver() {
        Retrier retrier = retrier(Map.of("retry.timeout", Duration.ofMillis(20)));

        assertThatThrownBy(() -> retrier.call(failing(Integer.MAX_VALUE, PenstockException.transientFailure("busy"))))
                .hasMessage("busy");
    }

    @Test
    void waitsLongerEachTimeUpToALimit() {
        RetrySchedule schedule = new RetrySchedule(Settings.of(Map.of(
                "retry.initial-delay",
                Duration.ofMillis(1),
                "retry.multiplier",
                3.0,
                "retry.max-delay",
                Duration.ofMillis(20))));

        assertThat(Stream.of(1, 2, 3, 4, 5_000)
                        .map(failures -> schedule.delayAfter(failures).toMillis()))
                .containsExactly(1L, 3L, 9L, 20L, 20L);
    }

    @Test
    void aStopCutsTheWaitShortAndLeavesOneLastAttempt() {
        Retrier patient = new Retrier(
                Settings.of(Map.of("retry.initial-delay", Duration.ofMinutes(1))), stop, failure -> stop.raise());

        assertThatThrownBy(() -> patient.call(failing(9, PenstockException.transientFailure("busy"))))
                .hasMessage("busy");
        assertThat(attempts).containsExactly(false, true);
    }

    @Test
    void aFailureThatHasHadItsRetriesGetsNoMoreFromTheCallAroundIt() {
        Retrier retrier = retrier(Map.of("retry.max-attempts", 3L));
        Function<Boolean, String> inner = failing(9, PenstockException.transientFailure("busy"));

        assertThatThrownBy(() -> retrier.repeat(() -> retrier.call(inner)))
                .hasMessage("busy")
                .matches(Retrier::hasReachedOwnLimit);
        assertThat(attempts).hasSize(3);
    }
}
