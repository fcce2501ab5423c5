package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.CharacterSet;
import io.penstock.spi.type.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A cursor over a run of tokens. */
final class Tokens {
    private final List<Token> tokens;
    private final Dialect dialect;
    private int at;

    Tokens(List<Token> tokens, Dialect dialect) {
        this.tokens = tokens;
        this.dialect = dialect;
    }

    Dialect dialect() {
        return dialect;
    }

    boolean hasNext() {
        return at < tokens.size();
    }

    Token peek() {
        return hasNext() ? tokens.get(at) : Token.END;
    }

    Token next() {
        return hasNext() ? tokens.get(at++) : Token.END;
    }

    /** Moves past the given keywords if all of them come next, in order. */
    boolean accept(String... keywords) {
        for (int i = 0; i < keywords.length; i++) {
            if (at + i >= tokens.size() || !tokens.get(at + i).is(keywords[i])) {
                return false;
            }
        }
        at += keywords.length;
        return true;
    }

    /** Moves past the next token if it is one of the given keywords. */
    boolean acceptAny(String... keywords) {
        return Arrays.stream(keywords).anyMatch(this::accept);
    }

    /** Moves past the next place where the keywords stand, or to the end. */
    boolean seek(String... keywords) {
        for (; hasNext(); at++) {
            if (accept(keywords)) {
                return true;
            }
        }
        return false;
    }

    boolean atGroup() {
        return peek().kind() == Token.Kind.GROUP;
    }

    /** Moves past the next group, and returns what is inside it. */
    Tokens group() {
        while (hasNext() && !atGroup()) {
            at++;
        }
        return new Tokens(next().inside(), dialect);
    }

    String name() {
        return next().text();
    }

    TableName tableName() {
        String first = dialect.fold(name());
        TableName table = accept(".")
                ? new TableName(first, dialect.fold(name()))
                : new TableName(dialect.fold(dialect.database()), first);
        if (dialect.mariaDb() && !accept("NOWAIT") && accept("WAIT")) {
            next();
        }
        return table;
    }

    /** The character set that a CHARACTER SET or COLLATE clause names, if one comes next. */
    Optional<String> charset() {
        Tokens clause = rest();
        if (clause.accept("COLLATE")) {
            clause.accept("=");
            if (CharacterSet.suitsAny(clause.name())) {
                return Optional.empty();
            }
        }
        if (accept("CHARACTER", "SET") || accept("CHAR", "SET") || acceptAny("CHARSET", "COLLATE")) {
            accept("=");
            return Optional.of(CharacterSet.named(name()));
        }
        return Optional.empty();
    }

    /** The character set among the options of a table or database, which are all that is left. */
    Optional<String> charsetOption() {
        Optional<String> found = Optional.empty();
        while (hasNext()) {
            Optional<String> named = charset();
            if (named.isEmpty()) {
                at++;
            } else if (found.isEmpty() || found.get().equals("default")) {
                found = named;
            }
        }
        return found;
    }

    /** Cursors of their own over what is left, and over the inside of each group in it, at any depth. */
    List<Tokens> levels() {
        List<Tokens> levels = new ArrayList<>(List.of(rest()));
        for (int i = 0; i < levels.size(); i++) {
            levels.get(i).tokens.stream()
                    .filter(token -> token.kind() == Token.Kind.GROUP)
                    .forEach(group -> levels.add(new Tokens(group.inside(), dialect)));
        }
        return levels;
    }

    /** A cursor of its own over what is left. */
    Tokens rest() {
        return new Tokens(tokens.subList(at, tokens.size()), dialect);
    }

    /** What is left, cut at its commas. This cursor stays where it is. */
    List<Tokens> items() {
        List<Tokens> items = new ArrayList<>();
        int start = at;
        for (int end = at; end <= tokens.size(); end++) {
            if (end == tokens.size() || tokens.get(end).is(",")) {
                items.add(new Tokens(tokens.subList(start, end), dialect));
                start = end + 1;
            }
        }
        return items;
    }
}
