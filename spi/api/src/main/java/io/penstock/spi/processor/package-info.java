/** The processor role: rewrites changes between the source and the writers. */
@NullMarked
package io.penstock.spi.processor;

import org.jspecify.annotations.NullMarked;
