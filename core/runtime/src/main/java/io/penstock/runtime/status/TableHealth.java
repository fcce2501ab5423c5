package io.penstock.runtime.status;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import io.penstock.runtime.metrics.RegistryMetrics;
import io.penstock.runtime.metrics.RuntimeMetric;
import io.penstock.runtime.table.TableEntry;
import io.penstock.runtime.table.TableLedger;
import io.penstock.runtime.table.TableState;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the states of the tables and rollups as metrics and in words. Any thread may call it. */
public final class TableHealth {
    private static final int MOST_NAMED = 10;

    /** A rollup that its target cannot keep up, and why. */
    public record SuspendedRollup(
            String name, String reason, @Nullable String remedy) {
        private String headline() {
            return "the rollup " + name + " is suspended";
        }
    }

    private final RegistryMetrics metrics;
    private final Map<String, Map<String, Optional<PenstockException>>> rollupsByTarget = new ConcurrentHashMap<>();
    private final Set<TableName> measured = ConcurrentHashMap.newKeySet();
    private final Set<TableName> timed = ConcurrentHashMap.newKeySet();
    private volatile TableLedger ledger = new TableLedger(Optional.empty());

    TableHealth(RegistryMetrics metrics) {
        this.metrics = metrics;
        for (TableState state : TableState.values()) {
            metrics.gauge(
                    RuntimeMetric.TABLES.key(),
                    () -> ledger.where(entry -> entry.state() == state).count(),
                    "state",
                    Option.spell(state));
        }
    }

    void watch(TableLedger latest) {
        ledger = latest;
    }

    /** Gives each table that is polled, or has needed attention, gauges of its own. */
    void sample() {
        ledger.polled().all().keySet().stream()
                .filter(timed::add)
                .forEach(table -> metrics.gauge(
                        RuntimeMetric.TABLE_POLL_LAG_SECONDS.key(), () -> pollLag(table), "table", table.toString()));
        ledger.where(entry -> entry.isSuspended() || differs(entry.name()))
                .map(TableEntry::name)
                .filter(measured::add)
                .forEach(table -> {
                    gauge(
                            RuntimeMetric.TABLE_SUSPENDED,
                            table,
                            () -> ledger.find(table)
                                    .filter(TableEntry::isSuspended)
                                    .isPresent());
                    gauge(RuntimeMetric.TABLE_DIFFERS, table, () -> differs(table));
                });
    }

    private long pollLag(TableName table) {
        return ledger.polled()
                .polledAt(table)
                .map(moment -> Duration.between(moment, Instant.now()).toSeconds())
                .orElse(0L);
    }

    private boolean differs(TableName table) {
        return !ledger.audits().of(table).difference().isEmpty();
    }

    private void gauge(RuntimeMetric metric, TableName table, BooleanSupplier value) {
        metrics.gauge(metric.key(), () -> value.getAsBoolean() ? 1 : 0, "table", table.toString());
    }

    List<PipelineStatus.TableStatus> tables() {
        return PipelineStatus.TableStatus.of(ledger);
    }

    /** Takes a target's latest {@linkplain io.penstock.spi.writer.WriterContext#reportRollups report}. */
    public void rollupsOf(String target, Map<String, Optional<PenstockException>> report) {
        rollupsByTarget.put(target, Map.copyOf(report));
    }

    private Stream<Map.Entry<String, Optional<PenstockException>>> reportedRollups() {
        return rollupsByTarget.values().stream().flatMap(report -> report.entrySet().stream());
    }

    /** Whether each rollup is suspended, by its name. */
    public SortedMap<String, Boolean> rollups() {
        return reportedRollups()
                .collect(toMap(
                        Map.Entry::getKey, rollup -> rollup.getValue().isPresent(), Boolean::logicalOr, TreeMap::new));
    }

    public List<SuspendedRollup> suspendedRollups() {
        return reportedRollups()
                .sorted(Map.Entry.comparingByKey())
                .flatMap(rollup -> rollup.getValue().stream()
                        .map(cause -> new SuspendedRollup(
                                rollup.getKey(),
                                PipelineStatus.shortened(cause.getMessage()),
                                cause.remedy().orElse(null))))
                .toList();
    }

    /** A line for each table or rollup that needs attention, with its cause and remedy. */
    public List<String> problems() {
        Stream<String> ofRollups =
                suspendedRollups().stream().map(rollup -> problem(rollup.headline(), rollup.reason(), rollup.remedy()));
        Stream<String> ofTables = tables().stream()
                .filter(PipelineStatus.TableStatus::needsAttention)
                .map(table -> problem(headlineOf(table), table.reason(), table.remedy()));
        return Stream.concat(ofTables, ofRollups).toList();
    }

    private static String headlineOf(PipelineStatus.TableStatus table) {
        return table.name() + (table.state() == TableState.SUSPENDED ? " is suspended" : " differs");
    }

    private static String problem(String headline, @Nullable String reason, @Nullable String remedy) {
        return (headline + ": " + reason + ". " + Strings.nullToEmpty(remedy)).strip();
    }

    /** Empty if nothing needs attention. */
    Optional<String> summaryOf(List<PipelineStatus.TableStatus> tables) {
        Stream<String> ofTables = tables.stream()
                .filter(PipelineStatus.TableStatus::needsAttention)
                .map(TableHealth::headlineOf);
        // A status lists each table with its reason, but no rollups.
        Stream<String> ofRollups =
                suspendedRollups().stream().map(rollup -> rollup.headline() + " (" + rollup.reason() + ")");
        List<String> names = Stream.concat(ofTables, ofRollups).toList();
        return Optional.of(String.join(", ", Iterables.limit(names, MOST_NAMED))
                        + (names.size() > MOST_NAMED
                                ? ", and " + (names.size() - MOST_NAMED) + " more need attention"
                                : ""))
                .filter(text -> !names.isEmpty());
    }
}
