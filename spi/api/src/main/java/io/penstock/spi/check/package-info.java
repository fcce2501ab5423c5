/** What plugins find out about their systems before a pipeline runs. */
@NullMarked
package io.penstock.spi.check;

import org.jspecify.annotations.NullMarked;
