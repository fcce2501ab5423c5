package io.penstock.processor.query;

import static io.penstock.processor.query.option.QueryOptions.AS_INSERTS;
import static io.penstock.processor.query.option.QueryOptions.KEY_COLUMNS;
import static io.penstock.processor.query.option.QueryOptions.OF_WINDOWS;
import static io.penstock.processor.query.option.QueryOptions.SQL;
import static io.penstock.processor.query.option.QueryOptions.TABLE;

import io.penstock.expression.Located;
import io.penstock.expression.Scope;
import io.penstock.expression.Select;
import io.penstock.expression.function.Functions;
import io.penstock.expression.value.ExpressionException;
import io.penstock.processor.query.window.Window;
import io.penstock.processor.query.window.Windows;
import io.penstock.spi.PenstockException;
import io.penstock.spi.Plugin;
import io.penstock.spi.PluginContext;
import io.penstock.spi.check.Findings;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.processor.ProcessorFactory;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Hands out the {@code query} processor. */
public final class QueryFactory implements Plugin, ProcessorFactory {
    @Override
    public List<ProcessorFactory> processors() {
        return List.of(this);
    }

    @Override
    public String name() {
        return "query";
    }

    @Override
    public String description() {
        return "Selects, computes and filters in SQL, or aggregates over windows of time.";
    }

    @Override
    public List<Option<?>> options() {
        return Stream.concat(Stream.of(SQL, TABLE, KEY_COLUMNS, AS_INSERTS), OF_WINDOWS.stream())
                .toList();
    }

    @Override
    public void validate(Settings settings, Consumer<PenstockException> problems) {
        Select select = settings.get(SQL);
        try {
            if (select.window().isPresent()) {
                Window.of(select);
            } else {
                Stream.concat(select.groups().stream(), select.having().stream())
                        .findFirst()
                        .ifPresent(grouping -> {
                            throw grouping.error(
                                    "a stream has no end, so grouping needs FROM tumble(...) or FROM hop(...)");
                        });
            }
        } catch (ExpressionException e) {
            problems.accept(settings.invalid(SQL, e.getMessage()));
        }
        boolean windowed = select.window().isPresent();
        (windowed ? List.<Option<?>>of(KEY_COLUMNS) : OF_WINDOWS)
                .stream()
                        .filter(settings::isSet)
                        .forEach(option -> problems.accept(settings.invalid(
                                option,
                                windowed
                                        ? "does not apply to windows"
                                        : "applies only to a query over tumble or hop")));
    }

    @Override
    public void check(Settings settings, PluginContext context, Findings findings) {}

    @Override
    public Processor create(Settings settings, ProcessorContext context) {
        Select select = settings.get(SQL);
        Functions functions = new Functions(context.functions());
        if (select.window().isPresent()) {
            return new Windows(settings, functions, context, InstantSource.system());
        }
        if (context.savedState().isPresent()) {
            throw Windows.ofAnotherQuery(settings);
        }
        return input -> {
            Scope scope = new Scope(input, functions, select.streamNames());
            return select.where().filter(scope::isRuledOutBy).isPresent()
                    ? Binding.routing(List.of(), changes -> List.of())
                    : Located.bind(settings, SQL, input, () -> new Query(settings, select, scope).binding());
        };
    }
}
