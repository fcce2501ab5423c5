package io.penstock.clickhouse.config;

import com.google.common.collect.Maps;
import io.penstock.clickhouse.encode.ColumnCodecs;
import io.penstock.clickhouse.encode.OutOfRange;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The keys that a target sets for all its tables, and that an entry of {@code tables} may override. */
public final class TableOptions {
    /** What a plain MergeTree does with updates and deletes. */
    public enum Mode {
        APPEND,
        MERGE
    }

    /** How source columns find their target columns. */
    public enum MatchColumns {
        NAME,
        POSITION
    }

    /** What to do when a source table is created, altered, truncated or dropped. */
    public enum OnSchemaChange {
        APPLY,
        IGNORE,
        STOP
    }

    /** What to do with digits of a second that a column cannot hold. */
    public enum TimePrecision {
        EXACT,
        TRUNCATE
    }

    /** What becomes of a row that its source deletes. */
    public enum Deletes {
        APPLY,
        KEEP
    }

    /** Whether to go on where a retry could repeat rows. */
    public enum Delivery {
        EXACTLY_ONCE,
        AT_LEAST_ONCE
    }

    public static final Option<String> DATABASE = Option.text(
                    "database",
                    "The database for the tables, created if missing. By default, the URL's, else `default`.")
            .check(name -> !name.isEmpty(), "must not be empty");
    public static final Option<EngineName> ENGINE = Option.text(
                    "engine",
                    "The table engine. By default, an existing table's own; for a new table, ReplacingMergeTree if the source has a key and"
                            + " changes, else MergeTree.")
            .map(EngineName::parse);
    public static final Option<Mode> MODE = Option.choice(
            "mode",
            Mode.class,
            "Whether a plain MergeTree gets a row for each change, or one row for each key. By default, `merge` if the source changes.");
    public static final Option<DeleteStrategy> DELETE_STRATEGY = Option.choice(
                    "delete-strategy",
                    DeleteStrategy.class,
                    "How rows are removed where the engine cannot mark them as deleted.")
            .withDefault(DeleteStrategy.LIGHTWEIGHT);
    public static final Option<List<String>> KEY_COLUMNS = Option.textList(
                    "key-columns", "The columns that identify a row. By default, the source's key.")
            .check(key -> !key.isEmpty(), "must name a column");
    public static final Option<Map<String, MappingExpression>> COLUMN_MAP = Option.textMap(
                    "column-map",
                    "Feeds target columns from a source column, `@metadata(name)`, `@userdata(name)` or `'text'`.")
            .map(texts -> new LinkedHashMap<>(Maps.transformValues(texts, MappingExpression::parse)));
    public static final Option<Map<String, String>> COLUMN_TYPES =
            Option.textMap("column-types", "ClickHouse types for the columns that Penstock creates, by target column.");
    public static final Option<List<String>> EXCLUDE_COLUMNS =
            Option.textList("exclude-columns", "Source columns to leave out.");
    public static final Option<MatchColumns> MATCH_COLUMNS = Option.choice(
                    "match-columns", MatchColumns.class, "How source columns find their target columns.")
            .withDefault(MatchColumns.NAME);
    public static final Option<String> VERSION_COLUMN = bookkeeping("version", BookkeepingColumn.VERSION);
    public static final Option<String> DELETED_COLUMN = bookkeeping("deleted", BookkeepingColumn.DELETED);
    public static final Option<String> SIGN_COLUMN = bookkeeping("sign", BookkeepingColumn.SIGN);
    public static final Option<List<String>> ORDER_BY =
            Option.textList("order-by", "The sorting key, in SQL. By default, the row's key.");
    public static final Option<List<String>> PRIMARY_KEY = Option.textList(
            "primary-key",
            "The primary key, in SQL. By default, `key-columns` where the sorting key starts with them.");
    public static final Option<List<String>> PARTITION_BY =
            Option.textList("partition-by", "The partition key, in SQL.");
    public static final Option<String> SAMPLE_BY = Option.text("sample-by", "The sampling key, in SQL.");
    public static final Option<String> TTL = Option.text("ttl", "The table's TTL, in SQL.");
    public static final Option<Map<String, String>> SETTINGS =
            Option.textMap("settings", "Table settings, such as `index_granularity`.");
    public static final Option<Boolean> CREATE_TABLES = Option.flag(
                    "create-tables", "Whether to create a table that is missing.")
            .withDefault(true);
    public static final Option<String> CLUSTER = Option.text(
            "cluster",
            "The cluster on which tables are created and altered, with ON CLUSTER. If it has replicas, new tables are replicated.");
    public static final Option<OnSchemaChange> ON_SCHEMA_CHANGE = Option.choice(
                    "on-schema-change",
                    OnSchemaChange.class,
                    "What to do when a source table is created, altered, truncated or dropped.")
            .withDefault(OnSchemaChange.APPLY);
    public static final Option<Boolean> DROP_TABLES = Option.flag(
                    "drop-tables", "Whether to drop a table when its source is dropped.")
            .withDefault(false);
    public static final Option<OutOfRange> OUT_OF_RANGE = Option.choice(
                    "out-of-range",
                    OutOfRange.class,
                    "What to do with a value that is too large, small or precise for its column. `preserve` widens a column that Penstock made, or keeps the value in `_original`.")
            .withDefault(OutOfRange.PRESERVE);
    public static final Option<TimePrecision> TIME_PRECISION = Option.choice(
                    "time-precision",
                    TimePrecision.class,
                    "`truncate` drops the digits of a second that a column cannot hold, except in a row's key.")
            .withDefault(TimePrecision.EXACT);
    public static final Option<LoadStrategy> STRATEGY = Option.choice(
            "strategy",
            LoadStrategy.class,
            "How a snapshot or a set of files meets the rows already there. By default, files append and a snapshot needs an empty table.");
    public static final Option<String> INCREMENTAL_KEY = Option.text(
            "incremental-key",
            "The column whose range `delete+insert` replaces. With `scd2`, it says that a load holds only some keys.");
    public static final Option<String> INTERVAL_START = Option.text(
            "interval-start",
            "The lowest `incremental-key` that `delete+insert` replaces. By default, the load's lowest.");
    public static final Option<String> INTERVAL_END = Option.text(
            "interval-end",
            "The highest `incremental-key` that `delete+insert` replaces. By default, the load's highest.");
    public static final Option<Delivery> DELIVERY = Option.choice(
                    "delivery",
                    Delivery.class,
                    "`at-least-once` sends an insert again, and may repeat its rows, where it cannot be told whether they landed. The default stops there.")
            .withDefault(Delivery.EXACTLY_ONCE);

    public static final Option<String> CURRENT_VIEW = Option.text(
                    "current-view",
                    "A view of each table's live rows, as `name` or `database.name`. A `*` stands for the table's name, and `\"\"` for no view.")
            .check(TableOptions::namesView, "must name a view, such as \"*_current\"");

    public static final Option<Deletes> DELETES = Option.choice(
                    "deletes",
                    Deletes.class,
                    "`keep` leaves a deleted row in its table with its last values, and sets `_deleted_at`.")
            .withDefault(Deletes.APPLY);
    public static final Option<String> HISTORY = Option.text(
                    "history", "A view of every version of each table's rows, named as `current-view` is.")
            .check(TableOptions::namesView, "must name a view, such as \"*_history\"");

    static final List<Option<?>> PER_TABLE = List.of(
            DATABASE,
            ENGINE,
            MODE,
            DELETE_STRATEGY,
            KEY_COLUMNS,
            COLUMN_MAP,
            COLUMN_TYPES,
            EXCLUDE_COLUMNS,
            MATCH_COLUMNS,
            VERSION_COLUMN,
            DELETED_COLUMN,
            SIGN_COLUMN,
            ORDER_BY,
            PRIMARY_KEY,
            PARTITION_BY,
            SAMPLE_BY,
            TTL,
            SETTINGS,
            CREATE_TABLES,
            CLUSTER,
            ON_SCHEMA_CHANGE,
            DROP_TABLES,
            OUT_OF_RANGE,
            TIME_PRECISION,
            STRATEGY,
            INCREMENTAL_KEY,
            INTERVAL_START,
            INTERVAL_END,
            CURRENT_VIEW,
            DELETES,
            HISTORY,
            DELIVERY);

    private TableOptions() {}

    private static Option<String> bookkeeping(String word, BookkeepingColumn role) {
        return Option.text(
                word + "-column",
                "The " + word + " column of a new table; by default, `" + role.defaultName()
                        + "`. If it names a source column, that feeds it.");
    }

    private static boolean namesView(String pattern) {
        return !pattern.equals("*") && !pattern.startsWith(".") && !pattern.endsWith(".");
    }

    /** The view that {@link #CURRENT_VIEW} or {@link #HISTORY} names for a table, if it names one. */
    public static Optional<TableId> viewOf(TableId table, Option<String> option, Settings settings) {
        return settings.find(option)
                .filter(pattern -> !pattern.isEmpty())
                .map(table::resolve)
                .map(view -> new TableId(view.database(), view.name().replace("*", table.name())));
    }

    public static Option<String> nameOf(BookkeepingColumn role) {
        return switch (role) {
            case VERSION -> VERSION_COLUMN;
            case DELETED -> DELETED_COLUMN;
            case SIGN -> SIGN_COLUMN;
        };
    }

    /** Whether the user asked for this mode, rather than leaving it to the default. */
    public static boolean hasMode(Settings settings, Mode mode) {
        return settings.find(MODE).equals(Optional.of(mode));
    }

    public static boolean hasStrategy(Settings settings, LoadStrategy strategy) {
        return settings.find(STRATEGY).equals(Optional.of(strategy));
    }

    /** Whether a table keeps rows or values that its source no longer has. */
    public static boolean keepsEarlierRows(Settings settings) {
        return settings.get(DELETES) == Deletes.KEEP
                || !settings.find(HISTORY).orElse("").isEmpty();
    }

    public static boolean truncatesTimes(Settings settings) {
        return settings.get(TIME_PRECISION) == TimePrecision.TRUNCATE;
    }

    /** Whether values that do not fit may be lost. */
    public static boolean changesValues(Settings settings) {
        return settings.get(OUT_OF_RANGE) == OutOfRange.CLAMP || settings.get(OUT_OF_RANGE) == OutOfRange.NULL;
    }

    /** The codecs that change values as the settings allow, for a column in which none is preserved. */
    public static ColumnCodecs codecs(ColumnCodecs exact, Settings settings) {
        return exact.withPolicy(changesValues(settings) ? settings.get(OUT_OF_RANGE) : OutOfRange.FAIL, () -> {})
                .withTruncatedTimes(truncatesTimes(settings));
    }

    public static Optional<String> cluster(Settings settings) {
        return settings.find(CLUSTER).filter(name -> !name.isEmpty());
    }

    static Settings withoutCluster(Settings settings) {
        return Settings.of(Map.of(CLUSTER.key(), "")).withFallback(settings);
    }

    /** The ON CLUSTER clause with a space before it, or nothing. */
    public static String onCluster(Settings settings) {
        return cluster(settings)
                .map(cluster -> " ON CLUSTER " + SqlText.literal(cluster))
                .orElse("");
    }

    /** Checks the settings that one table would get. */
    static void validate(Settings settings, Consumer<PenstockException> problems) {
        if (hasStrategy(settings, LoadStrategy.DELETE_INSERT) && !settings.isSet(INCREMENTAL_KEY)) {
            problems.accept(settings.invalid(STRATEGY, "delete+insert needs an incremental-key"));
        }
        if (hasStrategy(settings, LoadStrategy.MERGE) && hasMode(settings, Mode.APPEND)) {
            problems.accept(settings.invalid(MODE, "cannot be append with strategy = merge"));
        }
        settings.find(STRATEGY)
                .filter(strategy -> settings.get(DELETES) == Deletes.KEEP
                        && !strategy.onlyAdds()
                        && strategy != LoadStrategy.REPLACE)
                .ifPresent(strategy ->
                        problems.accept(settings.invalid(DELETES, "cannot be keep with strategy = " + strategy)
                                .remedy("Use strategy = replace, or deletes = apply.")));
        settings.find(ENGINE).ifPresent(engine -> {
            if (!engine.family().isMergeTree() && engine.family().isCreatable()) {
                Stream.of(ORDER_BY, PRIMARY_KEY, PARTITION_BY, SAMPLE_BY, TTL)
                        .filter(settings::isSet)
                        .forEach(clause -> problems.accept(
                                settings.invalid(clause, "does not apply to the " + engine + " engine")));
            }
        });
    }

    public static boolean isExactlyOnce(Settings settings) {
        return settings.get(DELIVERY) == Delivery.EXACTLY_ONCE;
    }
}
