/**
 * What every plugin shares: the {@link io.penstock.spi.Plugin} service, errors, saved state and the runtime's services.
 *
 * <p>This package and those below it only grow, so a plugin that was compiled against one release runs on every later one. An interface
 * gains only default methods. A record may gain components, and keeps its earlier constructors. An enum may gain constants, so give a
 * switch over one a default that fails.
 */
@NullMarked
package io.penstock.spi;

import org.jspecify.annotations.NullMarked;
