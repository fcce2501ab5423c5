package io.penstock.source.file;

import io.penstock.records.TableFeed;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.TableName;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads tables one after another, and each table's files one after another, between two boundaries. */
final class FileSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(FileSource.class);

    private final Queue<TableLoad> loads;
    private final FileLoader loader;
    private final Set<TableName> tables;
    private final boolean marksLoads;
    private final LoadMeter meter;
    private Iterator<TableLoad.Part> parts = Collections.emptyIterator();
    private TableLoad.@Nullable Part part;
    private @Nullable TableFeed table;
    private @Nullable FileCursor cursor;

    /** The objects that following finds are no load with an end, and get no boundaries. */
    FileSource(List<TableLoad> loads, FileLoader loader, Set<TableName> tables, boolean marksLoads) {
        this.marksLoads = marksLoads;
        this.tables = tables;
        this.loads = new ArrayDeque<>(loads);
        this.loader = loader;
        this.meter = new LoadMeter(loads, loader.bytesRead());
    }

    @Override
    public Optional<Meter> meter() {
        return Optional.of(meter);
    }

    @Override
    public Optional<Set<TableName>> tables() {
        return Optional.of(tables);
    }

    @Override
    public Poll poll() {
        return loader.isIdle() && table == null && loads.isEmpty()
                ? Poll.nothing().with(Poll.Progress.FINISHED)
                : loader.poll(this::step);
    }

    /** Small files share a poll, since each poll costs the pipeline as much as a hundred records. */
    private void step() {
        TableName name =
                table == null ? loads.element().table() : table.schema().name();
        try {

            do {
                advance();
            } while (table != null && part == null && loader.hasRoom());
        } catch (RuntimeException e) {
            throw StoreFailure.about(name, e);
        }
    }

    private void advance() {
        if (table == null) {
            TableLoad load = loads.remove();
            table = loader.sample(load);
            parts = load.parts().iterator();
        }
        TableFeed feed = table;
        if (part == null && parts.hasNext()) {
            part = parts.next();
        }
        TableLoad.Part current = part;
        if (current == null) {
            if (loader.isLoading(feed.schema().name())) {
                loader.mark(feed, Phase.FINISHED);
            }
            table = null;
            return;
        }
        try {
            read(current, feed);
        } catch (IOException e) {
            throw DataFile.unreadable(current.file().content(), e);
        }
    }

    private void read(TableLoad.Part current, TableFeed feed) throws IOException {
        DataFile file = current.file();
        if (cursor == null) {
            meter.began(file);
            cursor = new FileCursor(file, current.from(), feed);
            if (current.from().records() > 0) {
                LOG.info(
                        "Checking the {} records of {} that are loaded already",
                        current.from().records(),
                        file.name());
            } else {
                LOG.info("Loading {} into {}", file.name(), file.table());
            }
        }
        FileCursor open = cursor;
        if (!open.catchUp()) {
            return;
        }
        // The load starts only with a record, so that a file which is misread from its first creates no table, and one
        // that was only touched starts no load.
        loader.read(open, file.stamp(), () -> start(feed));
        if (open.hasEnded()) {
            if (open.bookmark(file.stamp()).records() == 0) {
                LOG.warn("{} holds no records", file.name());
                start(feed);
            }
            part = null;
            meter.finished(file);
            loader.finished(open);
            close();
        }
    }

    private void start(TableFeed feed) {
        if (marksLoads
                && !loader.isLoading(feed.schema().name())
                && !feed.table().used().isEmpty()) {
            loader.mark(feed, Phase.STARTED);
        }
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
