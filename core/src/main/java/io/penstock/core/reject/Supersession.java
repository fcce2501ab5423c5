package io.penstock.core.reject;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** How a later change takes the place of the rejects of its row. */
public final class Supersession {
    private Supersession() {}

    /** Whether a change settles its row whatever came before it. */
    public static boolean isWhole(Change change) {
        return !change.hasAfter()
                || IntStream.range(0, change.after().size())
                        .noneMatch(cell -> change.after().isAbsent(cell)
                                && (!change.hasBefore() || change.before().isAbsent(cell)));
    }

    /**
     * A whole change to one key, as it would be had the rejects of that key never been. Its own before image is of a row that
     * nothing downstream has seen. There is none if it deletes such a row.
     */
    public static List<Change> inPlaceOf(Reject earliest, TableSchema schema, Change change) {
        Optional<Row> after = Optional.of(change).filter(Change::hasAfter).map(Supersession::wholeAfter);
        Optional<Row> before = Optional.of(keyOf(schema, change.hasBefore() ? change.before() : change.after()));
        if (earliest.content() instanceof Reject.Changed first && first.schema().equals(schema)) {
            if (first.change().hasBefore()) {
                before = Optional.of(first.change().before());
            } else if (!schema.isUpserting()) {
                before = Optional.empty();
            }
        }
        if (before.isEmpty() || !schema.isChanging()) {
            return after.map(row -> change.hasBefore() ? Change.insert(row).derivedFrom(change) : change).stream()
                    .toList();
        }
        Row old = before.get();
        return List.of(after.map(row -> Change.update(old, row))
                .orElseGet(() -> Change.delete(old))
                .derivedFrom(change));
    }

    private static Row wholeAfter(Change change) {
        Row.Builder row = change.after().toBuilder();
        IntStream.range(0, change.after().size())
                .filter(change.after()::isAbsent)
                .forEach(cell -> row.copy(cell, change.before(), cell));
        return row.build();
    }

    private static Row keyOf(TableSchema schema, Row row) {
        Row.Builder key = Row.builder(row.size());
        schema.key().stream()
                .mapToInt(name -> schema.indexOf(name).orElseThrow())
                .forEach(cell -> key.copy(cell, row, cell));
        return key.build();
    }
}
