/** The {@code router} processor. */
@NullMarked
package io.penstock.processor.router;

import org.jspecify.annotations.NullMarked;
