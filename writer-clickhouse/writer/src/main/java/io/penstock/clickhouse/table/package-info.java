/** Target tables: what they are, what a new one should be, and whether an existing one will do. */
@NullMarked
package io.penstock.clickhouse.table;

import org.jspecify.annotations.NullMarked;
