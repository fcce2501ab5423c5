package io.penstock.runtime.context;

import io.penstock.runtime.config.RuntimeOptions;
import io.penstock.spi.option.Settings;
import java.time.Duration;

/** What one part's {@code retry} keys say of when to try again, and when to give up. */
public record RetrySchedule(Settings settings) {
    public Duration delayAfter(int failures) {
        long first = settings.get(RuntimeOptions.RETRY_INITIAL_DELAY).toMillis();
        long longest =
                Math.max(first, settings.get(RuntimeOptions.RETRY_MAX_DELAY).toMillis());
        double grown = first * Math.pow(settings.get(RuntimeOptions.RETRY_MULTIPLIER), failures - 1);
        return Duration.ofMillis(Math.min(longest, (long) grown));
    }

    /** Whether the pipeline file says when to give up. */
    boolean hasOwnLimit() {
        return settings.isSet(RuntimeOptions.RETRY_TIMEOUT) || settings.isSet(RuntimeOptions.RETRY_MAX_ATTEMPTS);
    }

    /** Whether the limits that the pipeline file sets allow another attempt, after so many failures in so long a time. */
    public boolean allowsMore(int failures, Duration lasted) {
        return failures < settings.find(RuntimeOptions.RETRY_MAX_ATTEMPTS).orElse(Integer.MAX_VALUE)
                && !(settings.isSet(RuntimeOptions.RETRY_TIMEOUT)
                        && lasted.compareTo(settings.get(RuntimeOptions.RETRY_TIMEOUT)) >= 0);
    }
}
