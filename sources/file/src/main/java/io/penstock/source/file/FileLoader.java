package io.penstock.source.file;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.primitives.Longs;
import io.penstock.records.PollBuilder;
import io.penstock.records.TableFeed;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.ExpectedTable;
import io.penstock.spi.check.Findings;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.format.RecordRun;
import io.penstock.spi.reject.BadRecord;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Moves records from files into polls, and keeps the position that goes with them. */
final class FileLoader {
    private static final int MOST_BYTES = 1 << 20;

    /** What even an empty file counts for, so that a poll waits for only so many to be opened. */
    private static final int LEAST_BYTES_OF_A_FILE = MOST_BYTES / 16;

    private final SourceContext context;
    private final Map<TableName, InputTable> saved;
    private final Map<TableName, TableFeed> feeds = new HashMap<>();

    /** For each table that was sampled before its turn, the target's columns at that time. */
    private final Map<TableName, Optional<List<Column>>> sampledAhead = new HashMap<>();

    private final PollBuilder polls = new PollBuilder(this::position);
    private final Map<String, Long> bytesRead = new ConcurrentHashMap<>();
    private FilePosition position;
    private long bytesInPoll;

    /** What the position lacks of the records that are on their way. */
    private UnaryOperator<FilePosition> progress = UnaryOperator.identity();

    FileLoader(FilePosition position, SourceContext context) {
        this.position = position;
        this.context = context;
        this.saved = position.tables().toMap();
        position.bookmarks()
                .toMap()
                .forEach((name, bookmark) -> Optional.ofNullable(bookmark.finishedAs())
                        .ifPresent(stamp -> bytesRead.put(name, stamp.size())));
    }

    /** How far each file has been read, by its name. It is live, and for any thread. */
    Map<String, Long> bytesRead() {
        return bytesRead;
    }

    FilePosition position() {
        position = progress.apply(position);
        return position;
    }

    /** Fails with the faults among some findings and, at a pipeline's first start, with those that the samples of some loads show. */
    void vet(List<TableLoad> loads, Findings findings) {
        if (context.savedState().isEmpty()) {
            loads.forEach(load -> findings.attempt(() -> sampleAhead(load))
                    .filter(table -> !table.used().isEmpty())
                    .ifPresent(table -> findings.expect(
                            ExpectedTable.of(table.schema()).loading(SnapshotBoundary.Scope.ADDITION))));
        }
        // With no sound table to go on, every fault is told at once.
        context.vet(findings, table -> !findings.tables().isEmpty());
    }

    /** Samples a table before its turn. That sample serves for the load too, unless an earlier load creates the target. */
    private InputTable sampleAhead(TableLoad load) {
        try {
            InputTable sampled = sample(load).table();
            sampledAhead.put(load.table(), context.targetColumns(load.table()));
            return sampled;
        } catch (RuntimeException e) {
            throw StoreFailure.about(load.table(), e);
        }
    }

    TableFeed sample(TableLoad load) {
        TableName table = load.table();
        if (sampledAhead.containsKey(table)) {
            if (context.targetColumns(table).equals(sampledAhead.remove(table))) {
                return requireNonNull(feeds.get(table));
            }
            feeds.remove(table);
        }
        return sample(table, load.sampled().get());
    }

    /** A table, with the columns that a sample of some of its files suggests. */
    TableFeed sample(TableName table, List<DataFile> files) {
        TableFeed feed = feeds.computeIfAbsent(
                table,
                name -> new TableFeed(
                                saved.getOrDefault(name, InputTable.named(name)),
                                context.targetColumns(name).orElse(List.of()),
                                UnaryOperator.identity(),
                                context.takesBadRecords())
                        .replacing(context.replacedColumns(name))
                        .countingIn(context.metrics()));
        files.stream()
                .collect(groupingBy(DataFile::format, LinkedHashMap::new, Collectors.toList()))
                .forEach((format, alike) -> {
                    try {
                        format.sample(alike, feed);
                    } catch (IOException e) {
                        String first = alike.get(0).content().toString();
                        throw DataFile.unreadable(
                                alike.size() == 1 ? first : first.substring(0, first.lastIndexOf('/')), e);
                    }
                });
        return feed;
    }

    /**
     * Reads a poll's worth of a file that looked as given just before.
     *
     * @param beforeRecord is run when there is a record, before it is passed on
     */
    void read(FileCursor cursor, DataFile.Stamp seen, Runnable beforeRecord) throws IOException {
        TableFeed feed = cursor.feed();
        long firstByte = cursor.input().bytesRead();
        long lastByte = firstByte + MOST_BYTES;
        long bytes = 0;
        Runnable pass = cursor::pass;
        long recordsBefore = cursor.bookmark(seen).records();
        progress = earlier -> earlier.with(cursor.bookmark(seen)).with(feed.announced());
        try {
            while (!polls.isFull() && cursor.input().bytesRead() < lastByte && bytes < MOST_BYTES) {
                RecordRun run = cursor.nextRun().orElse(null);
                if (run != null) {
                    beforeRecord.run();
                    polls.accept(feed, run.inserts(), () -> cursor.pass(run));
                    bytes += run.inserts().footprint();
                    if (!run.isCutShort()) {
                        continue;
                    }
                }
                if (!next(cursor)) {
                    break;
                }
                // A format that reads the file by itself shows its size only in its rows.
                bytes += cursor.input().bytesRead() > 0
                        ? 0
                        : feed.changes().stream()
                                .mapToLong(change -> change.row().footprint())
                                .sum();
                beforeRecord.run();
                polls.accept(feed, pass);
            }
            polls.move();
            position();
            bytesInPoll +=
                    Longs.max(LEAST_BYTES_OF_A_FILE, bytes, cursor.input().bytesRead() - firstByte);
            bytesRead.put(
                    cursor.file().name(),
                    cursor.hasEnded() ? seen.size() : cursor.input().bytesReadOnDisk());
        } finally {
            feed.clear();
            // The poll stays open for the next file, and its position must hold the records that came before a failure.
            if (cursor.bookmark(seen).records() > recordsBefore) {
                position();
            }
            progress = UnaryOperator.identity();
        }
    }

    /** Returns false at the end, and at a bad record, which ends the poll. */
    private boolean next(FileCursor cursor) throws IOException {
        try {
            return cursor.next();
        } catch (PenstockException e) {
            Optional<BadRecord> bad = cursor.feed().rejects(e) ? cursor.setAside(e) : Optional.empty();
            polls.reject(bad.orElseThrow(() -> e), cursor::pass);
            return false;
        }
    }

    /** Sends a boundary of a table's load. */
    void mark(TableFeed feed, SnapshotBoundary.Phase phase) {
        UnaryOperator<FilePosition> ordinary = progress;
        progress = earlier -> ordinary.apply(earlier).with(feed.announced());
        polls.announce(feed);
        polls.barrier(
                SnapshotBoundary.of(feed.schema(), phase, SnapshotBoundary.Scope.ADDITION),
                () -> position = phase == SnapshotBoundary.Phase.STARTED
                        ? position.started(feed.schema().name())
                        : position.finished(feed.schema().name()));
        progress = ordinary;
    }

    boolean isLoading(TableName table) {
        return position.isLoading(table);
    }

    /** Notes that a file has been read to its end. An object never grows, so much less of it is kept. */
    void finished(FileCursor cursor) {
        DataFile file = cursor.file();
        if (file.content() instanceof ObjectContent) {
            update(earlier -> earlier.retiring(cursor.bookmark(file.stamp())));
            bytesRead.remove(file.name());
        }
    }

    /** Changes bookmarks with no reading. */
    void update(UnaryOperator<FilePosition> change) {
        position = change.apply(position);
        polls.move();
    }

    /** Takes the next poll, after one more step if none is ready. What a failing step has read is returned first. */
    Poll poll(Runnable step) {
        bytesInPoll = 0;
        polls.fillIfIdle(step::run);
        return polls.take();
    }

    /** Whether the poll that is being filled can take more records. */
    boolean hasRoom() {
        return !polls.isFull() && bytesInPoll < MOST_BYTES;
    }

    /** Whether all that has been read has been returned. */
    boolean isIdle() {
        return polls.isIdle();
    }
}
