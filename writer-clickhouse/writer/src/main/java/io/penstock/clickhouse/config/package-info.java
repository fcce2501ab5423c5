/** The target's keys about tables, and which settings and target table a source table gets. */
@NullMarked
package io.penstock.clickhouse.config;

import org.jspecify.annotations.NullMarked;
