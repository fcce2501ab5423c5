package io.penstock.source.mongodb;

import io.penstock.source.mongodb.document.Typing;
import io.penstock.source.mongodb.read.Copier;
import io.penstock.source.mongodb.read.Follower;
import io.penstock.source.mongodb.server.Failures;
import io.penstock.source.mongodb.server.Server;
import io.penstock.source.mongodb.state.Progress;
import io.penstock.source.mongodb.state.Track;
import io.penstock.source.mongodb.state.Track.Stage;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Source;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Copies the collections that need it, one after another, and otherwise follows the change stream. */
final class MongoSource implements Source {
    private final Server server;
    private final Progress progress;
    private final Typing typing;
    private final @Nullable Follower follower;
    private @Nullable Copier copier;
    private boolean announced;

    MongoSource(Server server, Progress progress, Typing typing, @Nullable Follower follower) {
        this.server = server;
        this.progress = progress;
        this.typing = typing;
        this.follower = follower;
    }

    @Override
    public Poll poll() {
        // The stream's start, and the collections to reload, are known only to this instance until it gives a position.
        Poll poll = announced ? Failures.explained(this::step) : progress.poll(List.of());
        announced = true;
        if (unfinished().isPresent()) {
            return poll;
        }
        if (follower == null) {
            return poll.with(Poll.Progress.FINISHED);
        }
        return follower.hasCaughtUp() ? poll.with(Poll.Progress.CAUGHT_UP) : poll;
    }

    private Optional<Track> unfinished() {
        return progress.tracks().stream()
                .filter(track -> track.stage() != Stage.LOADED)
                .findFirst();
    }

    private Poll step() {
        if (copier == null) {
            Track next = unfinished().orElse(null);
            if (next == null) {
                return follower == null ? Poll.nothing() : follower.step();
            }
            if (next.stage() == Stage.TO_DROP) {
                return progress.poll(progress.drop(next.name()));
            }
            Optional.ofNullable(follower).ifPresent(Follower::close);
            copier = new Copier(server, progress, typing, next);
        }
        Poll poll = copier.step();
        if (copier.isFinished()) {
            copier = null;
        }
        return poll;
    }

    @Override
    public Optional<Meter> meter() {
        return Optional.of(new MongoMeter(server, progress.position()));
    }

    @Override
    public void markNow() {
        if (follower != null) {
            follower.mark(Failures.explained(server::now));
        }
    }

    @Override
    public void close() {
        try (server) {
            Optional.ofNullable(follower).ifPresent(Follower::close);
        }
    }
}
