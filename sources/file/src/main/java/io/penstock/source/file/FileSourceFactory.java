package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens file sources. */
final class FileSourceFactory implements SourceFactory {
    static final Option<Path> PATH = Option.path("path", "A file, a folder, or a glob such as data/**/*.csv.")
            .required();
    static final Option<String> FORMAT = Option.text(
            "format", "The record format, such as csv, tsv, jsonl or json. By default, each file's extension decides.");
    static final Option<String> TABLE = Option.text(
                    "table",
                    "The one table that all the files load. By default, each loads the table of its base name.")
            .check(name -> !name.isBlank(), "cannot be empty");

    @Override
    public String name() {
        return "file";
    }

    @Override
    public String description() {
        return "Loads a file, a folder or a glob, each record once.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(PATH, FORMAT, TABLE);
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
        List<DataFile> files = new FileFinder(settings, context.formats()).find();
        return new FileSource(TableLoad.plan(files, position), position, context);
    }
}
