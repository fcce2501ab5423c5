/** A pipeline file in the making, which can be printed or run. */
@NullMarked
package io.penstock.core.tql.draft;

import org.jspecify.annotations.NullMarked;
