/** The tables that a writer has open, and what it remembers of them between runs. */
@NullMarked
package io.penstock.clickhouse.open;

import org.jspecify.annotations.NullMarked;
