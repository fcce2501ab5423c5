package io.penstock.connect.load;

import com.google.common.base.Suppliers;
import io.penstock.connect.config.SinkConfig;
import io.penstock.connect.kafka.Brokers;
import io.penstock.connect.kafka.CheckpointTopic;
import io.penstock.connect.read.Messages;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * What the partitions of one task share.
 *
 * @param keys made at the first key, since it is large
 * @param reporter the worker's log of errors and dead-letter queue, if the connector has either
 */
record Services(
        SinkConfig config,
        Brokers brokers,
        CheckpointTopic checkpoints,
        Messages messages,
        Supplier<RecentKeys> keys,
        Optional<ErrantRecordReporter> reporter) {
    static Services of(SinkConfig config, SinkTaskContext context) {
        Brokers brokers = new Brokers(config.clientSettings());
        return new Services(
                config,
                brokers,
                new CheckpointTopic(brokers, config.name(), config.checkpointTopic()),
                new Messages(config),
                Suppliers.memoize(RecentKeys::new),
                Optional.ofNullable(context.errantRecordReporter()));
    }
}
