package io.penstock.core.pipeline;

import io.penstock.spi.event.Event;
import java.util.Optional;

/**
 * An event on its way from a processor.
 *
 * @param target the one target that gets it; empty for all
 */
record Routed(Event event, Optional<String> target) {
    static Routed toAll(Event event) {
        return new Routed(event, Optional.empty());
    }

    boolean reaches(String name) {
        return target.map(name::equals).orElse(true);
    }
}
