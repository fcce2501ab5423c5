package io.penstock.source.mysql;

import static java.util.Objects.requireNonNull;

import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.snapshot.Copier;
import io.penstock.source.mysql.state.Advance;
import io.penstock.source.mysql.state.MySqlPosition;
import io.penstock.source.mysql.state.TableState;
import io.penstock.source.mysql.stream.Follower;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Poll.Progress;
import io.penstock.spi.source.Source;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies the tables that need it, and follows the log whenever none does. */
final class MySqlSource implements Source {
    /**
     * How to follow the log.
     *
     * @param end where the log ended when the source was opened
     */
    record Streaming(LogPosition end, Function<Bookmark, Follower> followers) {}

    private final Copier copier;
    private final @Nullable Streaming streaming;
    private @Nullable Follower follower;
    private MySqlPosition position;
    private boolean polled;
    private boolean caughtUp;

    MySqlSource(MySqlPosition position, Copier copier, @Nullable Streaming streaming) {
        this.position = position;
        this.copier = copier;
        this.streaming = streaming;
    }

    @Override
    public Poll poll() throws InterruptedException {
        // The first position is given at once, so that the start of the stream is saved before anything else happens.
        Advance advance = polled ? advance() : Advance.to(position);
        boolean moved =
                !polled || !advance.events().isEmpty() || !advance.position().equals(position);
        polled = true;
        position = advance.position();
        return (moved ? toPoll(advance) : Poll.nothing()).with(progress());
    }

    private Advance advance() throws InterruptedException {
        Optional<TableState> table = position.inventory().nextCopy();
        if (table.isPresent()) {
            return copier.advance(position, table.get());
        }
        copier.close();
        if (follower == null) {
            follower = requireNonNull(streaming).followers().apply(requireNonNull(position.bookmark()));
        }
        return follower.advance(position);
    }

    private static Poll toPoll(Advance advance) {
        List<Event> events = advance.events();
        return events.size() == 1
                ? Poll.of(events.get(0), advance.position())
                : Poll.of(events.stream().map(ChangeBatch.class::cast).toList(), advance.position());
    }

    private Progress progress() {
        if (position.inventory().nextCopy().isPresent()) {
            return Progress.BEHIND;
        }
        if (streaming == null) {
            return Progress.FINISHED;
        }
        LogPosition reached = requireNonNull(position.bookmark()).start();
        // A table that went missing may have been renamed, and only the log tells where its rows are now.
        caughtUp = caughtUp
                || (!reached.isBefore(streaming.end())
                        && position.inventory().tables().stream()
                                .noneMatch(table ->
                                        table.stage() == TableState.Stage.MISSING && table.accountsFor(reached)));
        return caughtUp ? Progress.CAUGHT_UP : Progress.BEHIND;
    }

    @Override
    public void close() {
        copier.close();
        if (follower != null) {
            follower.close();
        }
    }
}
