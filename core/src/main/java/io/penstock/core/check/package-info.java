/** What {@code check} and {@code preview} found, laid out for people. */
@NullMarked
package io.penstock.core.check;

import org.jspecify.annotations.NullMarked;
