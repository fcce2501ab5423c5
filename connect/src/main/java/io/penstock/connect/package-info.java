/** Penstock's processors and targets as a Kafka Connect sink: the classes that a worker calls. */
@NullMarked
package io.penstock.connect;

import org.jspecify.annotations.NullMarked;
