package io.penstock.clickhouse.view;

import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.payload.ViewStep;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.ViewMark;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the views of {@code current-view}, and replaces each when its table has changed. It touches no view or table that it did not make. */
public record CurrentViews(QueryRunner queries) {
    private static final Logger LOG = LoggerFactory.getLogger(CurrentViews.class);

    /** For a table that is being opened. */
    public void refresh(ViewStep plan, TargetTable table) {
        statementFor(plan, table).ifPresent(sql -> queries.change(sql, Map.of()));
    }

    /**
     * What a view needs now, if anything. A saved step outlives a change of the settings, so a name that is taken does not fail it. That is refused
     * when the table is next opened.
     */
    public Optional<String> statementFor(ViewStep plan) {
        Optional<String> comment = commentOf(plan.view());
        Optional<TargetTable> table = new ClickHouseCatalog(queries).describe(plan.table());
        if (isTaken(plan, comment)) {
            table.ifPresent(unused ->
                    LOG.warn("{} has no current-view, since the name {} is taken", plan.table(), plan.view()));
            return Optional.empty();
        }
        return table.isPresent()
                ? replacement(new CurrentView(plan, table.get()), comment)
                : comment.map(own -> "DROP VIEW IF EXISTS " + plan.view().sql() + plan.onCluster());
    }

    /** What a view needs for a table as it is or will be, if anything. It fails if the view's name is taken. */
    public Optional<String> statementFor(ViewStep plan, TargetTable table) {
        Optional<String> comment = commentOf(plan.view());
        if (isTaken(plan, comment)) {
            throw PenstockException.config(
                            "current-view names " + plan.view() + " for " + plan.table() + ", but that is "
                                    + (comment.filter(ViewMark.CURRENT::isIn).isPresent()
                                            ? "the view of another table"
                                            : "not Penstock's view"))
                    .remedy("Choose a name with a * in it that nothing else has, or drop what has the name.");
        }
        return replacement(new CurrentView(plan, table), comment);
    }

    private static boolean isTaken(ViewStep plan, Optional<String> comment) {
        return plan.view().equals(plan.table())
                || comment.filter(text -> !ViewMark.CURRENT.isOf(plan.table(), text))
                        .isPresent();
    }

    private static Optional<String> replacement(CurrentView view, Optional<String> comment) {
        return comment.equals(Optional.of(view.comment())) ? Optional.empty() : Optional.of(view.statement());
    }

    private Optional<String> commentOf(TableId view) {
        return new ClickHouseCatalog(queries).commentOf(view);
    }

    /**
     * Gives a table that has no view its first, though it may get no event for long. Until it does, its source's columns are unknown, so a
     * version that is a time is taken for one of those. A failure is reported again when the table is opened.
     */
    public void createIfMissing(TableId id, boolean keepsDeletes, Settings settings) {
        try {
            if (TableOptions.hasMode(settings, TableOptions.Mode.APPEND)
                    || CurrentView.planFor(id, List.of(), keepsDeletes, settings)
                            .filter(plan -> commentOf(plan.view()).isEmpty())
                            .isEmpty()) {
                return;
            }
            new ClickHouseCatalog(queries).describe(id).ifPresent(table -> {
                List<String> fed = table.definition().versionColumn().stream()
                        .filter(column -> column.type().integerBits() == 0)
                        .map(TargetColumn::name)
                        .toList();
                refresh(CurrentView.planFor(id, fed, keepsDeletes, settings).orElseThrow(), table);
            });
        } catch (PenstockException e) {
            if (e.stopsPipeline() || e.kind() == PenstockException.Kind.TRANSIENT) {
                throw e;
            }
            LOG.warn("{} has no current-view yet: {}", id, e.getMessage());
        }
    }
}
