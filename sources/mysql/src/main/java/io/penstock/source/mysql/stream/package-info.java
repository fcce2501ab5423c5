/** Turns the entries of the log into events, and keeps the tables' definitions in step with it. */
@NullMarked
package io.penstock.source.mysql.stream;

import org.jspecify.annotations.NullMarked;
