package io.penstock.clickhouse.table;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.config.Family;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.sql.Expressions;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Finding;
import io.penstock.spi.option.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Finds out for how long a table recognises a repeated insert, and says what follows from that before any row is written. */
public final class Deduplication {
    static final String SECONDS_SETTING = "replicated_deduplication_window_seconds";

    private static final long TEN_YEARS_IN_SECONDS = 315_360_000;

    /** The setting with which a replicated table forgets inserts only by their number. */
    public static final String FOR_GOOD = SECONDS_SETTING + " = " + TEN_YEARS_IN_SECONDS;

    /** What a repeated insert does to a table that does not recognise it. */
    public enum Harm {
        NONE,
        /** Rows are there twice, which a user can see and mend. */
        DUPLICATES,
        /** Sums or signs are wrong for good. */
        CORRUPTION
    }

    /**
     * What a table remembers of past inserts.
     *
     * @param parts how many parts; 0 when it remembers nothing
     * @param seconds for how long; 0 for no limit
     */
    public record Window(long parts, long seconds) {}

    private final Queries queries;
    private final Tables tables;

    private final Supplier<Map<String, String>> serverDefaults = Suppliers.memoize(this::readDefaults);

    public Deduplication(Queries queries, Tables tables) {
        this.queries = queries;
        this.tables = tables;
    }

    static String windowSetting(EngineName engine) {
        return engine.usesKeeper() ? "replicated_deduplication_window" : "non_replicated_deduplication_window";
    }

    public static boolean remembersForGood(Definition table) {
        return Long.parseLong(Expressions.unquote(table.settings().getOrDefault(SECONDS_SETTING, "0")))
                >= TEN_YEARS_IN_SECONDS;
    }

    /** The window that commits must stay within: the smallest among the table and those that its views feed. */
    public Window check(TargetTable table, Harm harm, Settings settings, Consumer<Finding> findings) {
        List<Window> windows = new ArrayList<>();
        check(table, harm, settings, windows, new HashSet<>(), findings);
        // With at-least-once, a commit that is too old to be recognised is sent all the same.
        boolean exact = settings.get(TableOptions.DELIVERY) == TableOptions.Delivery.EXACTLY_ONCE;
        return new Window(least(windows, Window::parts), exact ? least(windows, Window::seconds) : 0);
    }

    private static long least(List<Window> windows, ToLongFunction<Window> limit) {
        return windows.stream()
                .mapToLong(limit)
                .filter(value -> value > 0)
                .min()
                .orElse(0);
    }

    private void check(
            TargetTable table,
            Harm harm,
            Settings settings,
            List<Window> windows,
            Set<TableId> visited,
            Consumer<Finding> findings) {
        if (!visited.add(table.id())) {
            return;
        }
        if (harm != Harm.NONE) {
            Window window = windowOf(table.definition());
            windows.add(window);
            if (window.parts() == 0 && settings.get(TableOptions.DELIVERY) == TableOptions.Delivery.EXACTLY_ONCE) {
                findings.accept(lackOfWindow(table, harm, visited.size() > 1));
            }
        }
        for (TableId view : table.views()) {
            tables.destinationOf(view)
                    .ifPresent(
                            fed -> check(fed, harmTo(fed.definition().family()), settings, windows, visited, findings));
        }
    }

    /** For a table that gets rows as they come, with no versions or deletes of Penstock's. */
    public static Harm harmTo(Family family) {
        return switch (family) {
            case REPLACING, COALESCING -> Harm.NONE;
            case COLLAPSING, VERSIONED_COLLAPSING, SUMMING, AGGREGATING -> Harm.CORRUPTION;
            default -> Harm.DUPLICATES;
        };
    }

    private static Finding lackOfWindow(TargetTable table, Harm harm, boolean fedByView) {
        EngineName engine = table.definition().engineName();
        String subject = table.storage() + (fedByView ? ", which a materialized view feeds," : "");
        String alter = "ALTER TABLE " + table.storage().sql() + " MODIFY SETTING " + windowSetting(engine) + " = 10000";
        if (harm == Harm.CORRUPTION) {
            return Finding.fault(PenstockException.config(
                            subject + " has no deduplication window, so a retried insert would corrupt this " + engine
                                    + " table for good"))
                    .remedy("Give it one, or accept the risk with delivery = at-least-once.")
                    .fix(alter);
        }
        return engine.family().isMergeTree()
                ? Finding.warning(subject + " has no deduplication window, so delivery is at least once")
                        .fix(alter)
                : Finding.warning(subject + " has the engine " + engine
                        + ", which cannot deduplicate, so delivery is at least once");
    }

    private Window windowOf(Definition table) {
        EngineName engine = table.engineName();
        if (!engine.family().isMergeTree()) {
            return new Window(0, 0);
        }
        return new Window(
                setting(table, windowSetting(engine)), engine.usesKeeper() ? setting(table, SECONDS_SETTING) : 0);
    }

    private long setting(Definition table, String name) {
        String own = table.settings().get(name);
        return Long.parseLong(own == null ? serverDefaults.get().getOrDefault(name, "0") : Expressions.unquote(own));
    }

    private Map<String, String> readDefaults() {
        return queries
                .rows(
                        "SELECT name, value FROM system.merge_tree_settings WHERE name LIKE 'non_replicated_deduplication%'"
                                + " UNION ALL SELECT name, value FROM system.replicated_merge_tree_settings WHERE name LIKE 'replicated_deduplication%'")
                .stream()
                .collect(toMap(row -> row.get(0), row -> row.get(1)));
    }
}
