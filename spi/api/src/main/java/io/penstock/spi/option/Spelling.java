package io.penstock.spi.option;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;

/** Writes a default as it would stand in a pipeline file. */
final class Spelling {
    private record Unit(String suffix, long size) {}

    private static final List<Unit> MILLISECONDS = List.of(
            new Unit("d", 86_400_000),
            new Unit("h", 3_600_000),
            new Unit("m", 60_000),
            new Unit("s", 1_000),
            new Unit("ms", 1));
    private static final List<Unit> BYTES =
            List.of(new Unit("GiB", 1 << 30), new Unit("MiB", 1 << 20), new Unit("KiB", 1 << 10), new Unit("B", 1));

    private Spelling() {}

    static String of(Object value, Shape shape) {
        if (value instanceof Duration duration) {
            return inLargestUnit(duration.toMillis(), MILLISECONDS);
        }
        if (value instanceof Long bytes && shape == Shape.SIZE) {
            return inLargestUnit(bytes, BYTES);
        }
        if (value instanceof List<?> list) {
            return list.stream()
                    .map(each -> '"' + each.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                    .collect(joining(", ", "[", "]"));
        }
        return value instanceof Enum<?> constant ? Option.spell(constant) : value.toString();
    }

    private static String inLargestUnit(long amount, List<Unit> units) {
        Unit unit = units.stream()
                .filter(each -> amount % each.size() == 0)
                .findFirst()
                .orElseThrow();
        return amount / unit.size() + unit.suffix();
    }
}
