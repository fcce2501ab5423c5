package io.penstock.core.pipeline;

import io.penstock.core.request.Inbox;
import io.penstock.core.request.Request;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceTables;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that has been taken up. The reader thread begins it and shows it each poll, then the pipeline thread ends it. */
final class Errand {
    private final Inbox inbox;
    private final Inbox.Letter letter;
    private boolean begun;
    private boolean copied;
    private @Nullable KeyRepair repair;
    private @Nullable PenstockException failure;

    Errand(Inbox inbox, Inbox.Letter letter) {
        this.inbox = inbox;
        this.letter = letter;
    }

    Request request() {
        return letter.request();
    }

    /** Sets the mark that the source must reach. It does nothing once it has succeeded. */
    void begin(Source source, Supplier<SourceTables> tables) {
        if (begun) {
            return;
        }
        if (request() instanceof Request.Repair wanted) {
            try (SourceTables open = tables.get()) {
                repair = KeyRepair.read(wanted, open);
            } catch (PenstockException e) {
                // That a repair fails is no reason for the pipeline to.
                failure = e;
            }
        }
        source.markNow();
        begun = true;
    }

    /** Returns whether the source has reached the mark. */
    boolean observe(Poll poll) {
        if (repair != null) {
            poll.events().forEach(repair::observe);
        }
        if (request() instanceof Request.Resync resync) {
            copied |= poll.events().stream()
                    .anyMatch(event -> event instanceof SnapshotBoundary
                            && resync.test(event.schema().name()));
        }
        return request() instanceof Request.OfRejects || poll.progress() != Poll.Progress.BEHIND;
    }

    Optional<KeyRepair> repair() {
        return Optional.ofNullable(repair);
    }

    void answer() {
        if (request() instanceof Request.Resync resync && !copied) {
            failure = PenstockException.external("it loads no table that matches '" + resync.pattern()
                    + "'. If its file has changed, start it again");
        }
        inbox.answer(letter.id(), failure);
    }
}
