package io.penstock.clickhouse.share;

import io.penstock.clickhouse.client.ErrorCode;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.engine.WritePlan;
import io.penstock.clickhouse.payload.CommitToken;
import io.penstock.clickhouse.payload.DeduplicationHorizon;
import io.penstock.clickhouse.row.RowLayout;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.state.TargetTableState;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.CreationMark;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;

/**
 * The policy of one among several writers of the same tables. One that was frozen and replaced may send its last commit late. An insert is
 * then recognised by its token, but a DELETE would remove newer rows.
 */
public record SharedWriterPolicy(Sharing sharing, SharedTables shared, QueryRunner queries, ClickHouseCatalog tables)
        implements SharingPolicy {
    @Override
    public TargetTable create(
            TableId id, TableDefinition definition, TableSchema schema, Settings settings, String mark) {
        return tables.create(
                id, shared.define(definition, schema, settings), TableOptions.onCluster(settings), CreationMark.SHARED);
    }

    @Override
    public TargetTable adopt(TargetTable table, TargetTableState state, TableSchema schema, Settings settings) {
        state.contents(TargetTableState.Contents.UNKNOWN);
        return shared.fit(schema, table, settings, state.ignoredChanges());
    }

    @Override
    public void widen(TableId id, TargetColumn column, ColumnType type, Settings settings) {
        shared.widen(id, new SharedTableGrowth.Widening(column, type), settings);
    }

    @Override
    public Set<String> inferredColumns(TableId id) {
        return shared.grownColumns(id);
    }

    @Override
    public boolean expectsRecreatedTables() {
        return true;
    }

    @Override
    public void checkPlan(TableSchema schema, RowLayout layout, ColumnMapping mapping, WritePlan plan) {
        SharingLimits.check(sharing, schema, layout, mapping, plan);
    }

    @Override
    public void checkDeletes(TableId table) {
        throw SharingLimits.needsDeletes(table);
    }

    /**
     * The time in microseconds. Each writer has its own counter, and should a key pass from one to another, the row that came later still
     * wins. The counter never falls, whatever the clock does.
     */
    @Override
    public long versionFloor(TargetTable table) {
        boolean holdsTime = table.definition()
                .versionColumn()
                .filter(column -> column.type().integerBits() >= Long.SIZE)
                .isPresent();
        return holdsTime ? ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) : 0;
    }

    /** Another writer may have widened it since. */
    @Override
    public String readAsKnown(TargetColumn column) {
        return "CAST(" + SqlText.identifier(column.name()) + ", "
                + SqlText.literal(column.type().text()) + ")";
    }

    /** A repeat that comes late, and has no version to lose by, would overwrite newer rows. */
    @Override
    public Deduplication.Harm harmOfRepeats(WritePlan plan, TargetTable table) {
        return plan.family().keepsLatestRow() && !plan.countsVersions()
                ? Deduplication.Harm.CORRUPTION
                : Deduplication.harmTo(plan.family());
    }

    @Override
    public Optional<DeduplicationHorizon> horizonOf(TargetTable table, Deduplication.Window window) {
        return table.definition().engineName().usesKeeper() && window.parts() > 0
                ? Optional.of(DeduplicationHorizon.of(queries, table, window.parts()))
                : Optional.empty();
    }

    /** A task that was frozen for a while may have been replaced, and its successor may have sent the commit. */
    @Override
    public boolean mayHaveBeenSent(CommitToken token) {
        return !token.isFresh();
    }

    @Override
    public PenstockException explain(PenstockException failure, Commit commit) {
        if (ErrorCode.READONLY.caused(failure)) {
            // A task that has been replaced may repeat the commit too, and shuts this attempt out when it does.
            return PenstockException.transientFailure(failure.getMessage()).because(failure);
        }
        if (failure.getCause() instanceof UncertainOutcomeException) {
            return failure.remedy(
                    "Look for the rows in the table. If they are missing, resend them: run once with delivery = at-least-once."
                            + " If they are there, skip them: set the partition's offset to the checkpoint's.");
        }
        return new SoleWriterPolicy(tables).explain(failure, commit);
    }
}
