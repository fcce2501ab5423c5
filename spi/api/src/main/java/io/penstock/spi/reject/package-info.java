/** What sources and writers tell the exception store, which keeps bad records under {@code on-error = reject}. */
@NullMarked
package io.penstock.spi.reject;

import org.jspecify.annotations.NullMarked;
