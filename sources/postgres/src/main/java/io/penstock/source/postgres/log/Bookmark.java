package io.penstock.source.postgres.log;

import io.penstock.source.postgres.server.Lsn;
import io.penstock.source.postgres.server.Timeline;
import org.jspecify.annotations.Nullable;

/**
 * A place between two changes. Transactions come in the order of their commits, and several changes may share an LSN, so
 * those of one transaction are counted.
 *
 * @param timeline the server's, when the place was reached or last checked
 * @param lsn every transaction that commits before it has been passed
 * @param passed how many changes have been passed of the transaction that commits exactly there
 * @param definedAt where the tables' definitions were read, while that is ahead, as it is after a {@code start-position}
 */
public record Bookmark(
        Timeline timeline, Lsn lsn, long passed, @Nullable Lsn definedAt) {
    public Bookmark on(Timeline later) {
        return new Bookmark(later, lsn, passed, definedAt);
    }

    public Bookmark movedTo(Lsn place, long changes) {
        return new Bookmark(timeline, place, changes, precedesDefinitions(place) ? definedAt : null);
    }

    /** Whether the tables may have had other columns at a place than those that they are known by. */
    public boolean precedesDefinitions(Lsn place) {
        return definedAt != null && definedAt.isAfter(place);
    }

    public boolean hasReached(Lsn place) {
        return !place.isAfter(lsn);
    }

    /** Whether anything has been passed that lies at or after a place. */
    public boolean isBeyond(Lsn place) {
        return lsn.isAfter(place) || (lsn.equals(place) && passed > 0);
    }

    @Override
    public String toString() {
        return "LSN " + lsn + (passed == 0 ? "" : ", change " + passed);
    }
}
