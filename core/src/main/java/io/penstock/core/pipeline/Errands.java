package io.penstock.core.pipeline;

import static java.util.stream.Collectors.toSet;

import io.penstock.core.request.Inbox;
import io.penstock.core.request.Request;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.Poll;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes up the requests in the inbox, one at a time, on the reader thread. */
final class Errands {
    private static final Logger LOG = LoggerFactory.getLogger(Errands.class);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    private final Inbox inbox;
    private final Set<String> taken = new HashSet<>();
    private @Nullable Errand current;
    private Predicate<TableName> reloads = table -> false;
    private boolean copying;
    private long nextLookNanos = System.nanoTime();

    Errands(Inbox inbox) {
        this.inbox = inbox;
    }

    /** Takes up the next request if it is time to. Returns whether the source must be opened anew for it. */
    boolean look() {
        // To open the source anew would interrupt a copy, and nothing can be answered before that is over.
        if (current != null || copying || System.nanoTime() - nextLookNanos < 0) {
            return false;
        }
        nextLookNanos = System.nanoTime() + LOOK_INTERVAL.toNanos();
        List<Inbox.Letter> letters = inbox.unanswered();
        taken.retainAll(letters.stream().map(Inbox.Letter::id).collect(toSet()));
        // A resync goes first, since the source may not open without it.
        Inbox.Letter next = letters.stream()
                .filter(letter -> !taken.contains(letter.id()))
                .min(Comparator.comparing(letter -> !(letter.request() instanceof Request.Resync)))
                .orElse(null);
        if (next == null) {
            return false;
        }
        taken.add(next.id());
        current = new Errand(inbox, next);
        if (next.request() instanceof Request.Resync resync) {
            LOG.info("Loading {} again, as resync asks", resync.pattern());
            reloads = resync;
            return true;
        }
        // A replay follows a fix, and a source that reads by the target's types must learn of that too.
        return next.request() instanceof Request.OfRejects rejects
                && rejects.action() == Request.OfRejects.Action.REPLAY;
    }

    /** The tables that the next instance of the source must load again. */
    Predicate<TableName> reloads() {
        return reloads;
    }

    Optional<Errand> current() {
        return Optional.ofNullable(current);
    }

    /** Returns the errand whose reading is over with this poll, if there is one. */
    @Nullable
    Errand observe(Poll poll) {
        if (poll.position().isPresent()) {
            reloads = table -> false;
        }
        for (Event event : poll.events()) {
            if (event instanceof SnapshotBoundary boundary) {
                copying = boundary.phase() != SnapshotBoundary.Phase.FINISHED;
            }
        }
        copying &= poll.progress() == Poll.Progress.BEHIND;
        Errand errand = current;
        if (errand == null || !errand.observe(poll)) {
            return null;
        }
        current = null;
        return errand;
    }
}
