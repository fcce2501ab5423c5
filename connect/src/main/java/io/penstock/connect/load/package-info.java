/** Runs a pipeline for each partition that a task owns, and starts it again when its lease is lost. */
@NullMarked
package io.penstock.connect.load;

import org.jspecify.annotations.NullMarked;
