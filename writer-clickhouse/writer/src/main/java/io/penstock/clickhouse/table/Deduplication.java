package io.penstock.clickhouse.table;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.EngineFamily;
import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.spi.check.Finding;
import io.penstock.spi.option.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Finds out for how long a table recognises a repeated insert, and says what follows from that before any row is written. */
public final class Deduplication {
    static final String SECONDS_SETTING = "replicated_deduplication_window_seconds";

    private static final long TEN_YEARS_IN_SECONDS = 315_360_000;

    /** Not the window of the tables that Penstock designs, by which those of release 0.1.0 are known. */
    private static final int ADVISED_WINDOW = 20_000;

    /** The setting with which a replicated table forgets inserts only by their number. */
    public static final String FOR_GOOD = SECONDS_SETTING + " = " + TEN_YEARS_IN_SECONDS;

    /** The settings that make an insert's token count. From 26.2 on, {@code deduplicate_insert} overrides the older one. */
    public static final Map<String, String> ENABLED = Map.of("insert_deduplicate", "1", "deduplicate_insert", "enable");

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

    private final QueryRunner queries;

    private final Supplier<Map<String, String>> serverDefaults = Suppliers.memoize(this::readDefaults);

    public Deduplication(QueryRunner queries) {
        this.queries = queries;
    }

    public static String windowSetting(EngineName engine) {
        return engine.usesKeeper() ? "replicated_deduplication_window" : "non_replicated_deduplication_window";
    }

    public static boolean remembersForGood(TableDefinition table) {
        return Long.parseLong(SqlExpressions.unquote(table.settings().getOrDefault(SECONDS_SETTING, "0")))
                >= TEN_YEARS_IN_SECONDS;
    }

    /** The window that commits must stay within: the smallest among the table and those that its views feed. */
    public Window check(ReceivingTables destinations, Harm harm, Settings settings, Consumer<Finding> findings) {
        boolean exact = TableOptions.isExactlyOnce(settings);
        List<Window> windows = new ArrayList<>();
        for (ReceivingTable each : destinations.harmedByRepeats(harm)) {
            Window window = windowOf(each.table().definition());
            windows.add(window);
            if (exact && window.parts() == 0 && !each.isInspectable()) {
                findings.accept(cannotBeChecked(each));
            }
        }
        if (exact && !destinations.hiddenViews().isEmpty()) {
            findings.accept(Finding.warning("The tables behind the views " + destinations.hiddenViews()
                            + " cannot be seen, so an insert with an unknown outcome can stop the pipeline")
                    .remedy("Grant SELECT and INSERT on those views and their tables."));
        }
        // With at-least-once, a commit that is too old to be recognised is sent all the same.
        return new Window(least(windows, Window::parts), exact ? least(windows, Window::seconds) : 0);
    }

    private static long least(List<Window> windows, ToLongFunction<Window> limit) {
        return windows.stream()
                .mapToLong(limit)
                .filter(value -> value > 0)
                .min()
                .orElse(0);
    }

    /** For a table that gets rows as they come, with no versions or deletes of Penstock's. */
    public static Harm harmTo(EngineFamily family) {
        return switch (family) {
            case REPLACING, COALESCING -> Harm.NONE;
            case COLLAPSING, VERSIONED_COLLAPSING, SUMMING, AGGREGATING -> Harm.CORRUPTION;
            default -> Harm.DUPLICATES;
        };
    }

    private static Finding cannotBeChecked(ReceivingTable destination) {
        EngineName engine = destination.table().definition().engineName();
        Finding warning = Finding.warning(destination.storage()
                + (destination.isFedByView() ? ", which a materialized view feeds," : "")
                + (engine.family().isMergeTree() ? " has no deduplication window" : " has the engine " + engine)
                + ", so an insert with an unknown outcome stops the pipeline until you resend or skip it");
        return engine.family().isMergeTree()
                ? warning.fix("ALTER TABLE " + destination.storage().sql() + " MODIFY SETTING " + windowSetting(engine)
                        + " = " + ADVISED_WINDOW)
                : warning.remedy("To have it sent again by itself, set delivery = at-least-once.");
    }

    public Window windowOf(TableDefinition table) {
        EngineName engine = table.engineName();
        if (!engine.family().isMergeTree()) {
            return new Window(0, 0);
        }
        return new Window(
                setting(table, windowSetting(engine)), engine.usesKeeper() ? setting(table, SECONDS_SETTING) : 0);
    }

    private long setting(TableDefinition table, String name) {
        String own = table.settings().get(name);
        return Long.parseLong(own == null ? serverDefaults.get().getOrDefault(name, "0") : SqlExpressions.unquote(own));
    }

    private Map<String, String> readDefaults() {
        return queries
                .rows(
                        "SELECT name, value FROM system.merge_tree_settings WHERE name LIKE 'non_replicated_deduplication%'"
                                + " UNION ALL SELECT name, value FROM system.replicated_merge_tree_settings WHERE name LIKE 'replicated_deduplication%'")
                .stream()
                .collect(toMap(row -> row.get(0), row -> row.get(1)));
    }

    /** The setting for an insert that must not be taken for any earlier one. */
    public static Map<String, String> newToken() {
        return Map.of("insert_deduplication_token", UUID.randomUUID().toString());
    }
}
