package io.penstock.clickhouse.rollup;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.Metrics;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.WriterContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The rollups that have failed, and when each is to be tried again. It tells the runtime of each change. Safe to use from several threads. */
final class RollupSuspensions {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    private record Suspension(String reason, Duration delay, long sinceNanos) {
        boolean isDue() {
            return System.nanoTime() - sinceNanos >= delay.toNanos();
        }
    }

    private final Map<TableId, Suspension> byView = new ConcurrentHashMap<>();
    private final Map<String, Optional<PenstockException>> reported = new HashMap<>();
    private final WriterContext context;

    RollupSuspensions(WriterContext context) {
        this.context = context;
    }

    /** Each failure in a row doubles the wait. */
    void add(TableId view, PenstockException failure) {
        byView.compute(
                view,
                (unused, earlier) -> new Suspension(
                        failure.getMessage(),
                        earlier == null
                                ? FIRST_WAIT
                                : Comparators.min(earlier.delay().multipliedBy(2), LONGEST_WAIT),
                        System.nanoTime()));
        report(view, Optional.of(failure));
    }

    void lift(TableId view) {
        byView.remove(view);
        report(view, Optional.empty());
    }

    /** The rollup no longer exists. */
    synchronized void remove(TableId view) {
        byView.remove(view);
        reported.remove(view.toString());
        context.reportRollups(Map.copyOf(reported));
    }

    private synchronized void report(TableId view, Optional<PenstockException> failure) {
        reported.put(view.toString(), failure);
        context.reportRollups(Map.copyOf(reported));
        Metrics metrics = context.metrics();
        metrics.describe("rollup_suspended", "1 while a rollup is suspended, else 0.");
        metrics.gauge("rollup_suspended", () -> has(view) ? 1 : 0, "rollup", view.toString());
    }

    boolean has(TableId view) {
        return byView.containsKey(view);
    }

    boolean isFor(TableId view, String reason) {
        return Optional.ofNullable(byView.get(view)).map(Suspension::reason).equals(Optional.of(reason));
    }

    boolean hasRetryDue() {
        return !byView.isEmpty() && byView.values().stream().anyMatch(Suspension::isDue);
    }

    /** The views that are to be tried again now, and so not again for a while. */
    Set<TableId> takeRetriesDue() {
        Set<TableId> due =
                Set.copyOf(Maps.filterValues(byView, Suspension::isDue).keySet());
        due.forEach(view -> byView.computeIfPresent(
                view, (unused, old) -> new Suspension(old.reason(), old.delay(), System.nanoTime())));
        return due;
    }
}
