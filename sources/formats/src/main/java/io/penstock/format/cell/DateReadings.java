package io.penstock.format.cell;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The orders of day and month under which all the dates of a column are real ones. */
final class DateReadings {
    private final ParsedDateTime plain;
    private final Map<DateOrder, ParsedDateTime> readers = new EnumMap<>(DateOrder.class);
    private final Set<DateOrder> orders = EnumSet.allOf(DateOrder.class);

    /** The first date that needs an order. */
    private @Nullable SampledCell first;

    /** The first such for each count of digits after the second, since a pattern takes only one count. */
    private final Map<Integer, SampledCell> firstByPrecision = new TreeMap<>();

    /** The first date that fits two orders. */
    private @Nullable SampledCell firstInDoubt;

    /** The date that ruled out the last order. */
    private @Nullable SampledCell contrary;

    DateReadings(ValueNotation notation) {
        this.plain = new ParsedDateTime(notation);
        if (notation.datePatterns.isEmpty()) {
            orders.forEach(
                    order -> readers.put(order, new ParsedDateTime(notation.as(ColumnNotation.PLAIN.with(order)))));
        }
    }

    /** Adds a cell if it is a date in some order, and gives its parts in one such. Otherwise null. */
    @Nullable
    ParsedDateTime add(Cell cell, Supplier<String> place) {
        if (plain.read(cell)) {
            return plain;
        }
        if (cell.length() == 0 || !ParsedNumber.isDigit(cell.byteAt(0))) {
            return null;
        }
        Set<DateOrder> fitting = EnumSet.noneOf(DateOrder.class);
        readers.forEach((order, reader) -> {
            if (reader.read(cell)) {
                fitting.add(order);
            }
        });
        if (fitting.isEmpty()) {
            return null;
        }
        first = first == null ? SampledCell.of(cell, place.get()) : first;
        if (firstInDoubt == null && fitting.size() > 1) {
            firstInDoubt = SampledCell.of(cell, place.get());
        }
        if (orders.retainAll(fitting) && orders.isEmpty()) {
            contrary = SampledCell.of(cell, place.get());
        }
        ParsedDateTime parts = requireNonNull(readers.get(fitting.iterator().next()));
        firstByPrecision.computeIfAbsent(parts.fractionDigits, digits -> SampledCell.of(cell, place.get()));
        return parts;
    }

    /** The order, if the dates need one and leave no doubt of it. Versions are written like {@code 1.13.2024} more often than dates are. */
    Optional<DateOrder> shownOrder() {
        return SampleConventions.sole(orders).filter(order -> order != DateOrder.MONTH_FIRST || !mark().equals("."));
    }

    /** A date that an order would misread, if the others all fit only another. */
    Optional<SampledCell> misreadBy(DateOrder settled) {
        return Optional.ofNullable(firstInDoubt).filter(unused -> !orders.isEmpty() && !orders.contains(settled));
    }

    /** What stands between the numbers of the first date that needs an order. */
    String mark() {
        return first == null ? "" : first.text().replaceFirst("(?s)\\d+(.).*", "$1");
    }

    Optional<DateOrder> order(SampleConventions conventions) {
        return shownOrder().or(() -> conventions.dateOrder(mark()).filter(orders::contains));
    }

    /** Why the dates cannot be read, if they cannot. */
    Optional<String> doubt(SampleConventions conventions) {
        SampledCell example = first;
        if (example == null || order(conventions).isPresent()) {
            return Optional.empty();
        }
        if (contrary != null) {
            return Optional.of("it holds " + contrary + ", which orders day and month unlike the dates before it.");
        }
        return Optional.of("it holds " + example + ", and no date shows which number is the day. "
                + orders.stream()
                        .map(order -> "For " + order.describe() + ", set date-format = " + patternsFor(order) + ".")
                        .collect(joining(" ")));
    }

    private String patternsFor(DateOrder order) {
        return firstByPrecision.values().stream()
                .map(date -> JsonCells.quoted(order.patternFor(date.text())))
                .distinct()
                .collect(joining(", ", "[", "]"));
    }
}
