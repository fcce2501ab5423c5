package io.penstock.spi.processor;

import io.penstock.spi.Factory;
import io.penstock.spi.PluginContext;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.option.Settings;

/** Creates processors of one type. */
public interface ProcessorFactory extends Factory {
    /**
     * Creates a processor, once for each entry of {@code processors}, before the source is opened. One that holds state
     * takes it up from the context's {@linkplain PluginContext#savedState saved state}.
     */
    Processor create(Settings settings, ProcessorContext context);

    /** Checks whatever the processor needs beside its settings, and changes nothing. Each table is checked by {@link Processor#bind}. */
    default void check(Settings settings, PluginContext context, Findings findings) {
        findings.add(Finding.note("The " + name() + " processor makes no checks of its own"));
    }
}
