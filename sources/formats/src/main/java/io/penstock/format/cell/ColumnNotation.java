package io.penstock.format.cell;

import io.penstock.spi.format.InputColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a sample has settled of how one column writes its values, where that is not the plain way. */
public final class ColumnNotation {
    private static final String SEPARATORS = "separators";
    private static final String DATE_ORDER = "date-order";
    private static final String MISSING_WORD = "missing-word";

    private static final String NUMERAL = "numeral";
    private static final String PADDED = "padded";

    static final ColumnNotation PLAIN = new ColumnNotation(Map.of());

    private final Map<String, String> entries;

    private ColumnNotation(Map<String, String> entries) {
        this.entries = entries;
    }

    public static ColumnNotation of(InputColumn column) {
        return new ColumnNotation(column.notation());
    }

    public InputColumn applyTo(InputColumn column) {
        return column.writtenIn(entries);
    }

    ColumnNotation with(NumberSeparators separators) {
        return with(SEPARATORS, separators.toText());
    }

    ColumnNotation with(DateOrder order) {
        return with(DATE_ORDER, order.name());
    }

    /** The sample had this word for a missing value, so each such word stands for NULL. */
    ColumnNotation withMissingWord(String word) {
        return with(MISSING_WORD, word);
    }

    /** The sample had this one of the {@link TypesetNumbers}, so each of them is read. */
    ColumnNotation withNumeral(String example) {
        return with(NUMERAL, example);
    }

    /** The sample showed that the zeros at the end of a fraction mean nothing. */
    ColumnNotation withPadding() {
        return with(PADDED, "");
    }

    private ColumnNotation with(String key, String value) {
        Map<String, String> more = new HashMap<>(entries);
        more.put(key, value);
        return new ColumnNotation(more);
    }

    Optional<NumberSeparators> separators() {
        return Optional.ofNullable(entries.get(SEPARATORS)).map(NumberSeparators::parse);
    }

    Optional<DateOrder> dateOrder() {
        return Optional.ofNullable(entries.get(DATE_ORDER)).map(DateOrder::valueOf);
    }

    boolean hasNumerals() {
        return entries.containsKey(NUMERAL);
    }

    boolean padsFractions() {
        return entries.containsKey(PADDED) || entries.containsKey(SEPARATORS);
    }

    boolean hasMissingWords() {
        return entries.containsKey(MISSING_WORD);
    }

    /** Whether a file in another notation could have values that this one reads wrongly. */
    public boolean mayMisread() {
        return separators().isPresent()
                || dateOrder().filter(order -> order != DateOrder.YEAR_FIRST).isPresent();
    }

    public boolean hasDecimalComma() {
        return separators().filter(pair -> pair.decimal() == ',').isPresent();
    }

    /** Such as "dates with the day first". Empty for the plain notation. */
    public Optional<String> describe() {
        List<String> parts = new ArrayList<>();
        separators().ifPresent(pair -> parts.add("numbers such as " + pair.example()));
        Optional.ofNullable(entries.get(NUMERAL)).ifPresent(example -> parts.add(example + " as a number"));
        dateOrder().ifPresent(order -> parts.add("dates with " + order.describe()));
        Optional.ofNullable(entries.get(MISSING_WORD)).ifPresent(word -> parts.add(word + " for NULL"));
        return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(" and ", parts));
    }
}
