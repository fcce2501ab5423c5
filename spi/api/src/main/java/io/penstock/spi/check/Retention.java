package io.penstock.spi.check;

import java.time.Duration;
import java.util.Optional;

/** How long a source's log should be kept, so that all sources judge it alike. */
public final class Retention {
    /** What a fix should set. */
    public static final Duration ADVISED = Duration.ofDays(7);

    /** A pipeline that fails on a Friday should be able to go on after the weekend. */
    private static final Duration LEAST = Duration.ofDays(3);

    private Retention() {}

    /** A warning if a log is kept for too short a time. The log starts its sentence: "The binary log". */
    public static Optional<Finding> judge(String log, Duration kept) {
        String time = kept.toHours() < 2 ? kept.toMinutes() + " min" : kept.toHours() + " h";
        return kept.compareTo(LEAST) >= 0
                ? Optional.empty()
                : Optional.of(Finding.warning(log + " is kept for " + time
                        + ". A pipeline that falls further behind has to be loaded again"));
    }
}
