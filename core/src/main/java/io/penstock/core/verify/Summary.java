package io.penstock.core.verify;

import io.penstock.core.status.Words;
import io.penstock.spi.option.Option;
import io.penstock.spi.writer.StoredTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The counts for one table. */
final class Summary {
    long rows;
    long repaired;
    long unsettled;
    long seenOnce;

    private final Pairing pairing;
    private final Map<Difference.Kind, Long> kinds = new EnumMap<>(Difference.Kind.class);

    Summary(Pairing pairing) {
        this.pairing = pairing;
    }

    void add(Difference.Kind kind, long count) {
        kinds.merge(kind, count, Long::sum);
    }

    long differences() {
        return kinds.values().stream().mapToLong(Long::longValue).sum();
    }

    boolean isEqual() {
        return differences() == repaired;
    }

    String describe(boolean repairs) {
        StoredTable table = pairing.stored();
        List<String> parts = new ArrayList<>();
        parts.add((kinds.isEmpty() ? "equals " : repaired == differences() ? "differed from " : "differs from ")
                + table.name() + ", " + Words.count(rows, "row"));
        kinds.forEach((kind, count) -> parts.add(Words.number(count) + " " + Option.spell(kind)));
        if (seenOnce > 0) {
            parts.add(Words.number(seenOnce) + " with no second look");
        }
        if (repairs && !kinds.isEmpty()) {
            parts.add(pairing.obstacleToRepair()
                    .map(obstacle -> "none repaired, since " + obstacle + ": use resync")
                    .orElse(Words.number(repaired) + " repaired"
                            + (seenOnce > 0 ? ": use resync for the others" : "")));
        }
        if (unsettled > 0) {
            parts.add(Words.number(unsettled) + " changing too fast to compare");
        }
        if (!table.passedOver().isEmpty()) {
            parts.add("without the columns " + table.passedOver());
        }
        return String.join(", ", parts);
    }
}
