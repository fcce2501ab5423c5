/** The MySQL source: its options, and the order in which it copies tables and follows the log. */
@NullMarked
package io.penstock.source.mysql;

import org.jspecify.annotations.NullMarked;
