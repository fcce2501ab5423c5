package io.penstock.spi.processor;

import io.penstock.spi.Factory;
import io.penstock.spi.PluginContext;
import io.penstock.spi.option.Settings;

/** Creates processors of one type. */
public interface ProcessorFactory extends Factory {
    /**
     * Creates a processor, once for each entry of {@code processors}, before the source is opened. One that holds state
     * takes it up from the context's {@linkplain PluginContext#savedState saved state}.
     */
    Processor create(Settings settings, PluginContext context);
}
