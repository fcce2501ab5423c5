package io.penstock.jdbc.option;

import io.penstock.poll.PollOptions;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Finding;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.UntrackedChangePolicy;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TablePattern;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The options of every relational source. */
public final class DatabaseOptions {
    public static final Option<Secret> PASSWORD =
            Option.secret("password", "The password, in place of one in the URL.");
    public static final Option<List<String>> TABLES = patterns(
                    "tables",
                    "The tables to load, such as shop.order_*. Left out, all those of the URL's database or schema.")
            .check(patterns -> !patterns.isEmpty(), "must name at least one table");
    public static final Option<List<String>> EXCLUDE_TABLES =
            patterns("exclude-tables", "Tables to leave out, even if tables matches them.");
    public static final Option<DatabaseMode> MODE = Option.choice(
                    "mode",
                    DatabaseMode.class,
                    "Whether to copy the rows that exist, follow later changes, or both. `poll` needs only SELECT.")
            .withDefault(DatabaseMode.SNAPSHOT_AND_STREAM);
    public static final Option<Integer> PARALLELISM = Option.integer(
                    "snapshot.parallelism", 1, 64, "How many connections read a table at once.")
            .withDefault(2);
    public static final Option<Integer> TABLES_AT_ONCE = Option.integer(
                    "snapshot.tables-at-once",
                    1,
                    16,
                    "The most tables that are copied at once. Another begins only beside copies that have taken a few seconds.")
            .withDefault(2);
    public static final Option<Integer> FETCH_SIZE = Option.integer(
                    "snapshot.fetch-size", 1, 100_000, "The most rows that a connection takes at a time.")
            .withDefault(1024);
    public static final Option<Integer> RANGE_ROWS = Option.integer(
                    "snapshot.range-rows",
                    1,
                    100_000_000,
                    "How many rows are in each key range that the connections share out.")
            .withDefault(100_000);
    public static final Option<Duration> MAX_TRANSACTION_AGE = Option.duration(
                    "snapshot.max-transaction-age",
                    "When a copy that can resume moves on to a new transaction, so that the server may clean up.")
            .withDefault(Duration.ofMinutes(5));
    public static final Option<InterruptedSnapshotPolicy> ON_INTERRUPTION = Option.choice(
                    "snapshot.on-interruption",
                    InterruptedSnapshotPolicy.class,
                    "What becomes of a table whose copy was interrupted.")
            .withDefault(InterruptedSnapshotPolicy.RESUME);

    private DatabaseOptions() {}

    private static Option<List<String>> patterns(String key, String description) {
        return Option.textList(key, description)
                .check(patterns -> patterns.stream().noneMatch(String::isBlank), "cannot hold an empty pattern");
    }

    /** All the options of a source: its URL, the shared ones, and its own. */
    public static List<Option<?>> with(Option<?> url, Option<?>... own) {
        List<Option<?>> all = new ArrayList<>(List.of(url, PASSWORD, TABLES, EXCLUDE_TABLES, MODE));
        all.addAll(List.of(own));
        // One of the source's own takes the place of a shared one with its key.
        PollOptions.ALL.stream()
                .filter(shared -> Stream.of(own).map(Option::key).noneMatch(shared.key()::equals))
                .forEach(all::add);
        all.add(UntrackedChangePolicy.OPTION);
        all.addAll(List.of(PARALLELISM, TABLES_AT_ONCE, FETCH_SIZE, RANGE_ROWS, MAX_TRANSACTION_AGE, ON_INTERRUPTION));
        return List.copyOf(all);
    }

    public static boolean polls(Settings settings) {
        return settings.get(MODE) == DatabaseMode.POLL;
    }

    /** Whether rows are read by plain queries, as those of a poll, a {@code where} or a {@code query} are, and not by a snapshot. */
    public static boolean readsByQueries(Settings settings) {
        return polls(settings) || PollOptions.SELECTING.stream().anyMatch(settings::isSet);
    }

    /** Reports the keys that the mode needs, or has no use for. */
    public static void validate(Settings settings, Option<?> startPosition, Consumer<PenstockException> problems) {
        PollOptions.validate(settings, problems);
        if (polls(settings) && !settings.isSet(PollOptions.ORDERING_COLUMN)) {
            problems.accept(settings.invalid(PollOptions.ORDERING_COLUMN, "is required with mode = poll"));
        }
        if (settings.isSet(PollOptions.QUERY) && settings.isSet(TABLES)) {
            problems.accept(settings.invalid(TABLES, "and query cannot both be set"));
        }
        PollOptions.SELECTING.stream()
                .filter(option -> settings.isSet(option) && settings.get(MODE).streams())
                .forEach(option -> problems.accept(settings.invalid(option, "needs mode = poll or snapshot")));
        if (settings.isSet(startPosition) && settings.get(MODE) != DatabaseMode.STREAM) {
            problems.accept(
                    settings.invalid(startPosition, "needs mode = stream, since a snapshot has a position of its own"));
        }
    }

    public static Finding matchesNothing(Settings settings, TablePattern pattern) {
        return Finding.fault(
                settings.invalid(TABLES, "has \"" + pattern + "\", which matches no table")
                        .remedy(
                                "Check its spelling and letter case, exclude-tables, and that the user in url has the SELECT privilege. Views are not loaded."));
    }

    /** The {@linkplain Finding#setting setting} that leaves a table out. */
    public static String excluding(TableName table) {
        return EXCLUDE_TABLES.key() + " += " + Finding.quoted(table);
    }

    /** The settings with which {@code copy} reads some tables, or all if it names none. */
    public static Map<String, Object> forCopy(String url, List<String> tables, Optional<String> into) {
        Map<String, Object> values = new HashMap<>(Map.of("url", url, MODE.key(), Option.spell(DatabaseMode.SNAPSHOT)));
        Map<String, Object> query = PollOptions.forCopyOfQuery(tables, into);
        values.putAll(query);
        if (query.isEmpty() && !tables.isEmpty()) {
            values.put(TABLES.key(), tables);
        }
        return values;
    }
}
