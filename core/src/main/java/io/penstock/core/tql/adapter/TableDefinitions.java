package io.penstock.core.tql.adapter;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Script;
import java.util.Map;
import java.util.TreeMap;

/** Reads Target Table Definition. */
final class TableDefinitions {
    private static final Map<String, String> KEYS = Map.of(
            "orderby", "order-by",
            "sortingkey", "order-by",
            "orderby(sortingkey)", "order-by",
            "primarykey", "primary-key",
            "partitionby", "partition-by",
            "sampleby", "sample-by",
            "ttl", "ttl");

    private TableDefinitions() {}

    /** The keys for each target table. */
    static Map<String, Draft> read(Script.Property property) {
        Map<String, Draft> tables = new TreeMap<>();
        try {
            ConfigFactory.parseString(
                            property.value(), ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON))
                    .root()
                    .forEach((table, clauses) -> tables.put(TableEntry.toPattern(table), clauses(clauses, property)));
        } catch (ConfigException | StackOverflowError e) {
            throw malformed(property);
        }
        return tables;
    }

    private static Draft clauses(ConfigValue value, Script.Property property) {
        if (!(value instanceof ConfigObject clauses)) {
            throw malformed(property);
        }
        Draft table = new Draft(property.line());
        new TreeMap<>(clauses).forEach((name, clause) -> {
            String key = KEYS.get(Properties.loosen(name));
            if (!(clause.unwrapped() instanceof String text) || (key == null && !name.equalsIgnoreCase("Settings"))) {
                throw malformed(property);
            }
            if (key == null) {
                Texts.split(text, ',')
                        .forEach(setting -> set(setting, table.block("settings", property.line()), property));
            } else if (!text.isBlank()) {
                table.set(key, text);
            }
        });
        return table;
    }

    private static void set(String setting, Draft settings, Script.Property property) {
        String[] sides = setting.split("=", 2);
        if (sides.length < 2 || sides[0].isBlank()) {
            throw new Fault(property.line(), "Settings takes name = value, with commas between them");
        }
        settings.set(sides[0].strip(), sides[1].strip());
    }

    private static Fault malformed(Script.Property property) {
        return new Fault(
                property.line(),
                property.name() + " must be JSON such as {\"db.orders\": {\"Order By\": \"id\"}}."
                        + " The clauses are Order By, Primary Key, Partition By, Sample By, TTL and Settings");
    }
}
