/** The source role: reads a system and says where to restart. */
@NullMarked
package io.penstock.spi.source;

import org.jspecify.annotations.NullMarked;
