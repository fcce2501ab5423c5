package io.penstock.connect.load;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import org.apache.kafka.common.TopicPartition;

/** Remembers in which partition a task last met each key, for as many keys as a few megabytes hold. */
final class RecentKeys {
    private static final int SLOTS = 1 << 18;

    private final long[] fingerprints = new long[SLOTS];
    private final int[] partitions = new int[SLOTS];

    /** Returns the other partition of the same topic that had the key, if one is remembered. */
    OptionalInt note(TopicPartition partition, String key) {
        ByteBuffer hash = ByteBuffer.wrap(Hashing.murmur3_128()
                .hashUnencodedChars(partition.topic() + " " + key)
                .asBytes());
        long fingerprint = hash.getLong();
        int slot = hash.getInt() & (SLOTS - 1);
        if (fingerprints[slot] == fingerprint && partitions[slot] != partition.partition()) {
            return OptionalInt.of(partitions[slot]);
        }
        fingerprints[slot] = fingerprint;
        partitions[slot] = partition.partition();
        return OptionalInt.empty();
    }
}
