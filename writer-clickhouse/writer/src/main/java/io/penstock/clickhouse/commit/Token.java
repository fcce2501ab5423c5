package io.penstock.clickhouse.commit;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Names one commit.
 *
 * @param lane the commits of a checkpoint that share a lane take turns in one session
 * @param sealedAt an epoch second
 */
public record Token(String checkpoint, int number, int lane, long sealedAt) {
    /** For rows that are kept, and get a token only when they are sent. */
    static final Token NONE = new Token("", 0, 0, 0);

    /** So soon after the seal, no other task can have taken the partition over. */
    private static final long FRESH_SECONDS = 10;

    /** The tokens of one checkpoint, dealt to the lanes in turn. */
    public static Supplier<Token> series(String checkpoint, int lanes) {
        AtomicInteger count = new AtomicInteger();
        return () -> new Token(
                checkpoint,
                count.incrementAndGet(),
                count.get() % lanes,
                Instant.now().getEpochSecond());
    }

    /** The deduplication token of one of the commit's steps. */
    String ofStep(int index) {
        return checkpoint + "-" + number + "-" + index;
    }

    boolean isFresh() {
        return Math.abs(ageInSeconds()) < FRESH_SECONDS;
    }

    long ageInSeconds() {
        return Instant.now().getEpochSecond() - sealedAt;
    }
}
