package io.penstock.spi.event;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where changes came from. Those of one file, message or transaction share an instance. */
public final class Origin {
    /** For changes that come from nowhere in particular. */
    public static final Origin UNKNOWN = of("");

    /** Metadata particular to a source. Only what is wanted is asked for, on any thread. */
    public interface Attributes {
        /** Null if there is no such attribute. */
        @Nullable
        String get(String name);

        /** The names for which {@link #get} may give a value, so that a rejected change can be saved with them. */
        Set<String> names();
    }

    private record Listed(Map<String, String> values) implements Attributes {
        @Override
        public @Nullable String get(String name) {
            return values.get(name);
        }

        @Override
        public Set<String> names() {
            return values.keySet();
        }
    }

    private final String place;
    private final @Nullable String transaction;
    private final @Nullable Instant time;
    private final Attributes attributes;

    private Origin(String place, @Nullable String transaction, @Nullable Instant time, Attributes attributes) {
        this.place = place;
        this.transaction = transaction;
        this.time = time;
        this.attributes = attributes;
    }

    /** An origin whose place a change's offset completes, such as {@code orders.csv line}. */
    public static Origin of(String place) {
        return new Origin(place, null, null, new Listed(Map.of()));
    }

    public Origin withTransaction(String transaction) {
        return new Origin(place, transaction, time, attributes);
    }

    public Origin withTime(Instant time) {
        return new Origin(place, transaction, time, attributes);
    }

    public Origin withAttributes(Map<String, String> attributes) {
        return withAttributes(new Listed(Map.copyOf(attributes)));
    }

    public Origin withAttributes(Attributes attributes) {
        return new Origin(place, transaction, time, attributes);
    }

    public String place() {
        return place;
    }

    public Optional<String> transaction() {
        return Optional.ofNullable(transaction);
    }

    /** When the change was made, by the source's clock. */
    public Optional<Instant> time() {
        return Optional.ofNullable(time);
    }

    /** Metadata particular to the source, such as a file's name. */
    public Optional<String> attribute(String name) {
        return Optional.ofNullable(attributes.get(name));
    }

    public Set<String> attributeNames() {
        return attributes.names();
    }
}
