/** Bound expressions, and what operators and casts do to values of each type. */
@NullMarked
package io.penstock.expression.value;

import org.jspecify.annotations.NullMarked;
