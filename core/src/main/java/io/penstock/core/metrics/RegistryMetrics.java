package io.penstock.core.metrics;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;
import io.penstock.spi.Metrics;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Keeps metrics in a Dropwizard registry. That has no labels, so they go in the name: {@code rows{table=orders}}. */
@Singleton
public final class RegistryMetrics implements Metrics {
    private final MetricRegistry registry;

    @Inject
    public RegistryMetrics(MetricRegistry registry) {
        this.registry = registry;
    }

    @Override
    public LongConsumer counter(String name, String... labels) {
        return registry.counter(fullName(name, labels))::inc;
    }

    @Override
    public Consumer<Duration> timer(String name, String... labels) {
        Timer timer = registry.timer(fullName(name, labels));
        return timer::update;
    }

    @Override
    public synchronized void gauge(String name, LongSupplier value, String... labels) {
        String fullName = fullName(name, labels);
        registry.remove(fullName);
        registry.registerGauge(fullName, (Gauge<Long>) value::getAsLong);
    }

    private static String fullName(String name, String... labels) {
        if (labels.length % 2 != 0) {
            throw new IllegalArgumentException("The labels of " + name + " must come in pairs of name and value");
        }
        StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < labels.length; i += 2) {
            pairs.add(labels[i] + "=" + labels[i + 1]);
        }
        return name + pairs;
    }
}
