package io.penstock.expression;

import io.penstock.expression.grammar.SqlParser;
import io.penstock.expression.value.ExpressionException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/**
 * A parsed query. Whatever its FROM calls the stream, that is the processor's input.
 *
 * @param streamNames the stream's name, and any alias
 * @param window the call of {@code tumble} or {@code hop}, less its first argument
 */
public record Select(
        List<Item> items,
        List<String> streamNames,
        Syntax from,
        Optional<Syntax.Call> window,
        Optional<Syntax> where,
        List<Syntax> groups,
        Optional<Syntax> having) {
    /** One entry of the SELECT list. */
    public sealed interface Item {
        Syntax syntax();
    }

    /** All the columns but some. */
    public record Star(Syntax syntax, List<String> except) implements Item {}

    /** One value. */
    public record Computed(Syntax syntax, Optional<String> alias) implements Item {
        public String name() {
            return alias.or(syntax::naturalName).orElseGet(syntax::toString);
        }
    }

    /** A fault is an {@link ExpressionException}. */
    public static Select parse(String text) {
        SqlParser.WholeQueryContext query = Parsing.parse(text, SqlParser::wholeQuery);
        SqlParser.SourceContext source = query.source();
        return new Select(
                query.item().stream().map(Select::item).toList(),
                Stream.of(source.stream, source.alias)
                        .flatMap(name -> name(name).stream())
                        .toList(),
                new Syntax(source),
                name(source.window)
                        .map(name -> new Syntax.Call(
                                name.toLowerCase(Locale.ROOT),
                                source.expression().stream().map(Syntax::new).toList())),
                Optional.ofNullable(query.where).map(Syntax::new),
                query.groups.stream().map(Syntax::new).toList(),
                Optional.ofNullable(query.having).map(Syntax::new));
    }

    private static Item item(SqlParser.ItemContext item) {
        if (item instanceof SqlParser.ComputedContext computed) {
            return new Computed(new Syntax(computed.expression()), name(computed.alias));
        }
        return new Star(
                new Syntax(item),
                ((SqlParser.StarContext) item)
                        .excepted.stream().flatMap(name -> name(name).stream()).toList());
    }

    private static Optional<String> name(@Nullable ParserRuleContext name) {
        return Optional.ofNullable(name).map(each -> Syntax.unquote(each.getText()));
    }
}
