package io.penstock.source.oracle;

import static java.util.stream.Collectors.joining;

import io.penstock.jdbc.DatabaseSetup;
import io.penstock.jdbc.DatabaseSourceFactory;
import io.penstock.jdbc.option.DatabaseOptions;
import io.penstock.jdbc.option.TableSelection;
import io.penstock.jdbc.read.JdbcStatements;
import io.penstock.jdbc.read.SelectedRowsResolver;
import io.penstock.jdbc.state.PositionFormat;
import io.penstock.poll.PollOptions;
import io.penstock.source.oracle.log.RedoBookmark;
import io.penstock.source.oracle.logminer.LogMinerReader;
import io.penstock.source.oracle.server.OracleDatabase;
import io.penstock.source.oracle.server.OracleDatabase.LogSettings;
import io.penstock.source.oracle.server.OracleEndpoint;
import io.penstock.source.oracle.server.OracleFailures;
import io.penstock.source.oracle.server.OracleSql;
import io.penstock.source.oracle.server.RedoLog;
import io.penstock.source.oracle.stream.OracleLog;
import io.penstock.source.oracle.stream.OracleStartPosition;
import io.penstock.source.oracle.table.OracleTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Hands out the {@code oracle} source. */
public final class OracleSourceFactory extends DatabaseSourceFactory {
    static final PositionFormat<OracleTable, Long, RedoBookmark> FORMAT =
            new PositionFormat<>("Oracle", OracleTable.class, Long.class, RedoBookmark.class);

    private static final Option<OracleEndpoint> URL = Option.text(
                    "url", "The server, as oracle://user:password@host:1521/service or a URL of the thin JDBC driver.")
            .holdingSecrets()
            .map(OracleEndpoint::parse)
            .required();
    private static final Option<String> USER = Option.text("user", "The user, in place of one in the URL.");
    private static final Option<String> PDB = Option.text(
                    "pdb", "The pluggable database, if url leads to the root container.")
            .check(name -> name.matches("[A-Za-z][\\w$#]*"), "must be the plain name of a pluggable database")
            .map(name -> name.toUpperCase(Locale.ROOT));
    private static final Option<OracleStartPosition> START_POSITION = Option.text(
                    "start-position",
                    "The SCN after which a new pipeline with mode = stream starts. As from:after, also the earlier SCN at which"
                            + " the transactions that were open then began.")
            .map(OracleStartPosition::parse);
    private static final Option<Duration> POLL_INTERVAL = PollOptions.pollInterval(
            "The pause between two LogMiner sessions, and between two looks for new rows with mode = poll.");

    private static final String FLUSH_PREFIX = "PENSTOCK_FLUSH_";

    /** Penstock's own, the recycle bin, the logs of materialized views, and what is left of a dropped table. */
    private static final List<String> RESERVED =
            List.of("*." + FLUSH_PREFIX + "*", "*.BIN$*", "*.MLOG$_*", "*.RUPD$_*", "*.OBJ# *");

    @Override
    public String name() {
        return "oracle";
    }

    @Override
    public String description() {
        return "Copies Oracle tables, then follows their changes through LogMiner.";
    }

    @Override
    public Set<String> origins(Settings settings) {
        return Set.of(settings.get(URL).toString());
    }

    @Override
    public List<Option<?>> options() {
        return DatabaseOptions.with(URL, USER, PDB, START_POSITION, POLL_INTERVAL);
    }

    @Override
    public void validate(Settings settings, Consumer<PenstockException> problems) {
        if (endpoint(settings).user().isEmpty()) {
            problems.accept(settings.invalid(USER, "is required, since url names none"));
        }
        DatabaseOptions.validate(settings, START_POSITION, problems);
    }

    @Override
    protected boolean isUrl(String location) {
        return location.startsWith("oracle://") || location.startsWith("jdbc:oracle:");
    }

    @Override
    protected DatabaseSetup<OracleTable, Long, RedoBookmark> setup(Settings settings, PluginContext context) {
        OracleEndpoint endpoint = endpoint(settings);
        TableSelection selection = selection(settings);
        Optional<OracleStartPosition> start = settings.find(START_POSITION)
                .filter(position -> context.savedState().isEmpty());
        OracleDatabase database =
                new OracleDatabase(endpoint, start.isPresent() ? LogSettings.FROM_EARLIER : following(settings));
        OracleLog log = null;
        if (settings.get(DatabaseOptions.MODE).streams()) {
            try (Connection connection = endpoint.connect()) {
                LogMinerReader.Plan plan = new LogMinerReader.Plan(
                        endpoint,
                        RedoLog.facts(connection),
                        selection,
                        flushTable(context),
                        settings.get(POLL_INTERVAL));
                log = new OracleLog(database, plan, start);
            } catch (SQLException e) {
                throw database.explain(e);
            }
        }
        return new DatabaseSetup<>(settings, selection, FORMAT, database, log);
    }

    @Override
    protected SelectedRowsResolver<?, ?> rowsResolver(Settings settings, PluginContext context) {
        return new SelectedRowsResolver<>(
                new OracleDatabase(endpoint(settings), following(settings)),
                selection(settings),
                settings,
                context.pipeline());
    }

    @Override
    public List<String> release(Settings settings, PluginContext context) {
        if (!settings.get(DatabaseOptions.MODE).streams() && !FORMAT.hasStreamed(context)) {
            return List.of();
        }
        OracleEndpoint endpoint = endpoint(settings);
        try (Connection connection = endpoint.connect()) {
            JdbcStatements.execute(connection, "DROP TABLE " + OracleSql.identifier(flushTable(context)) + " PURGE");
            return List.of("the table " + flushTable(context));
        } catch (SQLException e) {
            if (e.getErrorCode() == OracleFailures.NO_SUCH_TABLE) {
                return List.of();
            }
            throw OracleFailures.explain(endpoint, e);
        }
    }

    private static OracleEndpoint endpoint(Settings settings) {
        OracleEndpoint url = settings.get(URL);
        return new OracleEndpoint(
                url.address(),
                settings.find(USER).orElse(url.user()),
                settings.find(DatabaseOptions.PASSWORD).orElse(url.password()),
                settings.find(PDB).orElse(""));
    }

    private static LogSettings following(Settings settings) {
        return settings.get(DatabaseOptions.MODE).streams() ? LogSettings.FROM_NOW : LogSettings.NOT_AT_ALL;
    }

    private static String flushTable(PluginContext context) {
        return FLUSH_PREFIX
                + HexFormat.of().withUpperCase().toHexDigits(context.pipeline().hashCode());
    }

    /** A pattern with no schema means the user's own. */
    private static TableSelection selection(Settings settings) {
        String user = endpoint(settings).user();
        return TableSelection.of(
                settings, pattern -> asInCatalog(pattern.contains(".") ? pattern : user + "." + pattern), RESERVED);
    }

    /** As in SQL, only what stands in double quotes keeps its letter case. */
    private static String asInCatalog(String pattern) {
        String[] parts = pattern.split("\"", -1);
        return IntStream.range(0, parts.length)
                .mapToObj(i -> i % 2 == 0 ? parts[i].toUpperCase(Locale.ROOT) : parts[i])
                .collect(joining());
    }

    @Override
    public boolean isAuditedByDefault() {
        return false;
    }
}
