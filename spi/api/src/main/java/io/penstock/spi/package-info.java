/** What every plugin shares: the {@link io.penstock.spi.Plugin} service, errors, saved state and the runtime's services. */
@NullMarked
package io.penstock.spi;

import org.jspecify.annotations.NullMarked;
