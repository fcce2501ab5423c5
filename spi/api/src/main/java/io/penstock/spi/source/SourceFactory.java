package io.penstock.spi.source;

import io.penstock.spi.Factory;
import io.penstock.spi.option.Settings;

/** Opens sources of one type. */
public interface SourceFactory extends Factory {
    /**
     * Connects, and readies a source to go on just after the context's {@linkplain PluginContext#savedState saved
     * state}. The runtime calls this once the targets hold all that came before that position, and again, with the
     * last position that the source gave, after each transient failure of {@link Source#poll}.
     */
    Source open(Settings settings, SourceContext context);

    /** Whether the source reads record formats. If so, their options are accepted beside its own. */
    default boolean readsFormats() {
        return false;
    }
}
