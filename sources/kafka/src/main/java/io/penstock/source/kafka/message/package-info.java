/** What a Kafka message means to its table, whoever fetched it. The Kafka Connect sink shares it. */
@NullMarked
package io.penstock.source.kafka.message;

import org.jspecify.annotations.NullMarked;
