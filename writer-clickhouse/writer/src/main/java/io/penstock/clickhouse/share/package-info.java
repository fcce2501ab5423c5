/** What changes when several writers share the tables, as the tasks of a Kafka Connect sink do. */
@NullMarked
package io.penstock.clickhouse.share;

import org.jspecify.annotations.NullMarked;
