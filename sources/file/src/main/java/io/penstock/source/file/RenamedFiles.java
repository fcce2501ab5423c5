package io.penstock.source.file;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the finished files that were renamed or packed between two loads, so that their records do not load again. */
final class RenamedFiles {
    private RenamedFiles() {}

    /**
     * The position with each such bookmark under its file's new name. The old name must be gone, and the table, the records and
     * the time of the last change must all be the same: a later file may well repeat the records of an earlier one.
     */
    static FilePosition follow(FilePosition position, List<DataFile> files, FileFinder finder) {
        Map<String, Bookmark> bookmarks = new HashMap<>(position.bookmarks().toMap());
        Set<String> names = files.stream().map(DataFile::name).collect(toSet());
        Map<Long, List<Bookmark>> goneByTime = bookmarks.values().stream()
                .filter(bookmark -> bookmark.isFinished() && !names.contains(bookmark.file()))
                .collect(groupingBy(bookmark ->
                        Objects.requireNonNull(bookmark.finishedAs()).modifiedNanos()));
        FilePosition followed = position;
        for (DataFile file : files) {
            for (Bookmark old : goneByTime.getOrDefault(file.stamp().modifiedNanos(), List.of())) {
                if (!bookmarks.containsKey(file.name())
                        && bookmarks.containsKey(old.file())
                        && finder.tableOf(old.bornAs()).equals(file.table())
                        && RecordDigest.of(file, old.records() + 1).equals(RecordDigest.of(old))) {
                    Bookmark renamed = new Bookmark(
                            file.name(),
                            file.name(),
                            file.stamp().inode(),
                            old.records(),
                            old.first(),
                            old.checksum(),
                            file.stamp());
                    bookmarks.remove(old.file());
                    bookmarks.put(file.name(), renamed);
                    followed = followed.without(old).with(renamed);
                }
            }
        }
        return followed;
    }
}
