/** What travels from a source, through processors, to writers. */
@NullMarked
package io.penstock.spi.event;

import org.jspecify.annotations.NullMarked;
