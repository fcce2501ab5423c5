package io.penstock.source.file;

import static io.penstock.source.file.FileSourceFactory.FORMAT;
import static io.penstock.source.file.FileSourceFactory.PATH;
import static io.penstock.source.file.FileSourceFactory.TABLE;
import static java.util.stream.Collectors.joining;

import io.penstock.records.FormatFinder;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Tells a file's format and table from its name. Safe to use from several threads. */
final class FileKinds {
    /** How many of the names that are passed over a message gives. */
    static final int MOST_NAMED = 10;

    private final Settings settings;
    private final List<FormatFactory> installed;
    private final @Nullable FormatFactory chosen;
    private final Map<FormatFactory, RecordFormat> formats = new ConcurrentHashMap<>();

    FileKinds(Settings settings, SourceContext context) {
        this.settings = settings;
        this.installed = context.formats();
        this.chosen = settings.find(FORMAT)
                .map(name -> FormatFinder.named(FORMAT, settings, installed))
                .orElse(null);
    }

    /** The start of a file's name, up to and with its last slash. */
    static String folderOf(String name) {
        return name.substring(0, name.lastIndexOf('/') + 1);
    }

    /** The format in which a file is read. */
    RecordFormat format(String name) {
        FormatFactory factory = Optional.ofNullable(chosen)
                .or(() -> formatOf(name))
                .orElseThrow(() -> settings.invalid(PATH, "has no extension of a known format: " + name)
                        .remedy("Set format to one of: " + FormatFinder.namesOf(installed)
                                + ". Of compressed files, only .gz and .zst are read."));
        return formats.computeIfAbsent(factory, each -> each.create(settings));
    }

    /** The table that a file of some name loads. */
    TableName tableOf(String name) {
        String fileName = FileCompression.strip(name.substring(folderOf(name).length()));
        int dot = fileName.lastIndexOf('.');
        return TableName.of(settings.find(TABLE).orElse(dot > 0 ? fileName.substring(0, dot) : fileName));
    }

    /** Whether a file in a folder is loaded. A format that has no extension of its own takes any. */
    boolean isDataInFolder(String name) {
        return formatOf(name)
                        .filter(format -> chosen == null || format.equals(chosen))
                        .isPresent()
                || (chosen != null && chosen.extensions().isEmpty());
    }

    /** Whether a file that a glob matches is loaded. */
    boolean isDataInGlob(String name) {
        return chosen != null || isDataInFolder(name);
    }

    private Optional<FormatFactory> formatOf(String name) {
        String plain = FileCompression.strip(name).toLowerCase(Locale.ROOT);
        return installed.stream()
                .filter(format -> format.extensions().stream().anyMatch(extension -> plain.endsWith("." + extension)))
                .findFirst();
    }

    /** Fails if the path gives no data file, and else logs what else it gives. */
    void requireData(boolean hasData, Collection<String> others, long otherCount) {
        String passedOver = others.stream().sorted().limit(MOST_NAMED).collect(joining(", "))
                + (otherCount > MOST_NAMED ? " and " + (otherCount - MOST_NAMED) + " more" : "");
        if (!hasData) {
            throw settings.invalid(
                            PATH,
                            "matches no data file: " + settings.get(PATH)
                                    + (passedOver.isEmpty() ? "" : " has only " + passedOver))
                    .remedy(
                            "Check the path. For files with other extensions, or in subfolders, use a glob such as data/**/*.txt and set format.");
        }
        if (!passedOver.isEmpty()) {
            LoggerFactory.getLogger(FileKinds.class)
                    .info("Passing over what is hidden, is a folder or has another extension: {}", passedOver);
        }
    }
}
