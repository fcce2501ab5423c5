/** The built-in functions. One that shares its name with ClickHouse's gives the same result. */
@NullMarked
package io.penstock.expression.function;

import org.jspecify.annotations.NullMarked;
