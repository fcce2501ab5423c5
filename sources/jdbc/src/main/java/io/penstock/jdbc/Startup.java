package io.penstock.jdbc;

import static io.penstock.jdbc.option.DatabaseOptions.MODE;

import io.penstock.jdbc.option.Selection;
import io.penstock.jdbc.read.Database;
import io.penstock.jdbc.read.View;
import io.penstock.jdbc.state.Coverage;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.state.TableState.Stage;
import io.penstock.jdbc.stream.Log;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Squares the saved position with the server, the pipeline file and what {@code resync} asks for. */
final class Startup<D, C, B> {
    private final Setup<D, C, B> setup;
    private final Database<D, C> database;
    private final Selection selection;
    private final SourceContext context;
    private final Connection connection;
    private final Examination.Verdict verdict;

    Startup(Setup<D, C, B> setup, SourceContext context, Connection connection, Examination.Verdict verdict) {
        this.setup = setup;
        this.database = setup.database();
        this.selection = setup.selection();
        this.context = context;
        this.connection = connection;
        this.verdict = verdict;
    }

    DatabasePosition<D, C, B> position(Optional<DatabasePosition<D, C, B>> saved) throws SQLException {
        Log<D, C, B> log = setup.log();
        Inventory<D, C> known =
                saved.map(DatabasePosition::inventory).orElse(Inventory.of(Selection.NOTHING, List.of()));
        B bookmark = null;
        if (log != null && verdict.unbroken()) {
            DatabasePosition<D, C, B> resumed = log.resume(saved.orElseThrow());
            bookmark = resumed.bookmark();
            known = resumed.inventory();
        } else if (log != null) {
            bookmark = log.start(saved.isPresent());
        }
        // Listed after the start is fixed, so that a table is either in the list or created later in the log.
        return new DatabasePosition<>(
                setup.format(), bookmark, reconcile(known, verdict.unbroken(), database.tables(connection)));
    }

    /**
     * Forgets the tables that are no longer selected, and adds those that are newly so. One that was selected before but is not in
     * the inventory is younger than the bookmark, and an unbroken log will bring it.
     */
    private Inventory<D, C> reconcile(Inventory<D, C> known, boolean unbroken, List<TableName> existing)
            throws SQLException {
        List<TableState<D, C>> tables = new ArrayList<>();
        for (TableState<D, C> table : known.tables()) {
            if (selection.test(table.name())) {
                tables.add(context.mustReload(table.name()) ? table.reloading() : table);
            }
        }
        for (TableName name : existing) {
            if (!selection.test(name) || known.table(name).isPresent()) {
                continue;
            }
            if (context.mustReload(name)) {
                tables.add(TableState.<D, C>of(name, Stage.AWAITED).as(SnapshotBoundary.Scope.REPLACEMENT));
            } else if (!unbroken || !known.selection().test(name)) {
                tables.add(admit(name));
            }
        }
        return Inventory.of(selection, tables);
    }

    private TableState<D, C> admit(TableName name) throws SQLException {
        boolean copies = setup.settings().get(MODE).copies();
        if (copies && verdict.readable().contains(name)) {
            return TableState.of(name, Stage.AWAITED);
        }
        if (!(database.describe(connection, name) instanceof View.Open<D, C> table)) {
            return TableState.of(name, Stage.MISSING);
        }
        // Refuses an unreadable column now, rather than hours into a snapshot.
        database.reader(table.definition());
        return copies
                ? TableState.of(name, Stage.AWAITED)
                : TableState.<D, C>loaded(name, table.definition()).at(Stage.LOADED, Coverage.whole(table.cut()));
    }
}
