package io.penstock.source.file;

import static java.util.Objects.requireNonNullElse;

import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Loads tables one after another, and each table's files one after another, between two boundaries. */
final class FileSource implements Source {
    private final Queue<TableLoad> loads;
    private final SourceContext context;
    private final Queue<TableLoad.Part> parts = new ArrayDeque<>();
    private final Queue<Poll> ready = new ArrayDeque<>();
    private FilePosition position;
    private @Nullable TableColumns table;
    private @Nullable FileCursor cursor;

    FileSource(List<TableLoad> loads, FilePosition position, SourceContext context) {
        this.loads = new ArrayDeque<>(loads);
        this.position = position;
        this.context = context;
    }

    @Override
    public Poll poll() {
        if (ready.isEmpty()) {
            if (table == null && loads.isEmpty()) {
                return Poll.nothing().with(Poll.Progress.FINISHED);
            }
            advance(table == null ? beginTable(loads.remove()) : table);
        }
        return requireNonNullElse(ready.poll(), Poll.nothing());
    }

    private TableColumns beginTable(TableLoad load) {
        TableColumns columns =
                TableColumns.find(load, context.targetColumns(load.table()).orElse(List.of()));
        for (FilePosition.Guess guess : columns.newGuesses()) {
            position = position.with(guess);
        }
        parts.addAll(load.parts());
        table = columns;
        return columns;
    }

    private void advance(TableColumns columns) {
        if (parts.isEmpty()) {
            finishTable(columns.schema());
            return;
        }
        TableLoad.Part part = parts.element();
        FileCursor file = cursor == null ? new FileCursor(part, columns) : cursor;
        cursor = file;
        if (!file.catchUp()) {
            return;
        }
        // Reading comes before the boundary, so that a file which is misread from its first record creates no table,
        // and one that was only touched starts no load.
        List<ChangeBatch> batches = file.read();
        TableSchema schema = columns.schema();
        boolean createsTable = part.from().records() == 0 && !schema.columns().isEmpty();
        if (!position.isLoading(schema.name()) && (createsTable || !batches.isEmpty())) {
            position = position.started(schema.name());
            ready.add(boundary(schema, Phase.STARTED));
        }
        Bookmark bookmark = file.bookmark();
        position = position.with(bookmark);
        ready.add(Poll.of(batches, position));
        if (bookmark.isFinished()) {
            parts.remove();
            close();
        }
    }

    private void finishTable(TableSchema schema) {
        if (position.isLoading(schema.name())) {
            position = position.finished();
            ready.add(boundary(schema, Phase.FINISHED));
        }
        table = null;
    }

    private Poll boundary(TableSchema schema, Phase phase) {
        return Poll.of(SnapshotBoundary.of(schema, phase, SnapshotBoundary.Scope.ADDITION), position);
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
