package io.penstock.runtime.table;

import com.google.common.collect.Comparators;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;

/** When each suspended table is next tried. It is not saved, since a start tries them all. */
final class SuspensionRetries {
    private static final Duration FIRST_DELAY = Duration.ofSeconds(5);
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(5);

    /** A try may read most of a table before it fails, so tries take at most a fifth of the time. */
    private static final int REST_PER_WORK = 4;

    /** How often new copies may meet the same fault before the table is suspended. */
    private static final int MOST_REPAIRS = 3;

    private record Tries(int failures, String reason, int repeats, Instant began, Instant due) {}

    private final InstantSource clock;
    private final Map<TableName, Tries> tries = new HashMap<>();

    SuspensionRetries(InstantSource clock) {
        this.clock = clock;
    }

    void failed(TableName table, String reason) {
        Instant now = clock.instant();
        Tries last = tries.getOrDefault(table, new Tries(0, reason, 0, now, now));
        Duration backOff =
                Comparators.min(FIRST_DELAY.multipliedBy(1L << Math.min(last.failures(), 10)), LONGEST_DELAY);
        Duration rest = Duration.between(last.began(), now).multipliedBy(REST_PER_WORK);
        tries.put(
                table,
                new Tries(
                        last.failures() + 1,
                        reason,
                        last.reason().equals(reason) ? last.repeats() + 1 : 1,
                        now,
                        now.plus(Comparators.max(backOff, rest))));
    }

    void postpone(TableName table) {
        Instant now = clock.instant();
        tries.computeIfPresent(
                table,
                (name, last) -> new Tries(
                        last.failures(),
                        last.reason(),
                        last.repeats(),
                        now,
                        now.plus(Duration.between(last.began(), last.due()))));
    }

    /** Notes that the table's rows are being read again. */
    void began(TableName table) {
        tries.computeIfPresent(
                table,
                (name, last) -> new Tries(last.failures(), last.reason(), last.repeats(), clock.instant(), last.due()));
    }

    void succeeded(TableName table) {
        tries.remove(table);
    }

    boolean isDue(TableName table) {
        Tries last = tries.get(table);
        return last == null || !clock.instant().isBefore(last.due());
    }

    boolean keepsFailing(TableName table, String reason) {
        Tries last = tries.get(table);
        return last != null && last.reason().equals(reason) && last.repeats() >= MOST_REPAIRS;
    }
}
