/** Rows in a target table's own encoding, from which keys, stored rows and inserts are all made. */
@NullMarked
package io.penstock.clickhouse.row;

import org.jspecify.annotations.NullMarked;
