/** The Dropwizard registry, as plugins see it. */
@NullMarked
package io.penstock.core.metrics;

import org.jspecify.annotations.NullMarked;
