package io.penstock.core.tql.flow;

import static java.util.stream.Collectors.joining;

import io.penstock.core.status.Words;
import io.penstock.core.tql.adapter.Events;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Script;
import io.penstock.core.tql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns one CQ into processors. It either hands its events on, perhaps with user data, or makes typed ones of them. */
final class Selection {
    /** What a CQ became, and what comes out of it. */
    record Result(List<Draft> processors, Events events) {}

    /** A selected value. */
    private record Item(List<Token> value, Optional<String> name) {}

    private static final String PUT_USER_DATA = "putUserData";
    private static final String NEXT_LINE = "\n        ";
    private static final Set<String> NOT_NAMES = Set.of("end", "null", "true", "false");
    private static final Set<String> BEFORE_OPERANDS =
            Set.of("and", "or", "not", "like", "is", "between", "then", "else", "when");
    private static final Map<String, String> CONVERSIONS = Map.ofEntries(
            Map.entry("string", "TO_STRING"),
            Map.entry("byte", "toInt8"),
            Map.entry("short", "TO_SHORT"),
            Map.entry("int", "TO_INT"),
            Map.entry("integer", "TO_INT"),
            Map.entry("long", "TO_LONG"),
            Map.entry("float", "TO_FLOAT"),
            Map.entry("double", "TO_DOUBLE"),
            Map.entry("boolean", "TO_BOOLEAN"),
            Map.entry("datetime", "TO_DATE"),
            Map.entry("localdate", "toDate"),
            Map.entry("uuid", "toUUID"),
            Map.entry("jsonnode", "TO_STRING"));

    private final Script.Query query;
    private final Events input;
    private final Sql sql;
    private final Embeddings embeddings;

    Selection(Script.Query query, Events input, Sql sql, Embeddings embeddings) {
        this.query = query;
        this.input = input;
        this.sql = sql;
        this.embeddings = embeddings;
    }

    /** Whether it makes typed events, whatever its stream is declared as. */
    static boolean types(Script.Query query) {
        return query.items().size() > 1
                || !(onlyFilters(query)
                        || Sql.asCall(query.items().get(0), PUT_USER_DATA).isPresent());
    }

    /** Whether it hands its events on as they are. */
    static boolean onlyFilters(Script.Query query) {
        List<Token> first = query.items().get(0);
        return query.items().size() == 1
                && (isStar(first) || (first.size() == 1 && first.get(0).is(query.alias())));
    }

    static Optional<String> where(Script.Query query, Sql sql) {
        return Optional.of(query.where()).filter(tokens -> !tokens.isEmpty()).map(sql::spell);
    }

    private static boolean isStar(List<Token> item) {
        return item.get(item.size() - 1).is("*")
                && (item.size() == 1 || (item.size() == 3 && item.get(1).is(".")));
    }

    /**
     * Does the work.
     *
     * @param type the one that the CQ's output is declared to have
     * @param earlier the conditions of steps before it, which it must test too
     * @param ofTables whether the reader's events are changes to tables, rather than records
     */
    Result translate(Optional<Script.Type> type, List<String> earlier, boolean ofTables) {
        List<Draft> processors = new ArrayList<>();
        List<String> tests =
                Stream.concat(earlier.stream(), where(query, sql).stream()).toList();
        Optional<String> where = tests.size() > 1
                ? Optional.of(tests.stream().collect(joining(") AND (", "(", ")")))
                : tests.stream().findFirst();
        if (!types(query) && type.isEmpty()) {
            List<String> pairs = userData(query.items().get(0));
            where.ifPresent(condition -> processors.add(processor(List.of("*"), where)));
            processors.addAll(embeddings.processors());
            if (!pairs.isEmpty()) {
                processors.add(attaching(pairs, query.line()));
            }
            return new Result(processors, new Events(input.fields(), input.named(), embeddings.vectors()));
        }
        where.ifPresent(embeddings::limitTo);
        List<Item> items = query.items().stream().flatMap(this::items).toList();
        type.filter(declared -> declared.fields().size() != items.size()).ifPresent(declared -> {
            throw new Fault(
                    query.line(),
                    query.name() + " selects " + Words.count(items.size(), "value") + ", but " + declared.name()
                            + " has " + Words.count(declared.fields().size(), "field"));
        });
        List<String> names = new ArrayList<>();
        List<String> columns = new ArrayList<>();
        for (Item item : items) {
            Optional<Script.Field> field =
                    type.map(declared -> declared.fields().get(names.size()));
            String name = field.map(Script.Field::name).or(item::name).orElse("column_" + (names.size() + 1));
            List<Token> tokens = embeddings.replaceIn(item.value());
            String value = field.map(declared -> convert(tokens, declared)).orElseGet(() -> sql.spell(tokens));
            names.add(name);
            columns.add(value.equals(name) ? name : value + " AS " + name);
        }
        Draft processor = processor(columns, where);
        type.map(declared -> declared.fields().stream()
                        .filter(Script.Field::key)
                        .map(Script.Field::name)
                        .toList())
                .filter(key -> !key.isEmpty())
                .ifPresent(key -> processor.setTexts("key-columns", key, query.line()));
        if (ofTables && !input.isTyped()) {
            processor.set("as-inserts", "true");
        }
        processors.addAll(embeddings.processors());
        processors.add(processor);
        boolean named =
                type.isPresent() || items.stream().allMatch(item -> item.name().isPresent());
        return new Result(processors, new Events(names, named, Map.of()));
    }

    /** A query that attaches user data. Each pair is a name in quotes, a comma and a value. */
    static Draft attaching(List<String> pairs, int line) {
        return new Draft(line)
                .set("type", "query")
                .set(
                        "sql",
                        "SELECT " + PUT_USER_DATA + "(" + Sql.STREAM + ", " + String.join(", ", pairs) + ") FROM "
                                + Sql.STREAM);
    }

    private Draft processor(List<String> columns, Optional<String> where) {
        String space = columns.size() == 1 ? " " : NEXT_LINE.substring(0, NEXT_LINE.length() - 2);
        String list = columns.size() == 1 ? " " + columns.get(0) : NEXT_LINE + String.join("," + NEXT_LINE, columns);
        return new Draft(query.line())
                .set("type", "query")
                .set(
                        "sql",
                        "SELECT" + list + space + "FROM " + Sql.STREAM
                                + where.map(condition -> space + "WHERE " + condition)
                                        .orElse(""));
    }

    /** The pairs of some nested calls of putUserData, less those that columns stand for. */
    private List<String> userData(List<Token> event) {
        if (sql.isStream(event) || (!event.isEmpty() && isStar(event))) {
            return List.of();
        }
        Fault malformed = new Fault(
                query.line(), PUT_USER_DATA + " takes the stream, and then pairs of a name in quotes and a value");
        List<List<Token>> arguments = Sql.asCall(event, PUT_USER_DATA)
                .filter(all -> all.size() % 2 == 1)
                .orElseThrow(() -> malformed);
        List<String> pairs = new ArrayList<>(userData(arguments.get(0)));
        for (int i = 1; i < arguments.size(); i += 2) {
            String name = Sql.asText(arguments.get(i)).orElseThrow(() -> malformed);
            List<Token> value = arguments.get(i + 1);
            if (value.isEmpty() || !embeddings.takeAsUserData(name, value)) {
                pairs.add(Sql.literal(name) + ", " + sql.spell(embeddings.replaceIn(value)));
            }
        }
        return pairs;
    }

    private Stream<Item> items(List<Token> tokens) {
        Token last = tokens.get(tokens.size() - 1);
        if (isStar(tokens) || sql.isStream(tokens)) {
            if (!input.isTyped()) {
                throw new Fault(last.line(), "A reader's whole event cannot be one of the fields of a typed stream");
            }
            return input.fields().stream()
                    .map(field -> new Item(
                            List.of(new Token(Token.Kind.WORD, field, last.line(), false)),
                            Optional.of(field).filter(unused -> input.named())));
        }
        if (last.kind() != Token.Kind.WORD || NOT_NAMES.contains(last.text().toLowerCase(Locale.ROOT))) {
            return Stream.of(new Item(tokens, Optional.empty()));
        }
        int before = tokens.size() - 2;
        if (before < 0 || (before == 1 && tokens.get(before).is("."))) {
            return Stream.of(new Item(tokens, Optional.of(last.text())));
        }
        Token previous = tokens.get(before);
        boolean aliased = previous.kind() == Token.Kind.SYMBOL
                ? previous.nesting() < 0
                : previous.kind() != Token.Kind.WORD
                        || !BEFORE_OPERANDS.contains(previous.text().toLowerCase(Locale.ROOT));
        return Stream.of(
                aliased
                        ? new Item(tokens.subList(0, previous.is("AS") ? before : before + 1), Optional.of(last.text()))
                        : new Item(tokens, Optional.empty()));
    }

    private String convert(List<Token> value, Script.Field field) {
        String type = field.type().substring(field.type().lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        if (type.equals("bigdecimal")) {
            return "CAST(" + sql.spell(value) + " AS decimal)";
        }
        if (type.equals("object") || type.equals("float[]")) {
            return sql.spell(value);
        }
        String function = CONVERSIONS.get(type);
        if (function == null) {
            throw new Fault(field.line(), "A field of the type " + field.type() + " cannot be imported");
        }
        return Sql.asCall(value, function).isPresent() ? sql.spell(value) : function + "(" + sql.spell(value) + ")";
    }
}
