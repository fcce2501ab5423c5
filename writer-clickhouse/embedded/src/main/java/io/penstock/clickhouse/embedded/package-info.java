/** The embedded ClickHouse: the real engine, in a child process that lives while anyone uses it. */
@NullMarked
package io.penstock.clickhouse.embedded;

import org.jspecify.annotations.NullMarked;
