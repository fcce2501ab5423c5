package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Optional;

/**
 * What was known of some rows when they were sealed, by which those that the server refuses can be taken out and sent later.
 *
 * @param source a source table whose rows they are
 * @param home the table that they are meant for, even if they first go to one beside it
 * @param checks the constraints that the table had
 * @param mayComeLate whether one of them can be sent after later changes and overwrite none
 * @param mayLandTwice whether the table itself ends the same if all of them land again, with no token to stop them
 * @param horizon empty unless other writers share the table's deduplication window
 */
public record Terms(
        TableName source,
        TableId home,
        List<String> checks,
        boolean mayComeLate,
        boolean mayLandTwice,
        Optional<Horizon> horizon) {
    public static Terms of(
            TableName source, Layout layout, Constraints constraints, boolean mayComeLate, boolean mayLandTwice) {
        return new Terms(source, layout.name(), constraints.checks(), mayComeLate, mayLandTwice, Optional.empty());
    }

    Terms until(Horizon end) {
        return new Terms(source, home, checks, mayComeLate, mayLandTwice, Optional.of(end));
    }
}
