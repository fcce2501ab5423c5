package io.penstock.expression.function;

import io.penstock.expression.value.Expression;
import io.penstock.expression.value.Logic;
import io.penstock.expression.value.Types;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Functions that choose among their arguments, and so may be given NULL. */
final class ConditionalFunctions {
    private ConditionalFunctions() {}

    static void defineIn(Functions functions) {
        functions.define("isNull IS_NULL", arguments -> Logic.isNull(arguments.get(0)));
        functions.define("isNotNull", arguments -> Logic.not(Logic.isNull(arguments.get(0))));
        functions.define(
                "if",
                3,
                3,
                arguments -> Logic.choose(
                        arguments.all().subList(0, 1), arguments.all().subList(1, 3)));
        functions.define(
                "nullIf",
                2,
                2,
                arguments -> Logic.choose(
                        List.of(Logic.compare("=", arguments.get(0), arguments.get(1))),
                        List.of(Expression.NULL, arguments.get(0))));
        functions.define("coalesce", 1, Functions.ANY, ConditionalFunctions::firstValue);
        functions.define("ifNull NVL", 2, 2, ConditionalFunctions::firstValue);
        functions.define("least", 1, Functions.ANY, arguments -> extreme(arguments, BinaryOperator::minBy));
        functions.define("greatest", 1, Functions.ANY, arguments -> extreme(arguments, BinaryOperator::maxBy));
    }

    private static Expression firstValue(Arguments arguments) {
        List<Expression> values = Types.unify(arguments.all());
        return Expression.of(
                values.get(0).type(), values.stream().allMatch(Expression::isNullable), values, (row, change) -> {
                    for (Expression each : values) {
                        Object value = each.evaluate(row, change);
                        if (value != null) {
                            return value;
                        }
                    }
                    return null;
                });
    }

    /** NULLs are passed over. */
    private static Expression extreme(
            Arguments arguments, Function<Comparator<Object>, BinaryOperator<Object>> choice) {
        List<Expression> values = Types.unify(arguments.all());
        BinaryOperator<Object> better = choice.apply(Logic.order(values.get(0).type()));
        return Expression.of(
                values.get(0).type(),
                values.stream().allMatch(Expression::isNullable),
                values,
                (row, change) -> values.stream()
                        .map(each -> each.evaluate(row, change))
                        .filter(Objects::nonNull)
                        .reduce(better)
                        .orElse(null));
    }
}
