package io.penstock.spi.event;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where changes came from. Those of one file, partition or transaction share an instance. */
public final class Origin {
    /** For changes that come from nowhere in particular. */
    public static final Origin UNKNOWN = of("");

    private final String place;
    private final @Nullable String transaction;
    private final @Nullable Instant time;
    private final Map<String, String> attributes;

    private Origin(String place, @Nullable String transaction, @Nullable Instant time, Map<String, String> attributes) {
        this.place = place;
        this.transaction = transaction;
        this.time = time;
        this.attributes = attributes;
    }

    /** An origin whose place a change's offset completes, such as {@code orders.csv line}. */
    public static Origin of(String place) {
        return new Origin(place, null, null, Map.of());
    }

    public Origin withTransaction(String transaction) {
        return new Origin(place, transaction, time, attributes);
    }

    public Origin withTime(Instant time) {
        return new Origin(place, transaction, time, attributes);
    }

    public Origin withAttributes(Map<String, String> attributes) {
        return new Origin(place, transaction, time, Map.copyOf(attributes));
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
    public Map<String, String> attributes() {
        return attributes;
    }
}
