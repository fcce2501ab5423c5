package io.penstock.source.kafka;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * How long the brokers have owed an answer. The consumer's poll is empty whether or not they are there, so two things stand for
 * a heartbeat. A broker answers each fetch, with no records if need be, and the consumer counts those answers. That says nothing of
 * one silent broker among several, so every partition's leader is also asked where its log ends.
 */
final class BrokerSilence {
    private static final long PROBE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Admin admin;
    private final Metric fetches;
    private Object fetchesCounted = 0;
    private @Nullable Long fetchAwaitedSince;
    private @Nullable Long probeAwaitedSince;

    /** Gives false if it timed out. A refusal is an answer too. */
    private @Nullable CompletableFuture<Boolean> probe;

    private long probeDueNanos = System.nanoTime();
    private Duration length = Duration.ZERO;

    BrokerSilence(Admin admin, KafkaConsumer<?, ?> consumer) {
        this.admin = admin;
        fetches = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("fetch-total"))
                .findFirst()
                .orElseThrow();
    }

    /** Call it after each poll of the consumer. */
    void polled(Set<TopicPartition> partitions, boolean gaveRecords) {
        long now = System.nanoTime();
        Object count = fetches.metricValue();
        boolean answered = gaveRecords || partitions.isEmpty() || !count.equals(fetchesCounted);
        fetchesCounted = count;
        fetchAwaitedSince = answered ? null : requireNonNullElse(fetchAwaitedSince, now);
        probe(partitions, now);
        length = Duration.ofNanos(Math.max(
                now - requireNonNullElse(fetchAwaitedSince, now), now - requireNonNullElse(probeAwaitedSince, now)));
    }

    private void probe(Set<TopicPartition> partitions, long now) {
        if (probe != null && probe.isDone()) {
            probeAwaitedSince = probe.join() ? null : probeAwaitedSince;
            probe = null;
        }
        if (probe == null && now - probeDueNanos >= 0) {
            probeDueNanos = now + PROBE_INTERVAL_NANOS;
            probeAwaitedSince = requireNonNullElse(probeAwaitedSince, now);
            probe = admin.listOffsets(
                            partitions.stream().collect(toMap(Function.identity(), partition -> OffsetSpec.latest())))
                    .all()
                    .toCompletionStage()
                    .handle((ends, failure) -> !isTimeout(failure))
                    .toCompletableFuture();
        }
    }

    private static boolean isTimeout(@Nullable Throwable failure) {
        return failure != null && (failure instanceof TimeoutException || isTimeout(failure.getCause()));
    }

    /** As of the last poll, since nobody listens while the targets hold the source up. */
    Duration length() {
        return length;
    }
}
