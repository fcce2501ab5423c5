/** Calls to the brokers, and gaps in their logs. The Kafka Connect sink shares it. */
@NullMarked
package io.penstock.source.kafka.log;

import org.jspecify.annotations.NullMarked;
