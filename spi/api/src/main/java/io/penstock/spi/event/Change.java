package io.penstock.spi.event;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One change to one row. A before image holds at least the row's key; its other cells may be absent. */
public final class Change {
    private final Operation operation;
    private final @Nullable Row before;
    private final @Nullable Row after;
    private final Origin origin;
    private final long offset;
    private final Map<String, Object> userData;

    private Change(
            Operation operation,
            @Nullable Row before,
            @Nullable Row after,
            Origin origin,
            long offset,
            Map<String, Object> userData) {
        this.operation = operation;
        this.before = before;
        this.after = after;
        this.origin = origin;
        this.offset = offset;
        this.userData = userData;
    }

    public static Change snapshot(Row row) {
        return new Change(Operation.SNAPSHOT, null, row, Origin.UNKNOWN, 0, Map.of());
    }

    public static Change insert(Row row) {
        return new Change(Operation.INSERT, null, row, Origin.UNKNOWN, 0, Map.of());
    }

    public static Change update(Row before, Row after) {
        return new Change(Operation.UPDATE, before, after, Origin.UNKNOWN, 0, Map.of());
    }

    public static Change delete(Row before) {
        return new Change(Operation.DELETE, before, null, Origin.UNKNOWN, 0, Map.of());
    }

    /** This change, read at the given line, offset or log position of its origin. */
    public Change from(Origin origin, long offset) {
        return new Change(operation, before, after, origin, offset, userData);
    }

    /** This change, with the origin and user data of the one that it was made from. */
    public Change derivedFrom(Change other) {
        return new Change(operation, before, after, other.origin, other.offset, other.userData);
    }

    /** This change, with each image that it has rewritten. */
    public Change mapRows(UnaryOperator<Row> mapper) {
        return new Change(
                operation,
                before == null ? null : mapper.apply(before),
                after == null ? null : mapper.apply(after),
                origin,
                offset,
                userData);
    }

    /** This change, carrying one more value for later processors and the writer. Its class is that of some type. */
    public Change withUserData(String key, Object value) {
        Map<String, Object> extended = new HashMap<>(userData);
        extended.put(key, value);
        return new Change(operation, before, after, origin, offset, Map.copyOf(extended));
    }

    public Operation operation() {
        return operation;
    }

    public boolean hasBefore() {
        return before != null;
    }

    public boolean hasAfter() {
        return after != null;
    }

    /** The row as it was. Only updates and deletes have one. */
    public Row before() {
        return requireNonNull(before, "Only an update or delete has a before image");
    }

    /** The row as it is now. A delete has none. */
    public Row after() {
        return requireNonNull(after, "A delete has no after image");
    }

    /** The after image, with each absent cell taken from the before image where that has it. */
    public Row filledAfter() {
        Row row = after();
        if (before == null || row.isComplete()) {
            return row;
        }
        Row.Builder filled = row.toBuilder();
        IntStream.range(0, row.size()).filter(row::isAbsent).forEach(cell -> filled.copy(cell, before(), cell));
        return filled.build();
    }

    /** The after image or, for a delete, the before image. */
    public Row row() {
        return after == null ? before() : after;
    }

    public Origin origin() {
        return origin;
    }

    public long offset() {
        return offset;
    }

    /** Where the change was read, for messages: {@code orders.csv line 17}. */
    public Optional<String> location() {
        return origin.place().isEmpty() ? Optional.empty() : Optional.of(origin.place() + " " + offset);
    }

    public Map<String, Object> userData() {
        return userData;
    }

    /** Two changes are equal when they do the same to the same values, wherever they were read. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Change change
                && operation == change.operation
                && Objects.equals(before, change.before)
                && Objects.equals(after, change.after)
                && userData.equals(change.userData);
    }

    @Override
    public int hashCode() {
        return Objects.hash(operation, before, after, userData);
    }

    @Override
    public String toString() {
        return operation + " " + (operation == Operation.UPDATE ? before + " -> " + after : row());
    }
}
