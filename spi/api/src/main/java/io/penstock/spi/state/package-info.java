/** Writes and reads the bytes of a {@link io.penstock.spi.SavedState}. Every later release reads what this one writes. */
@NullMarked
package io.penstock.spi.state;

import org.jspecify.annotations.NullMarked;
