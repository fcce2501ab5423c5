package io.penstock.core.tql.flow;

import static java.util.stream.Collectors.joining;

import io.penstock.core.tql.syntax.Script;
import io.penstock.core.tql.syntax.Token;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** When an event takes one of some routes of a router. */
final class Conditions {
    private static final Pattern JUNCTION = Pattern.compile("(?i) (?:AND|OR) ");
    private static final Pattern PARTITION_TEST =
            Pattern.compile("(?i)(?!NOT ).* % \\d+ ==? \\d+|getIndexOfColumn .* >= 0|GETBEFORE .* IS NOT NULL");

    private Conditions() {}

    /** Empty if every event does. */
    static Optional<String> of(Branch.Routing routing, Sql sql) {
        List<Script.Route> all = routing.router().routes();
        List<Script.Route> whens =
                all.stream().filter(route -> !route.condition().isEmpty()).toList();
        if (routing.routes().containsAll(all) && (whens.size() < all.size() || isPartition(all))) {
            return Optional.empty();
        }
        List<String> choices = routing.routes().stream()
                .map(route -> route.condition().isEmpty()
                        ? "NOT ifNull("
                                + anyOf(whens.stream()
                                        .map(when -> sql.spell(when.condition()))
                                        .toList()) + ", false)"
                        : sql.spell(route.condition()))
                .toList();
        return Optional.of(anyOf(choices));
    }

    private static String anyOf(List<String> conditions) {
        return conditions.size() == 1
                ? conditions.get(0)
                : conditions.isEmpty() ? "false" : conditions.stream().collect(joining(") OR (", "(", ")"));
    }

    /** Whether the n conditions differ only in the k of their tests {@code % n = k}, and have each k. */
    private static boolean isPartition(List<Script.Route> routes) {
        Set<String> shapes = new HashSet<>();
        Set<Set<String>> remainders = new HashSet<>();
        for (Script.Route route : routes) {
            List<Token> tokens = route.condition();
            StringJoiner shape = new StringJoiner(" ");
            Set<String> found = new HashSet<>();
            for (int i = 0; i < tokens.size(); i++) {
                if (i >= 3
                        && tokens.get(i - 3).is("%")
                        && tokens.get(i - 2).is(Integer.toString(routes.size()))
                        && (tokens.get(i - 1).is("=") || tokens.get(i - 1).is("=="))) {
                    found.add(tokens.get(i).text());
                } else {
                    shape.add(tokens.get(i).text());
                }
            }
            shapes.add(shape.toString());
            remainders.add(found);
        }
        return shapes.size() == 1
                && !hasOtherTests(routes.get(0).condition())
                && IntStream.range(0, routes.size()).allMatch(k -> remainders.contains(Set.of(Integer.toString(k))));
    }

    /** Beside a remainder, a partition tests only that its column is there. */
    private static boolean hasOtherTests(List<Token> condition) {
        String words = condition.stream()
                .filter(token -> token.nesting() == 0)
                .map(token -> token.kind() == Token.Kind.STRING ? "''" : token.text())
                .collect(joining(" "));
        return !JUNCTION.splitAsStream(words).allMatch(PARTITION_TEST.asMatchPredicate());
    }
}
