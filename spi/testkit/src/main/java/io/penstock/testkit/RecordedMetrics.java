package io.penstock.testkit;

import io.penstock.spi.Metrics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Metrics that a test can read back. */
public final class RecordedMetrics implements Metrics {
    private record Key(String name, List<String> labels) {}

    private final Map<Key, AtomicLong> totals = new ConcurrentHashMap<>();
    private final Map<Key, LongSupplier> gauges = new ConcurrentHashMap<>();

    /** A counter's total or a gauge's value; 0 for a metric that was never made. */
    public long value(String name, String... labels) {
        LongSupplier gauge = gauges.get(new Key(name, List.of(labels)));
        return gauge == null ? total(name, labels).get() : gauge.getAsLong();
    }

    private AtomicLong total(String name, String... labels) {
        return totals.computeIfAbsent(new Key(name, List.of(labels)), key -> new AtomicLong());
    }

    @Override
    public LongConsumer counter(String name, String... labels) {
        return total(name, labels)::addAndGet;
    }

    @Override
    public void gauge(String name, LongSupplier value, String... labels) {
        gauges.put(new Key(name, List.of(labels)), value);
    }
}
