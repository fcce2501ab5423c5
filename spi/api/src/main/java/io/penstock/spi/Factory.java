package io.penstock.spi;

import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.List;
import java.util.function.Consumer;

/** What the factories of all roles declare. A factory holds no state, and may be called from any thread. */
public interface Factory {
    /** What users write as {@code type} or {@code format}: lower-case words with hyphens, unique within the role. */
    String name();

    /** One sentence, for {@code penstock plugins}. */
    String description();

    /** The keys that this factory accepts. Any other key in its part of a pipeline file is an error. */
    List<Option<?>> options();

    /**
     * Reports the faults that lie between options, each made with {@link Settings#invalid}. It is called only when
     * every option is valid by itself, and must not do I/O: {@code check --offline} relies on that.
     */
    default void validate(Settings settings, Consumer<PenstockException> problems) {}
}
