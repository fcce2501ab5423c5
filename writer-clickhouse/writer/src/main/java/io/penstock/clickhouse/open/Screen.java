package io.penstock.clickhouse.open;

import io.penstock.clickhouse.commit.Constraints;
import io.penstock.clickhouse.commit.Terms;
import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.config.Family;
import io.penstock.clickhouse.config.Strategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.engine.Plan;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.row.RowEncoder;
import io.penstock.clickhouse.table.Clause;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.option.Settings;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.reject.RowKeys;
import io.penstock.spi.type.TableName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the exception store needs to know of one open table: which changes it would refuse, and which rows they replace. */
final class Screen {
    private final Queries queries;
    private final Layout layout;
    private final Plan plan;
    private final Constraints constraints;
    private final boolean keepsHistory;
    /** The slots by which one row takes another's place; none if every row stays. */
    private final BitSet identity;

    Screen(Queries queries, Layout layout, Plan plan, Settings settings) {
        this.queries = queries;
        this.layout = layout;
        this.plan = plan;
        this.constraints = Constraints.of(queries, layout);
        this.keepsHistory = TableOptions.hasStrategy(settings, Strategy.SCD2);
        if (plan.folds() || keepsHistory) {
            identity = layout.keySlots();
        } else {
            identity = layout.inputsOf(
                    plan.family().keepsLatestRow() ? layout.table().definition().clause(Clause.ORDER_BY) : List.of());
        }
    }

    boolean keepsEveryRow() {
        return identity.isEmpty();
    }

    Terms terms(TableName source, Deduplication.Harm ofRepeats) {
        // A row keeps its version, so it loses to a newer one, unless that lies elsewhere or was deleted without a
        // trace.
        boolean losesToNewer = plan.family() == Family.REPLACING
                && plan.countsVersions()
                && (!plan.folds()
                        || (layout.place().isEmpty()
                                && layout.slotOf(Bookkeeping.DELETED).isPresent()));
        return new Terms(
                source,
                layout.name(),
                constraints.checks(),
                identity.isEmpty() || losesToNewer,
                ofRepeats == Deduplication.Harm.NONE && layout.table().placesRepeatsAlike(),
                plan.folds() ? plan.key() : List.of(),
                Optional.empty());
    }

    /** The first change that the server would refuse, as far as that shows before stored cells are filled in. */
    Optional<Refusal> firstRefused(List<Change> changes, RowEncoder encoder, boolean loading) {
        if (keepsHistory && !loading) {
            return Optional.of(new Refusal(
                    0, PenstockException.data("Under strategy = scd2, only a load can add to " + layout.name())));
        }
        if (constraints.isEmpty()) {
            return Optional.empty();
        }
        BitSet inputs = constraints.inputs();
        List<Integer> indexes = new ArrayList<>();
        List<Image> rows = new ArrayList<>();
        for (int index = 0; index < changes.size(); index++) {
            Optional<Image> row =
                    written(changes.get(index), encoder).filter(each -> !plan.folds() || each.hasAll(inputs));
            if (row.isPresent()) {
                indexes.add(index);
                rows.add(row.get());
            }
        }
        return constraints.broken(rows).entrySet().stream().findFirst().map(broken -> {
            int index = indexes.get(broken.getKey());
            return new Refusal(
                    index,
                    broken.getValue()
                            .at(encoder.place(
                                    changes.get(index), changes.get(index).row())));
        });
    }

    private Optional<Image> written(Change change, RowEncoder encoder) {
        try {
            if (change.hasAfter()) {
                return Optional.of(encoder.encodeAfter(change));
            }
            return plan.folds() ? Optional.empty() : Optional.of(encoder.encode(change, change.before()));
        } catch (PenstockException refusedInItsTurn) {
            return Optional.empty();
        }
    }

    Set<String> keysOf(Change change, RowEncoder encoder) {
        return identity.isEmpty() ? Set.of() : RowKeys.of(change, row -> encoder.values(change, row, identity));
    }

    /** A change that cannot be encoded will be refused for that. */
    boolean mayHold(Change change, RowEncoder encoder) {
        Image row = written(change, encoder).orElse(null);
        if (row == null) {
            return !change.hasAfter();
        }
        List<String> known = layout.columns(row.only(identity).shape()).stream()
                .map(TargetColumn::name)
                .toList();
        Layout keyed =
                new Layout(layout.table(), layout.name(), known, queries.info().codecs());
        return known.isEmpty()
                || !new StoredRowReader(queries, keyed, () -> {}, false)
                        .read(Set.of(keyed.keyOf(row)))
                        .isEmpty();
    }
}
