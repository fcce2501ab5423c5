package io.penstock.clickhouse.history;

import com.google.common.collect.Maps;
import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.payload.HistoryPlan;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.HistoryState;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.state.WriterState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the histories follow a barrier that their tables have taken. For the pipeline thread alone. */
public record HistoryBarriers(HistoryScheduler histories, WriterState writerState, ClickHouseCatalog tables) {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryBarriers.class);

    /** The names that gh-ost and pt-online-schema-change give a table when they swap its altered copy in. */
    private static final Pattern SET_ASIDE = Pattern.compile("_.+_(del|old)");

    /** The histories of some tables, as they are now. */
    public List<HistoryPlan> of(List<TableId> targets) {
        return targets.stream()
                .flatMap(table -> histories.planOf(table).stream())
                .toList();
    }

    public void follow(SnapshotBoundary boundary, List<TableId> targets) {
        for (HistoryPlan plan : of(targets)) {
            if (boundary.phase() == SnapshotBoundary.Phase.FINISHED) {
                histories.loadFinished(plan);
            } else {
                histories.loadStarted(plan, boundary.scope() == SnapshotBoundary.Scope.ADDITION);
            }
        }
    }

    public void follow(Truncate truncate, List<TableId> targets) {
        of(targets)
                .forEach(plan -> histories.rowsChanged(
                        plan, histories.clockOf(plan.table()).timeOf(truncate.time())));
    }

    /** A history stays when its table goes, with every row deleted. */
    public void followDrop(SchemaChange drop, List<HistoryPlan> before) {
        before.stream()
                .filter(plan -> writerState
                        .find(plan.table())
                        .map(TargetTableState::isLeftover)
                        .orElse(true))
                .forEach(plan -> histories.dropped(plan, drop.time()));
    }

    /** New columns with no values change no row, unless the history has older values under their names. */
    public void followEmptyColumns(SchemaChange change, List<TableId> targets, Settings settings) {
        List<String> added = change.schema().columns().stream()
                .map(Column::name)
                .filter(name -> change.before().orElseThrow().indexOf(name).isEmpty())
                .flatMap(name -> ColumnMapping.targetNames(name, settings).stream())
                .toList();
        for (HistoryPlan plan : of(targets)) {
            if (tables.describe(plan.versions())
                    .filter(found -> !added.stream().allMatch(found.definition()::lacks))
                    .isPresent()) {
                histories.rowsChanged(plan, histories.clockOf(plan.table()).timeOf(change.time()));
            } else {
                histories.alignColumns(plan);
            }
        }
    }

    /**
     * Follows any other change of a table's columns, key or name.
     *
     * @param before its history until then
     * @param table its name from now on
     */
    public void follow(
            SchemaChange change, HistoryPlan before, TableId table, Settings settings, BarrierScript script) {
        Map<String, String> renames = Maps.filterEntries(
                change.renames(),
                rename -> isOwnName(rename.getKey(), settings) && isOwnName(rename.getValue(), settings));
        Optional<TargetTable> versions = tables.describe(before.versions());
        versions.ifPresent(found -> new VersionColumns(found.definition().columns())
                .toRename(renames)
                .forEach(action -> script.add(before.table(), HistoryKeeper.alteration(before, action))));
        HistoryState state = writerState.find(table).orElseThrow().history();
        state.describeRows(keyAfter(change, before, renames, settings), state.leftOut());
        Optional<HistoryPlan> after = histories.planOf(table);
        after.filter(plan -> !plan.view().equals(before.view())).ifPresent(plan -> {
            HistoryKeeper.requireFreeNames(plan, tables);
            if (SET_ASIDE.matcher(change.schema().name().name()).matches()) {
                LOG.info(
                        "The history {} stays, for the table that is to take the place of {}",
                        before.view(),
                        before.table());
            } else if (versions.isPresent() && !tables.exists(plan.versions())) {
                move(before, plan, script);
            } else {
                histories.dropped(before, change.time());
            }
        });
        state.keepAs(after.map(HistoryPlan::view));
        after.ifPresent(
                plan -> histories.rowsChanged(plan, histories.clockOf(table).timeOf(change.time())));
    }

    private static boolean isOwnName(String column, Settings settings) {
        return ColumnMapping.targetNames(column, settings).equals(List.of(column));
    }

    /** None if a new column takes the name of one that is left out. The history then goes on when the table is next opened. */
    private static List<String> keyAfter(
            SchemaChange change, HistoryPlan before, Map<String, String> renames, Settings settings) {
        TableSchema old = change.before().orElseThrow();
        TableSchema now = change.schema();
        if (now.columns().stream()
                .map(Column::name)
                .anyMatch(
                        name -> old.indexOf(name).isEmpty() && before.leftOut().contains(name))) {
            return List.of();
        }
        return settings.isSet(TableOptions.KEY_COLUMNS)
                        || now.key().isEmpty()
                        || now.key().equals(old.key())
                ? before.key().stream()
                        .map(name -> renames.getOrDefault(name, name))
                        .toList()
                : now.key().stream()
                        .flatMap(name -> ColumnMapping.targetNames(name, settings).stream()
                                .limit(1))
                        .toList();
    }

    private void move(HistoryPlan from, HistoryPlan to, BarrierScript script) {
        LOG.info("Renaming the history {} to {}, with its table", from.view(), to.view());
        script.add(
                from.table(),
                StatementStep.of("RENAME TABLE " + from.versions().sql() + " TO "
                                + to.versions().sql() + to.onCluster())
                        .doneWhen("SELECT 1 FROM system.tables WHERE "
                                + to.versions().condition("name")));
        if (tables.commentOf(from.view()).filter(ViewMark.HISTORY::isIn).isPresent()) {
            script.add(
                    from.table(),
                    StatementStep.of("DROP VIEW IF EXISTS " + from.view().sql() + from.onCluster()));
        }
    }
}
