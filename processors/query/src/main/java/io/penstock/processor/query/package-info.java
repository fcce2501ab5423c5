/** The {@code query} processor: SELECT and WHERE over a stream of changes. */
@NullMarked
package io.penstock.processor.query;

import org.jspecify.annotations.NullMarked;
