/** Carries a source's schema changes and truncates to the target. */
@NullMarked
package io.penstock.clickhouse.schema;

import org.jspecify.annotations.NullMarked;
