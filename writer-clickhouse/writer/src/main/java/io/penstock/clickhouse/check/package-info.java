/** Works out what the writer would do to each table, for {@code check} and {@code preview}, and changes nothing. */
@NullMarked
package io.penstock.clickhouse.check;

import org.jspecify.annotations.NullMarked;
