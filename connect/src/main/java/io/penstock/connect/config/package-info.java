/** Reads and checks a connector's properties, with no I/O. */
@NullMarked
package io.penstock.connect.config;

import org.jspecify.annotations.NullMarked;
