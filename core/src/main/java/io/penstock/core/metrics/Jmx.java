package io.penstock.core.metrics;

import com.codahale.metrics.jmx.JmxReporter;
import java.util.concurrent.TimeUnit;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Shows a registry's metrics, present and future, as MBeans of this JVM. */
public final class Jmx implements AutoCloseable {
    private final JmxReporter reporter;

    public Jmx(RegistryMetrics metrics) {
        reporter = JmxReporter.forRegistry(metrics.registry())
                .convertDurationsTo(TimeUnit.SECONDS)
                .createsObjectNamesWith((type, domain, name) -> parse(name))
                .build();
        reporter.start();
    }

    private static ObjectName parse(String name) {
        try {
            return new ObjectName(name);
        } catch (MalformedObjectNameException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        reporter.close();
    }
}
