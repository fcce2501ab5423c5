package io.penstock.core.plugin;

import io.penstock.spi.Factory;
import io.penstock.spi.Plugin;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.processor.FunctionFactory;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.writer.WriterFactory;
import java.util.List;
import java.util.function.Function;

/** One of the parts that a plugin can play. */
public record Role<F extends Factory>(String name, Class<F> type, Function<Plugin, List<F>> factories) {
    public static final Role<SourceFactory> SOURCE = new Role<>("source", SourceFactory.class, Plugin::sources);
    public static final Role<ProcessorFactory> PROCESSOR =
            new Role<>("processor", ProcessorFactory.class, Plugin::processors);
    public static final Role<WriterFactory> TARGET = new Role<>("target", WriterFactory.class, Plugin::writers);
    public static final Role<FormatFactory> FORMAT = new Role<>("format", FormatFactory.class, Plugin::formats);
    public static final Role<FunctionFactory> FUNCTION =
            new Role<>("function", FunctionFactory.class, Plugin::functions);

    public static final List<Role<?>> ALL = List.of(SOURCE, PROCESSOR, TARGET, FORMAT, FUNCTION);
}
