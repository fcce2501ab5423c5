package io.penstock.connect.load;

import io.penstock.connect.config.RecordOptions;
import io.penstock.connect.kafka.Brokers;
import io.penstock.connect.read.PartitionPosition;
import io.penstock.spi.PenstockException;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices records that were lost from a partition. The worker's consumer would pass over them in silence. */
record Continuity(Brokers brokers, TopicPartition partition, RecordOptions.OnGap onGap) {
    private static final Logger LOG = LoggerFactory.getLogger(Continuity.class);

    /** Where to go on: at the saved position or, if the user allows it, at the nearest that the log has. */
    PartitionPosition resume(Optional<PartitionPosition> saved, String topicId) {
        if (saved.isEmpty()) {
            return PartitionPosition.unread(topicId);
        }
        PartitionPosition position = saved.get();
        long first = brokers.offset(partition, OffsetSpec.earliest());
        // An offset that the user set is for whichever topic has the name.
        if (!position.topicId().isEmpty() && !position.topicId().equals(topicId)) {
            gap("The topic was deleted and created again, and what it held after offset " + position.next()
                    + " is gone");
            return position.movedTo(topicId, first);
        }
        if (position.next() < first) {
            gap(removed(position.next(), first));
            return position.movedTo(topicId, first);
        }
        long end = brokers.offset(partition, OffsetSpec.latest());
        if (position.next() > end) {
            gap("The next offset is " + position.next() + ", but the log ends at " + end);
            return position.movedTo(topicId, end);
        }
        return position.topicId().isEmpty() ? position.movedTo(topicId, position.next()) : position;
    }

    /** Checks the first offset of a poll against the one that is due. Compaction, transactions and filters leave holes too. */
    void check(long arrived, long next) {
        if (arrived < next) {
            gap("The log went back from offset " + next + " to " + arrived);
            throw PenstockException.transientFailure("The log is not the one that was read so far");
        }
        if (arrived > next && next != PartitionPosition.UNREAD) {
            long first = brokers.offset(partition, OffsetSpec.earliest());
            if (first > next) {
                gap(removed(next, first));
            }
        }
    }

    private static String removed(long next, long first) {
        return "The offsets " + next + " to " + (first - 1) + " were removed before they were read";
    }

    private void gap(String problem) {
        if (onGap == RecordOptions.OnGap.STOP) {
            throw PenstockException.external(problem)
                    .remedy("To go on with what is left, run once with source.on-gap = skip.");
        }
        LOG.warn("{}: {}. Going on, since on-gap = skip", partition, problem);
    }
}
