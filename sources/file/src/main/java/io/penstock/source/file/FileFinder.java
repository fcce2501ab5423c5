package io.penstock.source.file;

import static io.penstock.source.file.FileSourceFactory.FORMAT;
import static io.penstock.source.file.FileSourceFactory.PATH;
import static io.penstock.source.file.FileSourceFactory.TABLE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the files that the settings name, with the format and table of each. */
final class FileFinder {
    private static final Logger LOG = LoggerFactory.getLogger(FileFinder.class);
    private static final int MOST_NAMED = 10;

    private final Settings settings;
    private final Path path;
    private final List<FormatFactory> installed;
    private final @Nullable FormatFactory chosen;
    private final Map<FormatFactory, RecordFormat> formats = new HashMap<>();

    FileFinder(Settings settings, List<FormatFactory> installed) {
        this.settings = settings;
        this.path = settings.get(PATH);
        this.installed = installed;
        this.chosen = settings.find(FORMAT)
                .map(name -> named(name, installed, settings))
                .orElse(null);
    }

    private static FormatFactory named(String name, List<FormatFactory> installed, Settings settings) {
        return installed.stream()
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> settings.invalid(FORMAT, "names no installed format: " + name)
                        .remedy("Choose from: " + namesOf(installed) + "."));
    }

    /** At least one file, in the order of their names. */
    List<DataFile> find() {
        try {
            if (Files.isDirectory(path)) {
                try (Stream<Path> entries = Files.list(path)) {
                    return select(path, entries.toList(), this::hasWantedExtension);
                }
            }
            return Files.exists(path) ? List.of(single()) : matchGlob();
        } catch (IOException e) {
            throw DataFile.unreadable(path, e);
        } catch (UncheckedIOException e) {
            throw DataFile.unreadable(path, requireNonNull(e.getCause()));
        }
    }

    private DataFile single() {
        if (!Files.isRegularFile(path)) {
            throw settings.invalid(PATH, "is not a regular file: " + path)
                    .remedy("Save the data to a file first. A pipe or device cannot be read again after a restart.");
        }
        return describe(requireNonNull(path.getParent()), path);
    }

    private List<DataFile> matchGlob() throws IOException {
        Glob glob = Glob.of(path);
        if (!glob.hasWildcards()) {
            if (!Files.isExecutable(glob.folder())) {
                throw new AccessDeniedException(path.toString());
            }
            throw settings.invalid(PATH, "names no file or folder: " + path)
                    .remedy("Check the spelling. A relative path starts at the pipeline file's folder.");
        }
        try {
            return select(glob.folder(), glob.matches(), file -> chosen != null || hasWantedExtension(file));
        } catch (PatternSyntaxException e) {
            throw settings.invalid(PATH, "is not a valid glob: " + e.getDescription());
        }
    }

    private List<DataFile> select(Path folder, List<Path> candidates, Predicate<Path> isData) {
        List<DataFile> files = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (Path candidate : candidates) {
            // A broken link with a data file's name is kept, so that it is reported.
            boolean isFile = Files.isRegularFile(candidate) || !Files.exists(candidate);
            if (isFile && !Glob.isHidden(candidate) && isData.test(candidate)) {
                files.add(describe(folder, candidate));
            } else {
                others.add(nameOf(folder, candidate));
            }
        }
        String passedOver = others.stream().sorted().limit(MOST_NAMED).collect(joining(", "))
                + (others.size() > MOST_NAMED ? " and " + (others.size() - MOST_NAMED) + " more" : "");
        if (files.isEmpty()) {
            throw settings.invalid(
                            PATH, "matches no data file: " + path + (others.isEmpty() ? "" : " has only " + passedOver))
                    .remedy("Check the path. For files with other extensions, or in subfolders, "
                            + "use a glob such as data/**/*.txt and set format.");
        }
        if (!others.isEmpty()) {
            LOG.info("Passing over what is hidden, is a folder or has another extension: {}", passedOver);
        }
        files.sort(Comparator.comparing(DataFile::name));
        return files;
    }

    private DataFile describe(Path folder, Path file) {
        FormatFactory factory = Optional.ofNullable(chosen)
                .or(() -> formatOf(file))
                .orElseThrow(() -> settings.invalid(PATH, "has no extension of a known format: " + file)
                        .remedy("Set format to one of: " + namesOf(installed) + ". Unpack a compressed file first."));
        String fileName = file.getFileName().toString();
        int dot = fileName.lastIndexOf('.');
        TableName table = TableName.of(settings.find(TABLE).orElse(dot > 0 ? fileName.substring(0, dot) : fileName));
        RecordFormat format = formats.computeIfAbsent(factory, each -> each.create(settings));
        try {
            return new DataFile(file, nameOf(folder, file), table, format, DataFile.Stamp.of(file));
        } catch (IOException e) {
            throw DataFile.unreadable(file, e);
        }
    }

    private boolean hasWantedExtension(Path file) {
        return formatOf(file)
                .filter(format -> chosen == null || format.equals(chosen))
                .isPresent();
    }

    private Optional<FormatFactory> formatOf(Path file) {
        String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
        return installed.stream()
                .filter(format -> format.extensions().stream().anyMatch(extension -> name.endsWith("." + extension)))
                .findFirst();
    }

    private static String nameOf(Path folder, Path file) {
        return folder.relativize(file).toString().replace(File.separatorChar, '/');
    }

    private static String namesOf(List<FormatFactory> formats) {
        return formats.stream().map(FormatFactory::name).sorted().collect(joining(", "));
    }
}
