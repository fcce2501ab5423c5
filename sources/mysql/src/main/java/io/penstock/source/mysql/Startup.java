package io.penstock.source.mysql;

import static io.penstock.source.mysql.MySqlSourceFactory.EXCLUDE_TABLES;
import static io.penstock.source.mysql.MySqlSourceFactory.MODE;
import static io.penstock.source.mysql.MySqlSourceFactory.NULLABLE_DATES;
import static io.penstock.source.mysql.MySqlSourceFactory.TABLES;
import static java.util.stream.Collectors.toSet;

import io.penstock.source.mysql.debezium.EngineLogReader;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.BinaryLog;
import io.penstock.source.mysql.server.Catalog;
import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.snapshot.Copier;
import io.penstock.source.mysql.state.Inventory;
import io.penstock.source.mysql.state.MySqlPosition;
import io.penstock.source.mysql.state.Selection;
import io.penstock.source.mysql.state.TableState;
import io.penstock.source.mysql.state.TableState.Stage;
import io.penstock.source.mysql.stream.Follower;
import io.penstock.source.mysql.stream.StatementReader;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TablePattern;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the server, and squares the saved position with it and with the pipeline file. */
final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

    private final Settings settings;
    private final Endpoint endpoint;
    private final Catalog catalog;
    private final BinaryLog log;
    private final Mode mode;
    private final RowDecoder.Style style;

    Startup(Settings settings, Endpoint endpoint, Session session) {
        this.settings = settings;
        this.endpoint = endpoint;
        catalog = new Catalog(session);
        log = new BinaryLog(session);
        mode = settings.get(MODE);
        style = new RowDecoder.Style(mode.streams(), settings.get(NULLABLE_DATES));
    }

    MySqlSource open(Optional<MySqlPosition> saved) throws SQLException {
        boolean foldsNames = catalog.foldsNames();
        Selection selection = new Selection(
                patterns(settings.find(TABLES).orElse(List.of("*")), foldsNames),
                patterns(settings.find(EXCLUDE_TABLES).orElse(List.of()), foldsNames));
        if (mode.streams()) {
            log.requireComplete(catalog.tables().stream()
                    .filter(selection)
                    .map(TableName::namespace)
                    .collect(toSet()));
        }
        MySqlPosition start = saved.isPresent() ? checked(saved.get()) : fresh();
        // Listed after the start is fixed, so that a table is either in the list or created later in the log.
        MySqlPosition position = start.with(reconcile(start.inventory(), selection, catalog.tables()));
        Copier copier = new Copier(endpoint, style);
        if (!mode.streams()) {
            return new MySqlSource(position, copier, null);
        }
        List<TableName> cascading =
                catalog.cascadingTables().stream().filter(selection).toList();
        if (!cascading.isEmpty()) {
            LOG.warn(
                    "MySQL does not log what CASCADE or SET NULL does to the rows of {}, so their copies will miss it",
                    cascading);
        }
        StatementReader statements = new StatementReader(catalog.collations(), foldsNames);
        Function<Bookmark, Follower> followers =
                from -> new Follower(new EngineLogReader(endpoint, from, selection), statements, style);
        return new MySqlSource(position, copier, new MySqlSource.Streaming(log.end(), followers));
    }

    private List<String> patterns(List<String> written, boolean foldsNames) {
        return written.stream()
                .map(text ->
                        text.contains(".") || endpoint.database().isEmpty() ? text : endpoint.database() + "." + text)
                .map(text -> foldsNames ? text.toLowerCase(Locale.ROOT) : text)
                .toList();
    }

    private MySqlPosition fresh() throws SQLException {
        Bookmark bookmark = mode.streams() ? Bookmark.at(log.end()) : null;
        Inventory nothing = Inventory.of(new Selection(List.of(), List.of()), catalog.databases(), List.of());
        return new MySqlPosition(mode.streams() ? log.identity() : "", bookmark, nothing);
    }

    private MySqlPosition checked(MySqlPosition saved) throws SQLException {
        Bookmark bookmark = saved.bookmark();
        if (mode.streams() != (bookmark != null)) {
            throw settings.invalid(MODE, "cannot change to or from snapshot once a pipeline has run")
                    .remedy("Change it back, or run penstock reset and load the tables again.");
        }
        if (bookmark != null) {
            String server = log.identity();
            if (!server.equals(saved.server())) {
                throw PenstockException.external("The saved position is in the log of the server " + saved.server()
                                + ", but " + endpoint + " is the server " + server)
                        .remedy("Point url at the first server, or run penstock reset and load the tables again.");
            }
            log.requireKept(bookmark.start());
        }
        return saved;
    }

    /**
     * Forgets the tables that are no longer selected, and adds those that are newly so. One that was selected before
     * but is not in the inventory is younger than the bookmark, and the log will bring it.
     */
    private Inventory reconcile(Inventory saved, Selection selection, List<TableName> existing) throws SQLException {
        requireMatches(selection, saved.selection(), existing);
        List<TableState> tables = new ArrayList<>(saved.tables().stream()
                .filter(table -> selection.test(table.name()))
                .toList());
        for (TableName name : existing) {
            boolean comesByLog = mode.streams() && saved.selection().test(name);
            if (selection.test(name) && saved.table(name).isEmpty() && !comesByLog) {
                tables.add(admit(name));
            }
        }
        return Inventory.of(selection, saved.databases(), tables);
    }

    /** A pattern that has matched before may match nothing now: its tables were dropped, and may come back. */
    private void requireMatches(Selection selection, Selection before, List<TableName> existing) {
        Set<String> proven = before.included().stream().map(Object::toString).collect(toSet());
        for (TablePattern pattern : selection.included()) {
            if (!proven.contains(pattern.toString())
                    && existing.stream().filter(selection).noneMatch(pattern::matches)) {
                throw settings.invalid(TABLES, "has \"" + pattern + "\", which matches no table")
                        .remedy("Check its spelling and letter case, exclude-tables, and that " + endpoint.user()
                                + " has the SELECT privilege. Views are not loaded.");
            }
        }
    }

    private TableState admit(TableName name) throws SQLException {
        try {
            // Refuses an unreadable column now, rather than hours into a snapshot.
            TableDefinition table = new RowDecoder(catalog.definition(name), style).table();
            if (mode.copies()) {
                return TableState.of(name, Stage.AWAITED);
            }
            // A definition holds at a position if it reads the same before and after it.
            LogPosition position = log.end();
            return table.equals(catalog.definition(name)) ? TableState.of(table, Stage.LOADED, position) : admit(name);
        } catch (SQLException e) {
            if (e.getErrorCode() != ServerFailures.NO_SUCH_TABLE) {
                throw e;
            }
            return TableState.of(name, Stage.MISSING);
        }
    }
}
