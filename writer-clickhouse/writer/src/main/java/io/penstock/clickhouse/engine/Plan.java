package io.penstock.clickhouse.engine;

import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.config.Family;
import io.penstock.clickhouse.config.Strategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * How one table is written. This is the one place where a table's engine is turned into behaviour.
 *
 * @param folds whether the table is kept at one live row for each key, rather than given a row for each change
 * @param countsVersions whether Penstock numbers the rows in the version column
 */
public record Plan(Family family, List<String> key, boolean folds, boolean takesChanges, boolean countsVersions) {
    /** Chooses, and refuses what could not end equal to the source. */
    public static Plan of(TableSchema schema, Layout layout, ColumnMapping mapping, Settings settings) {
        Definition table = layout.table().definition();
        Family family = table.family();

        boolean asksToMerge = TableOptions.hasMode(settings, TableOptions.Mode.MERGE)
                || TableOptions.hasStrategy(settings, Strategy.MERGE);
        boolean logsChanges = family == Family.MERGE_TREE && TableOptions.hasMode(settings, TableOptions.Mode.APPEND);
        boolean signIsFed = mapping.feeds().containsKey(table.bookkeeping().get(Bookkeeping.SIGN));
        boolean canFold = (family == Family.MERGE_TREE || family.keepsLatestRow()) && !signIsFed;
        boolean folds = canFold && !logsChanges && (asksToMerge || schema.isChanging());

        Optional<TargetColumn> version = table.versionColumn();
        boolean countsVersions = version.filter(column -> column.isOrdinary()
                        && column.type().integerBits() > 0
                        && !mapping.feeds().containsKey(column.name()))
                .isPresent();
        Plan plan = new Plan(family, mapping.key(), folds, folds || logsChanges, countsVersions);
        Refusals refusals = new Refusals(schema, layout, mapping, settings);
        refusals.check(plan, TableOptions.hasStrategy(settings, Strategy.MERGE));
        version.filter(column -> !countsVersions).ifPresent(column -> refusals.checkVersion(column, folds));
        return plan;
    }

    /** Whether an insert is made safe to repeat by deleting its keys first, rather than by its token. */
    public boolean clearsBeforeRepeat() {
        return folds && family == Family.MERGE_TREE;
    }

    /** Whether ordinary updates or deletes take DELETE statements, since the engine cannot be told of them by rows. */
    public boolean needsStatements(Layout layout) {
        return folds
                && switch (family) {
                    case REPLACING ->
                        !countsVersions || layout.slotOf(Bookkeeping.DELETED).isEmpty();
                    case VERSIONED_COLLAPSING -> !countsVersions;
                    case COLLAPSING -> false;
                    default -> true;
                };
    }

    /** A view cannot be cleared, so a table that feeds one is not either. */
    public Deduplication.Harm harmOfRepeats(TargetTable table) {
        return clearsBeforeRepeat() && table.views().isEmpty() ? Deduplication.Harm.NONE : Deduplication.harmTo(family);
    }

    /**
     * A buffer that writes the table this way.
     *
     * @param versions gives each next version, if Penstock {@linkplain #countsVersions counts them}
     * @param mirrored whether the table is known to hold every row of its source
     * @param hasGaps whether changes were left out, so that a before image may not be what the table holds
     */
    public Buffer newBuffer(
            Layout layout,
            int parallelism,
            Optional<Supplier<Object>> versions,
            BooleanSupplier mirrored,
            BooleanSupplier hasGaps) {
        if (!folds) {
            // Rows may share a key here, and some engines let the last to arrive win.
            boolean anyOrder = family == Family.MERGE_TREE || family == Family.SUMMING || countsVersions;
            return new AppendBuffer(layout, anyOrder ? () -> Lanes.of(parallelism) : Lanes::inOrder, takesChanges);
        }
        Engine engine = switch (family) {
            case REPLACING -> new ReplacingEngine(layout, versions);
            case COLLAPSING, VERSIONED_COLLAPSING ->
                new CollapsingEngine(layout, layout.slotOf(Bookkeeping.VERSION).filter(slot -> !countsVersions));
            case COALESCING -> new CoalescingEngine(layout, mirrored);
            default -> new MergeEngine();
        };
        return new KeyedBuffer(layout, engine, parallelism, hasGaps);
    }
}
