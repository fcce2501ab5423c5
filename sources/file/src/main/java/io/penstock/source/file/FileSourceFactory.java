package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens file sources. */
final class FileSourceFactory implements SourceFactory {
    private static final Logger LOG = LoggerFactory.getLogger(FileSourceFactory.class);

    static final Option<Path> PATH = Option.path("path", "A file, a folder, or a glob such as data/**/*.csv.")
            .required();
    static final Option<String> FORMAT = Option.text(
            "format", "The record format, such as csv, jsonl or parquet. By default, each file's extension decides.");
    static final Option<String> TABLE = Option.text(
                    "table",
                    "The one table that all the files load. By default, each loads the table of its base name.")
            .check(name -> !name.isBlank(), "cannot be empty");

    static final Option<Boolean> FOLLOW = Option.flag(
                    "follow", "Keeps running, and loads new files and what is added to old ones.")
            .withDefault(false);

    static final Option<Duration> POLL_INTERVAL = Option.duration(
                    "poll-interval", "How often followed files are looked at.")
            .withDefault(Duration.ofMillis(500));

    static final Option<Duration> COMPLETE_AFTER = Option.duration(
            "complete-after",
            "How long a followed file must be unchanged for a last line with no line end to load. By default it waits for one.");

    static final Option<OnReplace> ON_REPLACE = Option.choice(
                    "on-replace",
                    OnReplace.class,
                    "What to do when a followed file gives way to another, and no rotated copy of it is found.")
            .withDefault(OnReplace.STOP);

    @Override
    public String name() {
        return "file";
    }

    @Override
    public String description() {
        return "Loads or follows a file, a folder or a glob, each record once.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(PATH, FORMAT, TABLE, FOLLOW, POLL_INTERVAL, COMPLETE_AFTER, ON_REPLACE);
    }

    @Override
    public void validate(Settings settings, Consumer<PenstockException> problems) {
        Stream.of(POLL_INTERVAL, COMPLETE_AFTER, ON_REPLACE)
                .filter(option -> settings.isSet(option) && !settings.get(FOLLOW))
                .forEach(option -> problems.accept(settings.invalid(option, "needs follow = true")));
    }

    @Override
    public boolean readsFormats() {
        return true;
    }

    @Override
    public Optional<Map<String, Object>> claim(String location, List<String> tables, Optional<String> into) {
        if (location.contains("://")) {
            return Optional.empty();
        }
        if (tables.size() > 1) {
            throw PenstockException.config("Files load one --table, or else each the table of its own name");
        }
        Map<String, Object> values = new HashMap<>();
        values.put(PATH.key(), Path.of(location).toAbsolutePath().normalize().toString());
        // Files that share a target are one load, so that its types suit them all and its strategy applies once.
        tables.stream().findFirst().or(() -> into).ifPresent(table -> values.put(TABLE.key(), table));
        return Optional.of(values);
    }

    @Override
    public Source open(Settings settings, SourceContext context) {
        FilePosition position = context.savedState().map(FilePosition::restore).orElse(FilePosition.START);
        FileFinder finder = new FileFinder(settings, context.formats());
        Loader loader = new Loader(position, context);
        if (!settings.get(FOLLOW)) {
            return new FileSource(TableLoad.plan(finder.find(), position), loader);
        }
        if (!position.loading().isEmpty()) {
            throw settings.invalid(FOLLOW, "cannot begin while the load of " + position.loading() + " is unfinished")
                    .remedy("Run once more without it.");
        }
        if (finder.findAny().isEmpty()) {
            LOG.warn("{} matches no data file yet", settings.get(PATH));
        }
        return new FollowingSource(settings, finder, loader);
    }

    @Override
    public Optional<RecordRereader> openRereader(Settings settings, SourceContext context) {
        return Optional.of(new FileRereader(new FileFinder(settings, context.formats()), context));
    }
}
