/** Turns the records that a worker hands over into polls, by way of the record formats. It does no I/O of its own. */
@NullMarked
package io.penstock.connect.read;

import org.jspecify.annotations.NullMarked;
