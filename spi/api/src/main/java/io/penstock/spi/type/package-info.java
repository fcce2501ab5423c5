/** Logical types, and the schemas of tables. */
@NullMarked
package io.penstock.spi.type;

import org.jspecify.annotations.NullMarked;
