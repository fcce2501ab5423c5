package io.penstock.records;

import io.penstock.spi.PenstockException;
import io.penstock.spi.check.ExpectedTable;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Preview;
import io.penstock.spi.source.Source;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** Reads the start of a source that has one table. It acknowledges nothing, so no position moves. */
public final class Trial {
    private Trial() {}

    public static void preview(TableName table, Supplier<Source> source, Preview preview) throws InterruptedException {
        try {
            Source open = source.get();
            Poll poll;
            do {
                poll = open.poll();
                poll.events()
                        .forEach(event -> preview.add(
                                event instanceof ChangeBatch batch
                                        ? batch
                                        : ChangeBatch.of(event.schema(), List.of())));
            } while (poll.progress() == Poll.Progress.BEHIND && preview.wants(table));
        } catch (PenstockException e) {
            if (e.kind() == PenstockException.Kind.TRANSIENT) {
                throw e;
            }
            preview.fail(table, e);
        }
    }

    /** The table as the source's first event shows it; empty if it has none to give. */
    public static Optional<ExpectedTable> expect(Source source) {
        try {
            Poll poll;
            do {
                poll = source.poll();
            } while (poll.events().isEmpty() && poll.progress() == Poll.Progress.BEHIND);
            return poll.events().stream().findFirst().map(Trial::expect);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("The check was given up");
        }
    }

    private static ExpectedTable expect(Event first) {
        ExpectedTable table = ExpectedTable.of(first.schema());
        if (first instanceof SnapshotBoundary boundary && boundary.scope() == SnapshotBoundary.Scope.ADDITION) {
            return boundary.phase() == SnapshotBoundary.Phase.STARTED ? table.loading(boundary.scope()) : table;
        }
        return first instanceof ChangeBatch || first instanceof Truncate ? table : table.unsettled();
    }
}
