package io.penstock.core.tql.flow;

import io.penstock.core.tql.adapter.Events;
import io.penstock.core.tql.draft.Draft;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Takes the calls of {@code generateEmbeddings} out of one CQ. Each becomes a processor before it, which adds a column. */
final class Embeddings {
    private static final String FUNCTION = "generateEmbeddings";
    private static final List<String> TO_TEXT = List.of("java.util.Arrays.toString", "Arrays.toString", "TO_STRING");

    private final Function<Token, Draft> generators;
    private final Sql sql;
    private final boolean everyChange;
    private final Map<String, String> vectors;
    private final List<Draft> processors = new ArrayList<>();
    private UnaryOperator<String> guard = UnaryOperator.identity();

    /**
     * Starts on a CQ.
     *
     * @param generators gives the keys for the generator that a string names
     * @param everyChange whether an update needs a vector even if its text is as it was
     */
    Embeddings(Function<Token, Draft> generators, Sql sql, Events input, boolean everyChange) {
        this.generators = generators;
        this.sql = sql;
        this.everyChange = everyChange;
        this.vectors = new TreeMap<>(input.vectors());
    }

    /** From here on, only the text of a row that meets a condition is sent. */
    void limitTo(String condition) {
        guard = text -> "CASE WHEN " + condition + " THEN " + text + " END";
    }

    List<Draft> processors() {
        return processors;
    }

    Map<String, String> vectors() {
        return vectors;
    }

    /** Lets a column stand for some user data, if its value is nothing but an embedding. */
    boolean takeAsUserData(String name, List<Token> value) {
        Optional<List<Token>> call = callAt(value, 0).filter(found -> found.size() == value.size());
        call.ifPresent(found -> vectors.put(name, add(found)));
        if (call.isEmpty() && vectors.containsKey(name)) {
            String column = vectors.remove(name);
            vectors.put(column, column);
        }
        return call.isPresent();
    }

    /** An expression with a column in the place of each call. */
    List<Token> replaceIn(List<Token> tokens) {
        List<Token> replaced = new ArrayList<>();
        for (int at = 0; at < tokens.size(); ) {
            Token token = tokens.get(at);
            Optional<List<Token>> call = callAt(tokens, at);
            if (call.isPresent()) {
                String column = add(call.get());
                vectors.put(column, column);
                token = new Token(Token.Kind.WORD, column, token.line(), token.spaced());
            }
            replaced.add(token);
            at += call.map(List::size).orElse(1);
        }
        return replaced;
    }

    /** A call, with any that turns it into text. */
    private static Optional<List<Token>> callAt(List<Token> tokens, int at) {
        return tokens.get(at).kind() != Token.Kind.WORD
                ? Optional.empty()
                : Sql.callAt(tokens, at, FUNCTION)
                        .or(() -> TO_TEXT.stream()
                                .flatMap(wrapper -> Sql.callAt(tokens, at, wrapper).stream())
                                .filter(call -> Sql.argumentsOf(call).size() == 1
                                        && Sql.asCall(Sql.argumentsOf(call).get(0), FUNCTION)
                                                .isPresent())
                                .findFirst());
    }

    private String add(List<Token> call) {
        boolean asText = !call.get(0).is(FUNCTION);
        List<List<Token>> arguments =
                Sql.argumentsOf(asText ? Sql.argumentsOf(call).get(0) : call);
        int line = call.get(0).line();
        if (arguments.size() != 2
                || Sql.asText(arguments.get(0)).isEmpty()
                || arguments.get(1).isEmpty()) {
            throw new Fault(line, FUNCTION + " takes a generator's name in quotes, and a text");
        }
        String column = "_embedding_" + (Set.copyOf(vectors.values()).size() + 1);
        Draft processor = new Draft(line)
                .set("type", "embeddings")
                .set("text", guard.apply(sql.spell(arguments.get(1))))
                .set("column", column)
                .set("output", asText ? "string" : "array");
        if (everyChange) {
            processor.set("embed-unchanged", "true");
        }
        processors.add(processor.setAll(generators.apply(arguments.get(0).get(0))));
        return column;
    }
}
