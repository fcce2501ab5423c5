package io.penstock.source.mysql;

import io.penstock.source.mysql.server.Endpoint;
import io.penstock.source.mysql.server.ServerFailures;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.state.MySqlPosition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import java.net.URL;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Declares the options of the {@code mysql} source, and opens it. */
public final class MySqlSourceFactory implements SourceFactory {
    static final Option<Endpoint> URL = Option.text(
                    "url", "The server, as mysql://user:password@host:3306/database or a JDBC URL.")
            .holdingSecrets()
            .map(Endpoint::parse)
            .required();
    static final Option<Secret> PASSWORD = Option.secret("password", "The password, in place of one in the URL.");
    static final Option<List<String>> TABLES = patterns(
                    "tables", "The tables to load, such as shop.order_*. Left out, all those of the URL's database.")
            .check(patterns -> !patterns.isEmpty(), "must name at least one table");
    static final Option<List<String>> EXCLUDE_TABLES =
            patterns("exclude-tables", "Tables to leave out, even if tables matches them.");
    static final Option<Mode> MODE = Option.choice(
                    "mode", Mode.class, "Whether to copy the rows that exist, follow later changes, or both.")
            .withDefault(Mode.SNAPSHOT_AND_STREAM);
    static final Option<Boolean> NULLABLE_DATES = Option.flag(
                    "nullable-dates", "Makes NOT NULL date columns nullable, so that 0000-00-00 can load as NULL.")
            .withDefault(false);

    private static Option<List<String>> patterns(String key, String description) {
        return Option.textList(key, description)
                .check(patterns -> patterns.stream().noneMatch(String::isBlank), "cannot hold an empty pattern");
    }

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public String description() {
        return "Copies MySQL tables, then follows their changes in the binary log.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(URL, PASSWORD, TABLES, EXCLUDE_TABLES, MODE, NULLABLE_DATES);
    }

    @Override
    public void validate(Settings settings, Consumer<PenstockException> problems) {
        if (!settings.isSet(TABLES) && settings.get(URL).database().isEmpty()) {
            problems.accept(settings.invalid(TABLES, "is required, since url names no database"));
        }
    }

    @Override
    public Optional<Map<String, Object>> claim(String location, List<String> tables, Optional<String> into) {
        if (!location.startsWith("mysql://") && !location.startsWith("jdbc:mysql://")) {
            return Optional.empty();
        }
        Map<String, Object> values =
                new HashMap<>(Map.of(URL.key(), location, MODE.key(), Option.spell(Mode.SNAPSHOT)));
        if (!tables.isEmpty()) {
            values.put(TABLES.key(), tables);
        }
        return Optional.of(values);
    }

    @Override
    public Source open(Settings settings, SourceContext context) {
        Endpoint endpoint =
                settings.find(PASSWORD).map(settings.get(URL)::withPassword).orElse(settings.get(URL));
        Optional<MySqlPosition> saved = context.savedState().map(MySqlPosition::restore);
        try (Session session = Session.open(endpoint)) {
            return new Startup(settings, endpoint, session).open(saved);
        } catch (SQLException e) {
            throw ServerFailures.explain(endpoint, e);
        }
    }
}
