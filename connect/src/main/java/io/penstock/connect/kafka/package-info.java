/** The connector's own use of Kafka: its checkpoints, and what it asks of the topics that it reads. */
@NullMarked
package io.penstock.connect.kafka;

import org.jspecify.annotations.NullMarked;
