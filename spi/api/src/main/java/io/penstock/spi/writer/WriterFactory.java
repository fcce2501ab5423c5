package io.penstock.spi.writer;

import io.penstock.spi.Factory;
import io.penstock.spi.option.Settings;
import java.util.Optional;

/** Opens writers of one type. */
public interface WriterFactory extends Factory {
    /** Connects to a target, before the source is opened. A failure here is not retried. */
    Writer open(Settings settings, WriterContext context);

    /** Connects for the {@code sql}, {@code server} and {@code demo} commands; empty if the target takes no queries. */
    default Optional<Console> openConsole(Settings settings) {
        return Optional.empty();
    }
}
