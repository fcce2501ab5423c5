package io.penstock.jdbc;

import static java.util.Objects.requireNonNull;

import io.penstock.jdbc.read.Database;
import io.penstock.jdbc.snapshot.Copier;
import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.stream.Log;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Poll.Progress;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Copies the tables that need it, and follows the log whenever none does. */
final class DatabaseSource<D, C, B> implements Source {
    private final Database<D, C> database;
    private final Copier<D, C, B> copier;
    private final @Nullable Log<D, C, B> log;
    private DatabasePosition<D, C, B> position;
    private boolean polled;
    private boolean caughtUp;

    DatabaseSource(
            Database<D, C> database,
            Settings settings,
            @Nullable Log<D, C, B> log,
            DatabasePosition<D, C, B> position) {
        this.database = database;
        this.copier = new Copier<>(database, settings);
        this.log = log;
        this.position = position;
    }

    @Override
    public Poll poll() throws InterruptedException {
        // The first position is given at once, so that the start of the stream is saved before anything else happens.
        Advance<D, C, B> advance = polled ? advance() : Advance.to(position);
        boolean moved =
                !polled || !advance.events().isEmpty() || !advance.position().equals(position);
        polled = true;
        position = advance.position();
        return (moved ? toPoll(advance) : Poll.nothing().withSilence(silence())).with(progress());
    }

    private Duration silence() {
        return log == null || position.inventory().nextCopy().isPresent() ? copier.silence() : log.silence();
    }

    private Advance<D, C, B> advance() throws InterruptedException {
        Optional<TableState<D, C>> table = position.inventory().nextCopy();
        if (table.isPresent()) {
            return copier.advance(position, table.get());
        }
        copier.close();
        if (log == null) {
            return Advance.to(position);
        }
        Log<D, C, B> followed = log;
        Advance<D, C, B> advance = followed.advance(position);
        DatabasePosition<D, C, B> reached = advance.position();
        B bookmark = requireNonNull(reached.bookmark());
        return new Advance<>(
                advance.events(), reached.with(reached.inventory().pruned(cut -> followed.isPast(bookmark, cut))));
    }

    private static Poll toPoll(Advance<?, ?, ?> advance) {
        List<Event> events = advance.events();
        return events.size() == 1
                ? Poll.of(events.get(0), advance.position())
                : Poll.of(events.stream().map(ChangeBatch.class::cast).toList(), advance.position());
    }

    private Progress progress() {
        if (position.inventory().nextCopy().isPresent()) {
            return Progress.BEHIND;
        }
        if (log == null) {
            return Progress.FINISHED;
        }
        // Until the stream passes a table's last cut, a row that moved between its ranges may be there twice or not at
        // all.
        caughtUp = caughtUp
                || (log.hasReachedMark(requireNonNull(position.bookmark()))
                        && !position.inventory().isAhead());
        return caughtUp ? Progress.CAUGHT_UP : Progress.BEHIND;
    }

    @Override
    public Optional<Meter> meter() {
        return Optional.of(new DatabaseMeter<>(database, log, position));
    }

    @Override
    public void markNow() {
        caughtUp = false;
        try {
            if (log != null) {
                log.mark();
            }
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // The runtime hands back only positions that this kind of source gave.
    public void acknowledge(Position acknowledged) {
        if (log != null) {
            log.acknowledge(requireNonNull(((DatabasePosition<D, C, B>) acknowledged).bookmark()));
        }
    }

    @Override
    public void close() {
        copier.close();
        if (log != null) {
            log.close();
        }
    }
}
