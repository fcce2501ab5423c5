package io.penstock.format.cell;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/** What the columns of a sample show beyond doubt. Where they agree, that settles a column whose own values fit two readings. */
public final class SampleConventions {
    public static final SampleConventions UNKNOWN = new SampleConventions(Set.of(), false, Set.of(), Optional.empty());

    record DateStyle(DateOrder order, String mark) {}

    private final Set<Character> decimalSeparators;
    private final boolean proveDecimalComma;
    private final Set<DateStyle> dateStyles;
    private final Optional<Character> expected;

    private SampleConventions(
            Set<Character> decimalSeparators,
            boolean proveDecimalComma,
            Set<DateStyle> dateStyles,
            Optional<Character> expected) {
        this.decimalSeparators = decimalSeparators;
        this.proveDecimalComma = proveDecimalComma;
        this.dateStyles = dateStyles;
        this.expected = expected;
    }

    /** The delimiter may lead a reader to expect a decimal separator, as semicolons do a comma. */
    public static SampleConventions of(Collection<TypeGuess> columns, Optional<Character> expected) {
        return new SampleConventions(
                columns.stream()
                        .flatMap(column -> column.shownDecimalSeparator().stream())
                        .collect(toSet()),
                columns.stream().anyMatch(TypeGuess::provesDecimalComma),
                columns.stream()
                        .flatMap(column -> column.shownDateStyle().stream())
                        .collect(toSet()),
                expected);
    }

    /** Where the delimiter speaks against them, points may be those of versions, and commas those of lists. */
    Optional<Character> decimalSeparator() {
        return sole(decimalSeparators).filter(shown -> !speakAgainst(shown));
    }

    /** Whether the delimiter suggests the other decimal separator. */
    boolean speakAgainst(char decimalSeparator) {
        return expected.filter(usual -> usual != decimalSeparator).isPresent();
    }

    boolean proveDecimalComma() {
        return proveDecimalComma;
    }

    boolean expectDecimalComma() {
        return speakAgainst('.');
    }

    /** The order of the dates that have some mark between their numbers. */
    Optional<DateOrder> dateOrder(String mark) {
        return sole(dateStyles).filter(style -> style.mark().equals(mark)).map(DateStyle::order);
    }

    /** Beside a column with decimal points, {@code 1,2} is as likely to be a list. */
    boolean allowDecimalComma() {
        return expectDecimalComma() || !decimalSeparators.contains('.');
    }

    static <T> Optional<T> sole(Collection<T> choices) {
        return choices.size() == 1 ? choices.stream().findFirst() : Optional.empty();
    }
}
