package io.penstock.spi.processor;

import io.penstock.spi.PluginContext;
import java.util.List;

/** The runtime's services to a processor. */
public interface ProcessorContext extends PluginContext {
    /** The functions that plugins add to the expression language. */
    List<FunctionFactory> functions();
}
