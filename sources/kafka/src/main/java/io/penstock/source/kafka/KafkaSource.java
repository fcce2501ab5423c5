package io.penstock.source.kafka;

import static java.util.stream.Collectors.groupingBy;

import io.penstock.records.PollBuilder;
import io.penstock.source.kafka.KafkaPosition.Partition;
import io.penstock.source.kafka.KafkaPosition.Reload;
import io.penstock.source.kafka.KafkaPosition.Topic;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches messages, hands each to its topic's reader, and tells the consumer group what has been committed. */
final class KafkaSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaSource.class);

    private static final Duration PATIENCE = Duration.ofMillis(100);
    private static final int MOST_POLL_MESSAGES = 960;
    private static final int MOST_POLL_BYTES = 1 << 20;
    private static final int MOST_SAMPLED = 50_000;
    private static final int MOST_SAMPLED_BYTES = 16 << 20;

    private final KafkaCluster cluster;
    private final TopicTracker topics;
    private final PollBuilder polls;
    private final Duration discoveryInterval;
    private final Set<String> skipped;
    private final Queue<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();

    /** Where the consumer is once the fetched messages are read. That may be past them, and past aborted ones. */
    private final Map<TopicPartition, OffsetAndMetadata> reached = new HashMap<>();

    private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();

    /** The offsets that the partitions which are still behind must reach. */
    private final Map<TopicPartition, Long> marks = new HashMap<>();

    private long nextDiscoveryNanos;
    private long lastPollNanos = System.nanoTime();

    /** Whether polling has paused for a whole discovery interval since the last look, so that the known ends are stale. */
    private boolean wasHeldUp;

    private boolean commitsFail;
    private boolean wasCaughtUp;

    KafkaSource(
            Settings settings, SourceContext context, KafkaCluster cluster, RecordFormat format, KafkaPosition saved) {
        this.cluster = cluster;
        this.topics = new TopicTracker(settings, context, cluster, format, saved);
        this.polls = new PollBuilder(topics::position);
        this.discoveryInterval = settings.get(KafkaSourceFactory.DISCOVERY_INTERVAL);
        this.skipped =
                Set.copyOf(settings.find(KafkaSourceFactory.SKIP_MESSAGES).orElse(List.of()));
        discover();
        markNow();
        // A fetch would report these too, but they would count as caught up before it did.
        if (topics.passGapsBeyond(marks)) {
            reassign();
            polls.move();
        }
    }

    private void discover() {
        KafkaPosition before = topics.position();
        if (topics.discover(this::unread)) {
            reassign();
        }
        // A position that has not moved would only cost a checkpoint.
        if (!topics.position().isAt(before)) {
            polls.move();
        }
        nextDiscoveryNanos = System.nanoTime() + discoveryInterval.toNanos();
        wasHeldUp = false;
    }

    private OptionalLong unread(String topic) {
        long known = topics.position().offsets(topic::equals).entrySet().stream()
                .mapToLong(next -> Math.max(
                        cluster.knownLag(next.getKey()),
                        marks.getOrDefault(next.getKey(), 0L) - next.getValue().offset()))
                .sum();
        return known == 0 && wasHeldUp ? OptionalLong.empty() : OptionalLong.of(known);
    }

    private void reassign() {
        fetched.clear();
        reached.clear();
        cluster.assign(topics.position().offsets(topics::isReading));
        marks.keySet().removeIf(partition -> !topics.isReading(partition.topic()));
    }

    @Override
    public Optional<Meter> meter() {
        return Optional.of(new KafkaMeter(cluster, topics.position(), topics::isReading));
    }

    @Override
    public Optional<Set<TableName>> tables() {
        return Optional.of(topics.tables());
    }

    @Override
    public void markNow() {
        marks.putAll(
                cluster.offsets(topics.position().offsets(topics::isReading).keySet(), OffsetSpec.latest()));
    }

    @Override
    public Poll poll() throws InterruptedException {
        wasHeldUp |= System.nanoTime() - lastPollNanos > discoveryInterval.toNanos();
        polls.fillIfIdle(this::step);
        lastPollNanos = System.nanoTime();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }

        Poll poll = polls.take().withSilence(cluster.silence());
        boolean caughtUp = polls.isIdle()
                && marks.isEmpty()
                && topics.readers().stream().allMatch(reader -> reader.state().reload() == Reload.NONE);
        return caughtUp ? poll.with(Poll.Progress.CAUGHT_UP) : poll;
    }

    private void step() throws InterruptedException {
        advanceReloads(Reload.ASKED, SnapshotBoundary.Phase.STARTED, Reload.RUNNING);
        if (!fetched.isEmpty() && !isNextSampled()) {
            // They are fetched again, with enough others for a sample.
            reassign();
        }
        if (fetched.isEmpty()) {
            if (System.nanoTime() - nextDiscoveryNanos >= 0) {
                discover();
            }
            fetch();
        }
        readFetched();
        if (fetched.isEmpty()) {
            passOverAborted();
        }
        marks.entrySet()
                .removeIf(mark -> placeOf(mark.getKey())
                        .filter(place -> place.next() < mark.getValue())
                        .isEmpty());
        advanceReloads(Reload.RUNNING, SnapshotBoundary.Phase.FINISHED, Reload.NONE);
        if (marks.isEmpty() && !wasCaughtUp) {
            // The group may not have heard of the last run's end, and only a position can be acknowledged.
            wasCaughtUp = true;
            polls.move();
        }
    }

    /** Reads a poll's worth. Once a run has come to nothing, the rest go one by one. */
    private void readFetched() {
        boolean triesRuns = true;
        for (long bytes = 0; !fetched.isEmpty() && isNextSampled() && !polls.isFull() && bytes < MOST_POLL_BYTES; ) {
            ConsumerRecord<byte[], byte[]> first = fetched.element();
            TopicReader reader = topics.reader(first.topic());
            int inRun = triesRuns
                    ? reader.readRun(
                            fetched.stream()
                                    .takeWhile(record -> record.topic().equals(first.topic()) && !isSkipped(record)),
                            polls)
                    : 0;
            for (int taken = 0; taken < Math.max(inRun, 1); taken++) {
                bytes += sizeOf(fetched.remove());
            }
            triesRuns = inRun > 0;
            if (isSkipped(first)) {
                reader.skip(first, polls);
            } else if (inRun == 0) {
                reader.read(first, polls);
            }
        }
    }

    private boolean isSkipped(ConsumerRecord<byte[], byte[]> record) {
        return !skipped.isEmpty()
                && skipped.contains(record.topic() + ":" + record.partition() + ":" + record.offset());
    }

    private boolean isNextSampled() {
        return topics.reader(fetched.element().topic()).isSampled();
    }

    private Optional<Partition> placeOf(TopicPartition partition) {
        return topics.reader(partition.topic()).placeOf(partition.partition());
    }

    private void advanceReloads(Reload from, SnapshotBoundary.Phase phase, Reload to) {
        for (TopicReader reader : topics.readers()) {
            Topic topic = reader.state();
            if (topic.reload() == from
                    && (from == Reload.ASKED
                            || marks.keySet().stream()
                                    .noneMatch(partition -> partition.topic().equals(topic.name())))) {
                polls.barrier(
                        SnapshotBoundary.of(reader.schema(), phase, SnapshotBoundary.Scope.REPLACEMENT)
                                .withPrevious(reader.schema()),
                        () -> reader.setReload(to));
            }
        }
    }

    /** Takes what has arrived. For a topic that has not been sampled, it takes enough for a sample. */
    private void fetch() throws InterruptedException {
        boolean sampling = false;
        long bytes = 0;
        ConsumerRecords<byte[], byte[]> records;
        do {
            try {
                records = cluster.poll(fetched.isEmpty() || (sampling && isBacklog()) ? PATIENCE : Duration.ZERO);
            } catch (OffsetOutOfRangeException gap) {
                passGap(gap);
                return;
            }
            reached.putAll(records.nextOffsets());
            for (ConsumerRecord<byte[], byte[]> record : records) {
                fetched.add(record);
                bytes += sizeOf(record);
            }
            sampling |= records.partitions().stream()
                    .anyMatch(partition -> !topics.reader(partition.topic()).isSampled());
        } while (!records.isEmpty()
                && fetched.size() < (sampling ? MOST_SAMPLED : MOST_POLL_MESSAGES)
                && bytes < (sampling ? MOST_SAMPLED_BYTES : MOST_POLL_BYTES));
        if (sampling) {
            fetched.stream()
                    .filter(record -> !topics.reader(record.topic()).isSampled())
                    .collect(groupingBy(ConsumerRecord::topic))
                    .forEach((topic, sample) -> topics.reader(topic).sample(sample));
        }
    }

    /** A topic that was created again shows as a gap too, and must be read from its start rather than from its end. */
    private void passGap(OffsetOutOfRangeException gap) {
        if (!topics.discover(this::unread)) {
            topics.passGaps(
                    gap.offsetOutOfRangePartitions(),
                    gap instanceof LogTruncationException cut ? cut.divergentOffsets() : Map.of());
        }
        reassign();
        polls.move();
    }

    /** Whether messages that were there at the start have yet to be fetched. */
    private boolean isBacklog() {
        return marks.entrySet().stream()
                .anyMatch(mark -> !reached.containsKey(mark.getKey())
                        || reached.get(mark.getKey()).offset() < mark.getValue());
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        long bytes = Math.max(0, record.serializedKeySize()) + (long) Math.max(0, record.serializedValueSize());
        for (Header header : record.headers()) {
            bytes += header.value() == null ? 0 : header.value().length;
        }
        return bytes;
    }

    private void passOverAborted() {
        reached.forEach((partition, offset) -> placeOf(partition)
                .filter(place -> place.next() < offset.offset())
                .ifPresent(place -> {
                    topics.reader(partition.topic())
                            .seek(
                                    partition.partition(),
                                    new Partition(
                                            offset.offset(),
                                            offset.leaderEpoch().orElse(-1),
                                            place.deletedKey()));
                    polls.move();
                }));
        reached.clear();
    }

    /** The group's offsets are only for show, so a failure to set them stops nothing. */
    @Override
    public void acknowledge(Position position) {
        Map<TopicPartition, OffsetAndMetadata> offsets = ((KafkaPosition) position).offsets(topics::isReading);
        offsets.entrySet().removeAll(committed.entrySet());
        try {
            if (!offsets.isEmpty()) {
                cluster.commit(offsets);
                committed.putAll(offsets);
            }
            commitsFail = false;
        } catch (PenstockException e) {
            if (!commitsFail && !Thread.currentThread().isInterrupted()) {
                LOG.warn(
                        "The consumer group was not told the offsets, so lag tools will show too much: {}",
                        e.getMessage());
            }
            commitsFail = true;
        }
    }

    @Override
    public void close() {
        cluster.close();
    }
}
