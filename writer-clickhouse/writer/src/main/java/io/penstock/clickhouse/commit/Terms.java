package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.evidence.InsertTarget;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Destinations;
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
 * @param key the columns by which the table is kept at one live row for each key; none if it only gets rows added
 * @param horizon empty unless other writers share the deduplication window of a replicated table
 */
public record Terms(
        TableName source,
        TableId home,
        List<String> checks,
        boolean mayComeLate,
        boolean mayLandTwice,
        List<String> key,
        Optional<Horizon> horizon) {

    Terms until(Horizon end) {
        return new Terms(source, home, checks, mayComeLate, mayLandTwice, key, Optional.of(end));
    }

    InsertTarget target(Destinations destinations, long rows) {
        // A table in merge mode is cleared before a repeat, but not once it has a view.
        boolean isHarmless =
                mayLandTwice && destinations.table().definition().family().keepsLatestRow();
        return new InsertTarget(
                destinations, isHarmless ? Deduplication.Harm.NONE : Deduplication.Harm.DUPLICATES, key, rows);
    }
}
