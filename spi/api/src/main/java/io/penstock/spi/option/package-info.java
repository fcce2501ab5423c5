/** Typed options. One declaration drives parsing, error messages, {@code describe} and the reference pages. */
@NullMarked
package io.penstock.spi.option;

import org.jspecify.annotations.NullMarked;
