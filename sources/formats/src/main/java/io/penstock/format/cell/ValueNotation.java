package io.penstock.format.cell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.spi.event.PlainSpelling;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an input spells NULL, numbers and dates. */
public final class ValueNotation {
    public static final Option<List<String>> NULL_TEXT = Option.textList(
            "null-text",
            "The unquoted cells that stand for NULL. By default \\N, in CSV also an empty cell, and outside text columns also NA, N/A and NULL.");

    public static final Option<Character> DECIMAL_SEPARATOR = Option.text(
                    "decimal-separator",
                    "What stands before a number's fraction: a point or a comma. By default, the records decide.")
            .check(text -> text.equals(".") || text.equals(","), "must be \".\" or \",\"")
            .map(text -> text.charAt(0));

    public static final Option<Character> THOUSANDS_SEPARATOR = Option.text(
                    "thousands-separator", "What stands between groups of three digits, if anything does.")
            .check(text -> text.matches("[.,' _]"), "must be a point, comma, apostrophe, space or underscore")
            .map(text -> text.charAt(0));

    public static final Option<List<DatePattern>> DATE_FORMAT = Option.textList(
                    "date-format",
                    "Patterns such as \"dd/MM/yyyy HH:mm\" for dates and timestamps, tried in order before ISO 8601.")
            .map(patterns -> patterns.stream().map(DatePattern::of).toList());

    public static final Option<EpochUnit> EPOCH_UNIT = Option.choice(
            "epoch-unit",
            EpochUnit.class,
            "What a number in a column of dates or times counts since 1970. By default it is an error.");

    public static final Option<AmbiguousTime> AMBIGUOUS_TIME = Option.choice(
            "ambiguous-time",
            AmbiguousTime.class,
            "Which instant a time with no offset is, if its column's zone showed it twice. By default it is an error.");
    public static final Option<Boolean> GUESS_TYPES = Option.flag(
                    "guess-types",
                    "With `false`, a field that neither `columns` nor an existing table gives a type is text.")
            .withDefault(true);

    static final char NO_SEPARATOR = 0;

    /** What R, spreadsheets and databases write for a missing value. None could be a number, a date or a truth value. */
    private static final List<String> MISSING_WORDS = List.of("na", "n/a", "#n/a", "#na", "<na>", "null", "(null)");

    final boolean guessesTypes;
    final char decimalSeparator;
    final char thousandsSeparator;
    final List<DatePattern> datePatterns;
    final boolean hasNumerals;
    final boolean padsFractions;
    final @Nullable DateOrder dateOrder;
    final @Nullable EpochUnit epochUnit;
    final @Nullable AmbiguousTime ambiguousTime;
    private final boolean statesSeparators;
    private final boolean statesNullTexts;
    private final boolean hasMissingWords;
    private final byte[][] nullTexts;

    /** A bit for each of their lengths, modulo 64, which rules most cells out. */
    private final long nullLengths;

    public ValueNotation(Settings settings, List<String> defaultNullTexts) {
        guessesTypes = settings.get(GUESS_TYPES);
        decimalSeparator = settings.find(DECIMAL_SEPARATOR).orElse('.');
        thousandsSeparator = settings.find(THOUSANDS_SEPARATOR).orElse(NO_SEPARATOR);
        statesSeparators = settings.isSet(DECIMAL_SEPARATOR) || settings.isSet(THOUSANDS_SEPARATOR);
        datePatterns = settings.find(DATE_FORMAT).orElse(List.of());
        hasNumerals = false;
        padsFractions = false;
        dateOrder = null;
        statesNullTexts = settings.isSet(NULL_TEXT);
        hasMissingWords = false;
        epochUnit = settings.find(EPOCH_UNIT).orElse(null);
        ambiguousTime = settings.find(AMBIGUOUS_TIME).orElse(null);
        nullTexts = settings.find(NULL_TEXT).orElse(defaultNullTexts).stream()
                .map(text -> text.getBytes(UTF_8))
                .toArray(byte[][]::new);
        nullLengths =
                Arrays.stream(nullTexts).mapToLong(text -> 1L << text.length).reduce(0, (some, more) -> some | more);
        if (decimalSeparator == thousandsSeparator) {
            throw settings.invalid(THOUSANDS_SEPARATOR, "must differ from decimal-separator");
        }
    }

    private ValueNotation(ValueNotation stated, ColumnNotation settled) {
        Optional<NumberSeparators> separators = settled.separators().filter(unused -> !stated.statesSeparators);
        guessesTypes = stated.guessesTypes;
        decimalSeparator = separators.map(NumberSeparators::decimal).orElse(stated.decimalSeparator);
        thousandsSeparator = separators.map(NumberSeparators::thousands).orElse(stated.thousandsSeparator);
        statesSeparators = stated.statesSeparators;
        hasNumerals = settled.hasNumerals();
        padsFractions = settled.padsFractions();
        datePatterns = stated.datePatterns;
        dateOrder = settled.dateOrder()
                .filter(unused -> stated.datePatterns.isEmpty())
                .orElse(null);
        statesNullTexts = stated.statesNullTexts;
        hasMissingWords = settled.hasMissingWords();
        epochUnit = stated.epochUnit;
        ambiguousTime = stated.ambiguousTime;
        nullTexts = stated.nullTexts;
        nullLengths = stated.nullLengths;
    }

    /** The notation of one column. What the user has stated counts before what its sample settled. */
    ValueNotation as(ColumnNotation settled) {
        return new ValueNotation(this, settled);
    }

    /** Whether a cell would stand for NULL among numbers or dates, where the user has not said what does. */
    public boolean mayBeMissing(Cell cell) {
        return !statesNullTexts && isMissingWord(cell);
    }

    public static boolean isMissingWord(String text) {
        return isMissingWord(Cell.of(text, CellSyntax.BARE));
    }

    private static boolean isMissingWord(Cell cell) {
        if (cell.token.isUntyped() && cell.length() > 0 && !ParsedNumber.isDigit(cell.byteAt(0))) {
            for (String word : MISSING_WORDS) {
                if (cell.isWord(word)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Advises the option under which some text, too, stands for NULL. */
    String adviseNullText(String text) {
        return Stream.concat(Arrays.stream(nullTexts).map(known -> new String(known, UTF_8)), Stream.of(text))
                .map(JsonCells::quoted)
                .collect(joining(", ", "If it stands for a missing value, set null-text = [", "]."));
    }

    /** Whether the user has said what points and commas in numbers mean. */
    public boolean statesSeparators() {
        return statesSeparators;
    }

    /** Whether a cell is NULL in a text column, where quotes make any text stand for itself. */
    boolean isNullAsText(Cell cell) {
        return cell.token == CellSyntax.NULL || (cell.token == CellSyntax.BARE && isNullText(cell));
    }

    /** Whether a cell is NULL in any other column, where an empty cell can mean nothing else. */
    public boolean isNull(Cell cell) {
        return cell.token == CellSyntax.NULL
                || (cell.token.isUntyped() && (cell.length() == 0 || isNullText(cell)))
                || (hasMissingWords && isMissingWord(cell));
    }

    private boolean isNullText(Cell cell) {
        return isNullText(cell.bytes, cell.start, cell.end);
    }

    boolean isNullText(byte[] utf8, int from, int to) {
        if ((nullLengths & 1L << (to - from)) == 0) {
            return false;
        }
        for (byte[] text : nullTexts) {
            if (text.length == to - from
                    && (from == to || text[0] == utf8[from])
                    && Arrays.equals(text, 0, text.length, utf8, from, to)) {
                return true;
            }
        }
        return false;
    }

    /** Whether no marker for NULL, such as {@code -999}, could be taken for a value. */
    boolean hasNoNullTextIn(PlainSpelling spelling) {
        return Arrays.stream(nullTexts).noneMatch(text -> spelling.matches(text, 0, text.length));
    }
}
