package io.penstock.poll;

import com.google.common.base.CharMatcher;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The keys of every source that polls by an ordering column. */
public final class PollOptions {
    public static final Option<String> QUERY = sql(
                    "query", "A SELECT to read in place of a table. It runs on the server.")
            .map(CharMatcher.whitespace().or(CharMatcher.is(';'))::trimTrailingFrom);
    public static final Option<String> QUERY_NAME =
            sql("query-name", "The table name that the query's rows go by. By default, the pipeline's name.");
    public static final Option<String> WHERE = sql("where", "A condition in the server's SQL that rows must meet.");
    public static final Option<String> ORDERING_COLUMN =
            Option.text("ordering-column", "The column whose value does not go down from one new row to the next.");
    public static final Option<List<String>> KEY_COLUMNS = names(
            "key-columns",
            "The columns that identify a row, so that a polled row replaces the one with its key. By default, the table's own key.");
    public static final Option<String> INTERVAL_START =
            Option.text("interval-start", "The lowest value of the ordering column to read.");
    public static final Option<String> INTERVAL_END =
            Option.text("interval-end", "The highest value of the ordering column to read.");
    public static final Option<Duration> POLL_INTERVAL = pollInterval("The pause between two looks for new rows.");
    public static final Option<Duration> OVERLAP = Option.durationOrZero(
                    "overlap", "How late a row may be committed, after a higher value was read, and still be found.")
            .withDefault(Duration.ofMinutes(5));

    /** Those that choose the rows or their key. */
    public static final List<Option<?>> SELECTING =
            List.of(QUERY, QUERY_NAME, WHERE, ORDERING_COLUMN, KEY_COLUMNS, INTERVAL_START, INTERVAL_END);

    public static final List<Option<?>> ALL =
            Stream.concat(SELECTING.stream(), Stream.of(POLL_INTERVAL, OVERLAP)).toList();

    private static final String QUERY_PREFIX = "query:";

    private PollOptions() {}

    /** {@link #POLL_INTERVAL}, for a source that has more to say of it. */
    public static Option<Duration> pollInterval(String description) {
        return Option.duration("poll-interval", description).withDefault(Duration.ofSeconds(1));
    }

    private static Option<String> sql(String key, String description) {
        return Option.text(key, description).check(text -> !text.isBlank(), "cannot be empty");
    }

    /** An option that lists tables or columns. */
    public static Option<List<String>> names(String key, String description) {
        return Option.textList(key, description)
                .check(names -> !names.isEmpty() && names.stream().noneMatch(String::isBlank), "cannot be empty")
                .check(names -> Set.copyOf(names).size() == names.size(), "has one name twice");
    }

    /** The settings with which {@code copy} reads a {@code --table} that is "query:" and a SELECT; none if it has no such table. */
    public static Map<String, Object> forCopyOfQuery(List<String> tables, Optional<String> into) {
        if (tables.stream().noneMatch(table -> table.startsWith(QUERY_PREFIX))) {
            return Map.of();
        }
        if (tables.size() > 1 || into.isEmpty()) {
            throw PenstockException.config("A query must be the only --table, and needs --into");
        }
        return Map.of(QUERY.key(), tables.get(0).substring(QUERY_PREFIX.length()), QUERY_NAME.key(), "query");
    }

    public static TableName queryName(Settings settings, String pipeline) {
        return TableName.of(settings.find(QUERY_NAME).orElse(pipeline));
    }

    public static boolean readsWholeTables(Settings settings) {
        return Stream.of(QUERY, WHERE, INTERVAL_START, INTERVAL_END).noneMatch(settings::isSet);
    }

    public static void validate(Settings settings, Consumer<PenstockException> problems) {
        if (settings.isSet(QUERY_NAME) && !settings.isSet(QUERY)) {
            problems.accept(settings.invalid(QUERY_NAME, "is set with no query"));
        }
        Stream.of(INTERVAL_START, INTERVAL_END)
                .filter(bound -> settings.isSet(bound) && !settings.isSet(ORDERING_COLUMN))
                .forEach(bound -> problems.accept(settings.invalid(bound, "needs an ordering-column")));
    }
}
