package io.penstock.source.mysql.state;

import io.penstock.source.mysql.log.Bookmark;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import org.jspecify.annotations.Nullable;

/**
 * All that the source needs to go on.
 *
 * @param server the identity of the server whose log the bookmark is in; empty if the log is not followed
 * @param bookmark null if the log is not followed
 */
public record MySqlPosition(String server, @Nullable Bookmark bookmark, Inventory inventory) implements Position {
    public static MySqlPosition restore(SavedState state) {
        return PositionFormat.read(state);
    }

    public MySqlPosition with(Bookmark next) {
        return new MySqlPosition(server, next, inventory);
    }

    public MySqlPosition with(Inventory changed) {
        return new MySqlPosition(server, bookmark, changed);
    }

    @Override
    public SavedState save() {
        return PositionFormat.write(this);
    }

    @Override
    public String describe() {
        return inventory
                .nextCopy()
                .map(table -> "the snapshot of " + table.name())
                .orElseGet(() -> bookmark == null ? "the end of the snapshot" : bookmark.toString());
    }
}
