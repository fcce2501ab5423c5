/** Finds out where the rows of an insert with an unknown outcome have landed, and adds those that are missing. */
@NullMarked
package io.penstock.clickhouse.evidence;

import org.jspecify.annotations.NullMarked;
