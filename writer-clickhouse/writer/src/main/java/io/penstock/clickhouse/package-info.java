/** The ClickHouse writer plugin. Its subpackages take a change from settings to table, row, engine and commit. */
@NullMarked
package io.penstock.clickhouse;

import org.jspecify.annotations.NullMarked;
