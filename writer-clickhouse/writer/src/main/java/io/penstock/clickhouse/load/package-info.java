/** The strategies by which a bounded load meets the rows that a table already holds. */
@NullMarked
package io.penstock.clickhouse.load;

import org.jspecify.annotations.NullMarked;
