/** Copies tables over JDBC, each as it was at a known position of the log. */
@NullMarked
package io.penstock.source.mysql.snapshot;

import org.jspecify.annotations.NullMarked;
