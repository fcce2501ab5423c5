package io.penstock.source.mysql.state;

import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.type.TableName;
import org.jspecify.annotations.Nullable;

/**
 * How far the table of one name has come.
 *
 * @param definition the table as the targets know it; null while they know nothing of it
 * @param since the position at which the table was read or found missing. What the log says of this name before it is
 *     already accounted for. Null if that does not apply.
 */
public record TableState(
        TableName name,
        Stage stage,
        @Nullable TableDefinition definition,
        @Nullable LogPosition since) {
    /** The stages, in the order in which a table passes them. */
    public enum Stage {
        /** It appeared while the log was followed, so the targets must be told of it before it is copied. */
        NEW,
        AWAITED,
        COPYING,
        LOADED,
        /** It was gone when its turn came. */
        MISSING
    }

    public static TableState of(TableName name, Stage stage) {
        return new TableState(name, stage, null, null);
    }

    public static TableState of(TableDefinition table, Stage stage, @Nullable LogPosition since) {
        return new TableState(table.name(), stage, table, since);
    }

    public boolean needsCopy() {
        return stage != Stage.LOADED && stage != Stage.MISSING;
    }

    public boolean accountsFor(LogPosition position) {
        return since != null && position.isBefore(since);
    }
}
