package io.penstock.spi.processor;

import io.penstock.spi.Factory;
import io.penstock.spi.option.Option;
import io.penstock.spi.type.DataType;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function that expressions can call by its name, in any letter case and with underscores for its hyphens. It must give
 * the same result for the same arguments, and may be called on any thread.
 */
public interface FunctionFactory extends Factory {
    /**
     * The function, for one list of argument types.
     *
     * @param body is given no NULL, since that makes the result NULL. It may return null, or fail with a data error.
     */
    record Bound(DataType type, Function<List<Object>, @Nullable Object> body) {}

    /**
     * Checks the types of a call, once for each version of a table.
     *
     * @throws io.penstock.spi.PenstockException of kind {@code CONFIG} if they do not suit it. The message reads on from the name: "takes one text".
     */
    Bound bind(List<DataType> arguments);

    /** A function has no keys. */
    @Override
    default List<Option<?>> options() {
        return List.of();
    }
}
