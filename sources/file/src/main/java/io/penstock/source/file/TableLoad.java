package io.penstock.source.file;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.penstock.spi.PenstockException;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of one table that may hold records still to load.
 *
 * @param guesses the kinds that earlier runs guessed for its columns, by name
 */
record TableLoad(TableName table, List<Part> parts, Map<String, DataType.Kind> guesses) {
    private static final Logger LOG = LoggerFactory.getLogger(TableLoad.class);

    /** A file, and how much of it is loaded already. */
    record Part(DataFile file, Bookmark from) {}

    /** The loads still to do: first any that was interrupted, then the others in the order of their files. */
    static List<TableLoad> plan(List<DataFile> files, FilePosition position) {
        Map<String, Bookmark> bookmarks = position.bookmarks();
        refuseMissingFile(files, bookmarks.values());
        Map<TableName, List<Part>> pending = new LinkedHashMap<>();
        List<Part> all = files.stream()
                .map(file -> new Part(file, bookmarks.getOrDefault(file.name(), new Bookmark(file.name(), 0, 0, null))))
                .toList();
        // An interrupted load needs a file even when all are finished, to give its last boundary a schema.
        all.stream()
                .filter(part -> position.isLoading(part.file().table()))
                .findFirst()
                .ifPresent(part -> pending.put(part.file().table(), new ArrayList<>()));
        int finished = 0;
        for (Part part : all) {
            if (part.file().stamp().equals(part.from().finishedAs())) {
                finished++;
            } else {
                pending.computeIfAbsent(part.file().table(), table -> new ArrayList<>())
                        .add(part);
            }
        }
        if (finished > 0) {
            LOG.info("Files loaded by earlier runs, and unchanged: {} of {}", finished, files.size());
        }
        Map<String, Map<String, DataType.Kind>> guesses = position.guesses().stream()
                .collect(groupingBy(
                        FilePosition.Guess::table, toMap(FilePosition.Guess::column, FilePosition.Guess::kind)));
        List<TableLoad> loads = new ArrayList<>();
        pending.forEach((table, parts) -> loads.add(new TableLoad(
                table,
                parts.isEmpty()
                        ? all.stream()
                                .filter(part -> part.file().table().equals(table))
                                .limit(1)
                                .toList()
                        : parts,
                guesses.getOrDefault(table.name(), Map.of()))));
        return loads;
    }

    private static void refuseMissingFile(List<DataFile> files, Collection<Bookmark> bookmarks) {
        Set<String> names = files.stream().map(DataFile::name).collect(toSet());
        for (Bookmark bookmark : bookmarks) {
            if (!bookmark.isFinished() && bookmark.records() > 0 && !names.contains(bookmark.file())) {
                throw PenstockException.external("The file was loaded only as far as record " + bookmark.records()
                                + ", and is no longer among those that path names")
                        .at(bookmark.file())
                        .remedy("Put it back, and run again. To do without its other records, delete them from it.");
            }
        }
    }
}
