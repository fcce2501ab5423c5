package io.penstock.clickhouse.share;

import io.penstock.clickhouse.config.EngineName;
import io.penstock.clickhouse.config.Family;
import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.config.Strategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.ConnectionOptions;
import io.penstock.clickhouse.engine.Plan;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Sharing;
import java.util.function.Consumer;

/**
 * What cannot be exact on a shared table. A writer that was frozen and replaced may send its last commit late. An insert is then
 * recognised by its token, but a DELETE or TRUNCATE would remove newer rows.
 */
public final class SharingLimits {
    /** The ways on from an insert that may or may not have landed. */
    public static final String UNCERTAIN_INSERT =
            "Look for the rows in the table. If they are missing, resend them: run once with delivery = at-least-once."
                    + " If they are there, skip them: set the partition's offset to the checkpoint's.";

    private static final String WHY = "which a task that has been replaced could still send";
    private static final String INSTEAD =
            "Use a ReplacingMergeTree or CollapsingMergeTree with Penstock's own version, deleted and sign columns, or mode = append on a MergeTree.";

    private SharingLimits() {}

    /** Reports what the settings alone show. */
    public static void validate(Settings target, Consumer<PenstockException> problems) {
        if (!target.isSet(ConnectionOptions.URL)) {
            problems.accept(target.invalid(
                    ConnectionOptions.URL,
                    "is needed, or each worker would write to an embedded ClickHouse of its own"));
        }
        for (Settings settings : new Routing(target).everySettings()) {
            Family family =
                    settings.find(TableOptions.ENGINE).map(EngineName::family).orElse(Family.MERGE_TREE);
            if (family == Family.COALESCING && !TableOptions.hasMode(settings, TableOptions.Mode.APPEND)) {
                problems.accept(
                        settings.invalid(
                                        TableOptions.ENGINE,
                                        "CoalescingMergeTree takes changes by DELETE statements, " + WHY)
                                .remedy(
                                        "If the records only add rows, say so with mode = append. Otherwise use a ReplacingMergeTree."));
            } else if (family == Family.MERGE_TREE && TableOptions.hasMode(settings, TableOptions.Mode.MERGE)) {
                problems.accept(settings.invalid(TableOptions.MODE, "merge needs DELETE statements, " + WHY)
                        .remedy(INSTEAD));
            }
            settings.find(TableOptions.STRATEGY)
                    .filter(strategy -> strategy != Strategy.APPEND)
                    .ifPresent(strategy -> problems.accept(settings.invalid(
                                    TableOptions.STRATEGY,
                                    Option.spell(strategy) + " removes rows by statements, " + WHY)
                            .remedy("Remove the key.")));
        }
    }

    /** Refuses a way of writing a table, before its first row. */
    public static void check(Sharing sharing, TableSchema schema, Layout layout, ColumnMapping mapping, Plan plan) {
        if (plan.needsStatements(layout)) {
            throw needsDeletes(layout.name());
        }
        if (sharing == Sharing.SPLIT_SOURCES && plan.folds() && !mapping.keyIsTheSources()) {
            throw PenstockException.config(layout.name() + " keeps the latest row of each key, but " + schema.name()
                            + (schema.key().isEmpty()
                                    ? " has no key"
                                    : " is partitioned by " + schema.key() + ", which the row's key lacks")
                            + ", so one row's changes could lie in several partitions and land out of order")
                    .remedy(
                            "Let the table's key include that of the messages. Where those have none of their own, set source.keyed = true.");
        }
    }

    /** A repeat that comes late, and has no version to lose by, would overwrite newer rows. */
    public static Deduplication.Harm harmOfRepeats(Plan plan) {
        return plan.family().keepsLatestRow() && !plan.countsVersions()
                ? Deduplication.Harm.CORRUPTION
                : Deduplication.harmTo(plan.family());
    }

    public static PenstockException needsDeletes(TableId table) {
        return PenstockException.config("These changes to " + table + " need DELETE statements, " + WHY)
                .remedy(INSTEAD);
    }

    public static PenstockException truncated(TableName source) {
        return PenstockException.external(source
                        + " was truncated, which cannot be put in order with the rows of other partitions and tasks")
                .remedy(
                        "Keep the rows with on-schema-change = ignore. Or stop the connector, empty the table, and move the offsets past the truncate.");
    }
}
