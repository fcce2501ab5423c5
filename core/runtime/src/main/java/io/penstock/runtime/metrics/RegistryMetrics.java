package io.penstock.runtime.metrics;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.penstock.runtime.metrics.MetricFamily.Kind;
import io.penstock.spi.Metrics;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Keeps the runtime's and the plugins' metrics in a Dropwizard registry, and beside it their labels and help. */
public final class RegistryMetrics implements Metrics {
    private final MetricRegistry registry = new MetricRegistry();
    private final Map<String, MetricSeries> series = new ConcurrentHashMap<>();
    private final Map<String, Kind> kinds = new ConcurrentHashMap<>();
    private final Map<String, String> help = new ConcurrentHashMap<>();

    @Override
    public void describe(String name, String meaning) {
        help.put(name, meaning);
    }

    @Override
    public LongConsumer counter(String name, String... labels) {
        return registry.counter(declare(name, Kind.COUNTER, labels))::inc;
    }

    /** A distribution of durations. Give the result each one. */
    public Consumer<Duration> timer(String name, String... labels) {
        return registry.timer(declare(name, Kind.TIMER, labels), SummedTimer::new)::update;
    }

    /** A distribution of sizes. Give the result each one. */
    public LongConsumer histogram(String name, String... labels) {
        return registry.histogram(declare(name, Kind.HISTOGRAM, labels), SummedHistogram::new)::update;
    }

    @Override
    public void gauge(String name, LongSupplier value, String... labels) {
        fractionalGauge(name, () -> (double) value.getAsLong(), labels);
    }

    /** A gauge that gives NaN while its value is unknown. */
    public synchronized void fractionalGauge(String name, DoubleSupplier value, String... labels) {
        String key = declare(name, Kind.GAUGE, labels);
        registry.remove(key);
        registry.registerGauge(key, (Gauge<Double>) value::getAsDouble);
    }

    private String declare(String name, Kind kind, String... labels) {
        MetricSeries declared = MetricSeries.of(name, kind, labels);
        if (kinds.computeIfAbsent(name, first -> kind) != kind) {
            throw new IllegalArgumentException("The metric " + name + " is already of another kind");
        }
        String key = declared.objectName();
        series.putIfAbsent(key, declared);
        return key;
    }

    public MetricRegistry registry() {
        return registry;
    }

    /** The present values of the counters of one name. */
    public Map<MetricSeries, Long> counts(String name) {
        Map<MetricSeries, Long> counts = new LinkedHashMap<>();
        registry.getCounters((key, counter) -> series(key).shortName().equals(name))
                .forEach((key, counter) -> counts.put(series(key), counter.getCount()));
        return counts;
    }

    /** What a name in the registry stands for. */
    public MetricSeries series(String key) {
        return requireNonNull(series.get(key));
    }

    public String help(MetricSeries described) {
        return help.getOrDefault(described.shortName(), "A plugin's own metric.");
    }
}
