/** How changes become rows and deletes, with one class for each way of keeping a row's latest state. No I/O. */
@NullMarked
package io.penstock.clickhouse.engine;

import org.jspecify.annotations.NullMarked;
