package io.penstock.core.tql.adapter;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.toList;

import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.draft.Value;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A writer's {@code Tables}, with what its table definitions and the reader's key columns add. */
public final class TableRoutes {
    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)@(metadata|userdata)\\s*\\(([^()]*)\\)");
    private static final Map<String, String> METADATA =
            Map.of("operationname", "operation", "txnid", "transaction", "filename", "file", "timestamp", "time");

    /** Where some source tables go. */
    private record Route(String from, String to, List<String> keys, Map<String, String> columnMap, Draft clauses) {
        /** The route for one of its tables. */
        Route narrowedTo(String table) {
            String name = table.substring(table.indexOf('.') + 1);
            return new Route(
                    from.substring(0, from.indexOf('.') + 1) + name,
                    to.endsWith(".*") ? to.substring(0, to.length() - 1) + name : to,
                    keys,
                    columnMap,
                    clauses);
        }
    }

    private final Reading reading;
    private final Script.Property property;
    private final List<Route> routes = new ArrayList<>();

    private TableRoutes(Reading reading, Script.Property property) {
        this.reading = reading;
        this.property = property;
    }

    static TableRoutes read(Properties properties, Reading reading) {
        TableRoutes tables = new TableRoutes(reading, properties.require("Tables"));
        Texts.split(tables.property.value(), ';').forEach(tables::add);
        if (tables.routes.isEmpty()) {
            throw TableEntry.malformed(tables.property);
        }
        properties
                .take("TargetTableDefinition")
                .ifPresent(given ->
                        TableDefinitions.read(given).forEach((table, clauses) -> tables.define(table, clauses, given)));
        reading.tables().stream().filter(table -> !table.keys().isEmpty()).forEach(tables::takeKeys);
        return tables;
    }

    private void add(String entry) {
        List<String> sides = Texts.split(entry, ',');
        if (sides.isEmpty() || sides.size() > 2) {
            throw TableEntry.malformed(property);
        }
        TableEntry source = TableEntry.parse(sides.get(0), property);
        TableEntry target = TableEntry.parse(sides.get(sides.size() - 1), property);
        String from = sides.size() == 1 || reading.tables().isEmpty()
                ? "*"
                : asRead(reading.spelling().apply(source.name()));
        String to = TableEntry.toPattern(target.name());
        if (from.isBlank()
                || to.isBlank()
                || (sides.size() == 2 && !source.columnMap().isEmpty())) {
            throw TableEntry.malformed(property);
        }
        if (routes.stream().anyMatch(route -> route.from().equals(from))) {
            throw new Fault(
                    property.line(), "Tables maps " + from + " twice. Give the second table a writer of its own");
        }
        // The first entry that matches wins, so a table's own must stand before a wildcard's.
        int place = IntStream.range(0, routes.size())
                .filter(i -> TableEntry.covers(routes.get(i).from(), from))
                .findFirst()
                .orElse(routes.size());
        routes.add(
                place,
                new Route(
                        from,
                        to,
                        target.keys().isEmpty() ? source.keys() : target.keys(),
                        target.columnMap(),
                        new Draft(property.line())));
    }

    /** Striim would discard the rows of a table that is misspelt here. */
    private String asRead(String from) {
        if (from.isBlank() || reading.patterns().stream().anyMatch(read -> TableEntry.overlap(from, read))) {
            return from;
        }
        return reading.patterns().stream()
                .filter(from::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new Fault(
                        property.line(),
                        "Tables maps " + from + ", but the source reads " + String.join(", ", reading.patterns())
                                + ". Letter case counts"));
    }

    private void define(String table, Draft clauses, Script.Property definitions) {
        Predicate<Route> writesIt = route -> route.to().equals(table);
        if (routes.stream().noneMatch(writesIt)
                && narrow(route -> route.to().endsWith(".*") && TableEntry.covers(route.to(), table), table)
                        .isEmpty()) {
            throw new Fault(
                    definitions.line(), definitions.name() + " defines " + table + ", which Tables does not map");
        }
        routes.replaceAll(route -> writesIt.test(route)
                ? new Route(route.from(), route.to(), route.keys(), route.columnMap(), clauses)
                : route);
    }

    private void takeKeys(TableEntry table) {
        String name = reading.spelling().apply(table.name());
        narrow(route -> TableEntry.covers(route.from(), name), name).ifPresent(place -> {
            Route route = routes.get(place);
            if (route.keys().isEmpty()) {
                routes.set(
                        place, new Route(route.from(), route.to(), table.keys(), route.columnMap(), route.clauses()));
            }
        });
    }

    /** Gives a table a route of its own, out of the first that suits. Returns its place. */
    private Optional<Integer> narrow(Predicate<Route> suits, String table) {
        Optional<Integer> place = routes.stream().filter(suits).findFirst().map(routes::indexOf);
        place.filter(index -> routes.get(index).from().contains("*"))
                .ifPresent(index -> routes.add(index, routes.get(index).narrowedTo(table)));
        return place;
    }

    /** The tables that the writer takes, unless those are all that the source reads. Striim discards the rest. */
    public Optional<List<String>> selection() {
        List<String> taken = routes.stream().map(Route::from).toList();
        return reading.patterns().stream()
                        .allMatch(read -> taken.stream().anyMatch(from -> TableEntry.covers(from, read)))
                ? Optional.empty()
                : Optional.of(taken);
    }

    /** The patterns of the target tables. */
    public List<String> targets() {
        return routes.stream()
                .flatMap(route -> reading.patterns().stream()
                        .filter(read -> route.to().endsWith(".*") && TableEntry.overlap(route.from(), read))
                        .map(read -> route.narrowedTo(TableEntry.covers(route.from(), read) ? read : route.from())
                                .to())
                        .collect(collectingAndThen(
                                toList(), names -> names.isEmpty() ? Stream.of(route.to()) : names.stream())))
                .toList();
    }

    /** The metadata that a column map asks for, and that only a query spells as Striim does. */
    public List<String> metadataToAttach() {
        return routes.stream()
                .flatMap(route -> route.columnMap().values().stream())
                .map(PLACEHOLDER::matcher)
                .filter(feed -> feed.matches() && feed.group(1).equalsIgnoreCase("metadata"))
                .map(feed -> feed.group(2).strip())
                .filter(this::isSpeltOtherwise)
                .distinct()
                .toList();
    }

    private boolean isSpeltOtherwise(String metadata) {
        return metadata.equalsIgnoreCase("TableName")
                || (metadata.equalsIgnoreCase("OperationName") && reading.copies());
    }

    /** The entries of the target's {@code tables}, for the events that reach it. */
    public List<Draft> entries(Events events) {
        return routes.stream().map(route -> entry(route, events)).toList();
    }

    private Draft entry(Route route, Events events) {
        int line = property.line();
        Draft entry = new Draft(line).set("from", route.from()).set("to", route.to());
        if (!route.keys().isEmpty()) {
            entry.setTexts("key-columns", route.keys(), line);
        }
        Set<String> unused = new TreeSet<>(events.vectors().values());
        route.columnMap().forEach((column, given) -> {
            String feed = feed(given, events);
            unused.remove(feed);
            entry.block("column-map", line).set(column, feed);
        });
        if (!unused.isEmpty()) {
            entry.setTexts("exclude-columns", List.copyOf(unused), line);
        }
        // As in Striim, one entry in a column map makes the other columns match by name.
        if (events.isTyped() && (route.columnMap().isEmpty() || !events.named())) {
            entry.set("match-columns", "position");
        }
        if (!events.named()) {
            entry.set("create-tables", "false");
        }
        return entry.setAll(route.clauses());
    }

    private String feed(String given, Events events) {
        Matcher placeholder = PLACEHOLDER.matcher(given);
        if (!placeholder.matches()) {
            if (given.startsWith("$") || given.startsWith("@")) {
                throw new Fault(
                        property.line(),
                        "ColumnMap takes a column, @METADATA(name), @USERDATA(name) or a text in single quotes");
            }
            return reading.source().find("type").equals(Optional.of(new Value.Text(DatabaseReaders.ORACLE)))
                            && !events.isTyped()
                            && !given.startsWith("'")
                            && !property.value().contains('"' + given + '"')
                    ? given.toUpperCase(Locale.ROOT)
                    : given;
        }
        String name = placeholder.group(2).strip();
        if (placeholder.group(1).equalsIgnoreCase("userdata") || isSpeltOtherwise(name)) {
            return events.vectors().getOrDefault(name, "@userdata(" + name + ")");
        }
        String known = METADATA.get(name.toLowerCase(Locale.ROOT));
        if (known == null) {
            throw new Fault(
                    property.line(),
                    "@METADATA can be imported only for OperationName, TableName, TimeStamp, TxnID and FileName");
        }
        return "@metadata(" + known + ")";
    }
}
