/** The expression language: text is parsed once, and bound to each version of a table as a tree of evaluators. */
@NullMarked
package io.penstock.expression;

import org.jspecify.annotations.NullMarked;
