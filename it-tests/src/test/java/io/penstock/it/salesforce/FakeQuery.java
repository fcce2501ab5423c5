package io.penstock.it.salesforce;

import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A query in a small part of SOQL, and the records that it chose when it was run. Anything else is refused as malformed. */
record FakeQuery(FakeObject object, List<FakeField> fields, List<String> ids) {
    private static final Pattern QUERY =
            Pattern.compile("SELECT (.+?) FROM (\\w+)(?: WHERE (.+?))?(?: ORDER BY (.+?))?(?: LIMIT (\\d+))?");
    private static final Pattern TEST = Pattern.compile("(\\w+) (=|!=|<|>|>=|IN) (.+)");

    static FakeQuery run(FakeOrg org, String soql) {
        Matcher query = QUERY.matcher(soql);
        if (soql.length() > 100_000 || !query.matches()) {
            throw new Refusal("MALFORMED_QUERY", "unexpected token");
        }
        FakeObject object = org.object(query.group(2));
        List<FakeField> fields = Stream.of(query.group(1).split(", "))
                .filter(name -> !name.equals("COUNT()"))
                .map(name -> field(object, name))
                .toList();
        Predicate<Map<String, String>> where = query.group(3) == null
                ? record -> true
                : Stream.of(query.group(3).split(" AND "))
                        .map(clause -> clause(object, clause))
                        .reduce(Predicate::and)
                        .orElseThrow();
        // With no order asked for, there is none to rely on.
        Comparator<Map<String, String>> order = query.group(4) == null
                ? Comparator.comparing(
                        record -> new StringBuilder(record.get("Id")).reverse().toString())
                : Stream.of(query.group(4).split(", "))
                        .map(name -> Comparator.comparing((Map<String, String> record) -> record.get(name)))
                        .reduce(Comparator::thenComparing)
                        .orElseThrow();
        return new FakeQuery(
                object,
                fields,
                object.records.values().stream()
                        .filter(where)
                        .sorted(order)
                        .limit(query.group(5) == null ? Long.MAX_VALUE : Long.parseLong(query.group(5)))
                        .map(record -> record.get("Id"))
                        .toList());
    }

    private static FakeField field(FakeObject object, String name) {
        return Optional.ofNullable(object.fields.get(name))
                .orElseThrow(() ->
                        new Refusal("INVALID_FIELD", "No such column '" + name + "' on entity '" + object.name + "'"));
    }

    private static Predicate<Map<String, String>> clause(FakeObject object, String text) {
        if (text.startsWith("(")) {
            return Stream.of(text.substring(1, text.length() - 1).split(" OR "))
                    .map(test -> clause(object, test))
                    .reduce(Predicate::or)
                    .orElseThrow();
        }
        Matcher test = TEST.matcher(text);
        if (!test.matches()) {
            throw new Refusal("MALFORMED_QUERY", "unexpected token: " + text);
        }
        FakeField field = field(object, test.group(1));
        if (!field.isFilterable()) {
            throw new Refusal("INVALID_FIELD", "field '" + field.name() + "' can not be filtered in a query call");
        }
        if (test.group(2).equals("IN")) {
            Set<String> values = Stream.of(
                            test.group(3).replaceAll("^\\(|\\)$", "").split(", "))
                    .map(each -> literal(field, each))
                    .collect(toSet());
            return record -> values.contains(object.text(record, field));
        }
        String value = literal(field, test.group(3));
        return switch (test.group(2)) {
            case "=" -> record -> Objects.equals(object.text(record, field), value);
            case "!=" -> record -> !Objects.equals(object.text(record, field), value);
            case "<" -> record -> object.text(record, field).compareTo(value) < 0;
            case ">" -> record -> object.text(record, field).compareTo(value) > 0;
            default -> record -> object.text(record, field).compareTo(value) >= 0;
        };
    }

    private static String literal(FakeField field, String text) {
        if (text.equals("null") || field.type().equals("boolean")) {
            return text.equals("null") ? null : text;
        }
        if (field.type().equals("datetime")) {
            return FakeOrg.format(Instant.parse(text));
        }
        if (!text.matches("'\\w{18}'")) {
            throw new Refusal("INVALID_QUERY_FILTER_OPERATOR", "invalid ID field: " + text);
        }
        return text.replace("'", "");
    }
}
