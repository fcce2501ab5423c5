/** Queries over {@code tumble} and {@code hop}: their plans, their open groups, and when those close. */
@NullMarked
package io.penstock.processor.query.window;

import org.jspecify.annotations.NullMarked;
