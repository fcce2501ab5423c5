/** Turns cells into values. One decoder per type serves the snapshot and the log, so that the two cannot disagree. */
@NullMarked
package io.penstock.source.mysql.value;

import org.jspecify.annotations.NullMarked;
