package io.penstock.format.cell;

import io.penstock.spi.PenstockException;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Guesses a column's type from a sample: one that holds each value unchanged, which text always does. It also finds their notation. */
public final class TypeGuess {
    /** The whole years that ClickHouse's Date32 and DateTime64 hold at every precision. */
    private static final int FIRST_YEAR = 1900;

    private static final int LAST_YEAR = 2261;
    private static final int LONGEST_MARKER = 10;
    private static final Pattern OTHER_DATE = Pattern.compile(
            "(\\d{1,2}[-/. ](\\d{1,2}|\\p{L}{3,9})[-/. ]|\\p{L}{3,9} \\d{1,2},? )\\d{4}\\b.*"
                    + "|(\\d{1,4}[-/](\\d{1,2}|\\p{L}{3})[-/]\\d{1,2}|(0[1-9]|[12]\\d|3[01])\\.[01]\\d\\.\\d\\d)([ T].*)?");
    private static final Pattern WITH_UNIT = Pattern.compile("-?(\\p{Sc} ?-?[\\d.,]+|[\\d.,]+[ \\u00a0]?[\\p{Sc}%])");
    private static final Pattern ODD_NUMBER =
            Pattern.compile("[-+\\u2212]?\\d+\\.?\\d*([eE]\\d+)?|\\([\\d.,]+\\)|[\\d.,]+-");

    private enum Appearance {
        BOOLEAN,
        NUMBER,
        NON_FINITE,
        DATE,
        TIMESTAMP,
        INSTANT,
        NESTED,
        TEXT
    }

    /** The cells of one appearance, and the first of them. */
    private static final class AppearanceCount {
        final SampledCell example;
        long count;

        AppearanceCount(SampledCell example) {
            this.example = example;
        }
    }

    private final ValueNotation notation;
    private final NumberReadings numbers;
    private final DateReadings dates;
    private final ContainerGuess containers;
    private final Map<Appearance, AppearanceCount> appearances = new EnumMap<>(Appearance.class);
    private @Nullable String missingWord;
    private boolean isDelimited;
    private int fractionDigits;

    public TypeGuess(ValueNotation notation) {
        this.notation = notation;
        this.numbers = new NumberReadings(notation);
        this.dates = new DateReadings(notation);
        this.containers = new ContainerGuess(notation);
    }

    public void add(Cell cell, Supplier<String> place) {
        if (notation.isNull(cell) || cell.token == CellSyntax.UNAVAILABLE) {
            return;
        }
        if (notation.mayBeMissing(cell)) {
            missingWord = missingWord == null ? cell.toString() : missingWord;
            return;
        }
        isDelimited = cell.token.isUntyped();
        Appearance appearance = examine(cell, place);
        AppearanceCount counted = appearances.get(appearance);
        if (counted == null) {
            counted = new AppearanceCount(SampledCell.of(cell, place.get()));
            appearances.put(appearance, counted);
        }
        counted.count++;
    }

    /** Adds a number such as {@code 2.000}, whose point is known to group thousands. */
    public void addAsWhole(Cell cell, Supplier<String> place) {
        add(GroupedNumber.ungrouped(cell, '.'), place);
        numbers.addSettledPoint();
    }

    private Appearance examine(Cell cell, Supplier<String> place) {
        if (cell.token == CellSyntax.NESTED) {
            containers.add(cell);
            return Appearance.NESTED;
        }
        if (cell.token != CellSyntax.STRING) {
            if (numbers.add(cell, place)) {
                return Appearance.NUMBER;
            }
            if (cell.isWord("true") || cell.isWord("false")) {
                return Appearance.BOOLEAN;
            }
            if (ParsedNumber.nonFinite(cell) != null) {
                numbers.addNonFinite();
                return Appearance.NON_FINITE;
            }
        }
        ParsedDateTime dateTime = dates.add(cell, place);
        if (dateTime == null || dateTime.year < FIRST_YEAR || dateTime.year > LAST_YEAR) {
            return Appearance.TEXT;
        }
        fractionDigits = Math.max(fractionDigits, dateTime.fractionDigits);
        if (dateTime.hasOffset) {
            return dateTime.hasTime ? Appearance.INSTANT : Appearance.TEXT;
        }
        return dateTime.hasTime ? Appearance.TIMESTAMP : Appearance.DATE;
    }

    private boolean holdsNumbers() {
        return appearances.containsKey(Appearance.NUMBER)
                && EnumSet.of(Appearance.NUMBER, Appearance.NON_FINITE).containsAll(appearances.keySet());
    }

    /** Whether no cell so far has had a value. */
    public boolean isEmpty() {
        return appearances.isEmpty();
    }

    Optional<Character> shownDecimalSeparator() {
        return numbers.shownDecimalSeparator().filter(unused -> holdsNumbers());
    }

    boolean provesDecimalComma() {
        return holdsNumbers() && numbers.provesDecimalComma();
    }

    Optional<SampleConventions.DateStyle> shownDateStyle() {
        return dates.shownOrder()
                .filter(order -> order != DateOrder.YEAR_FIRST && !appearances.containsKey(Appearance.TEXT))
                .map(order -> new SampleConventions.DateStyle(order, dates.mark()));
    }

    public DataType type(SampleConventions conventions) {
        Set<Appearance> seen = appearances.keySet();
        if (!notation.guessesTypes) {
            return DataType.TEXT;
        }
        if (seen.contains(Appearance.NESTED)) {
            return seen.size() == 1 ? containers.type() : DataType.JSON;
        }
        if (holdsNumbers()) {
            return numbers.type(conventions);
        }
        return dates.doubt(conventions).isPresent()
                ? DataType.TEXT
                : typeOf(SampleConventions.sole(seen).orElse(Appearance.TEXT));
    }

    private DataType typeOf(Appearance appearance) {
        int precision = (fractionDigits + 2) / 3 * 3;
        return switch (appearance) {
            case BOOLEAN -> DataType.BOOLEAN;
            case DATE -> DataType.DATE;
            case TIMESTAMP -> DataType.timestamp(precision);
            case INSTANT -> DataType.instant(precision);
            case NUMBER, NON_FINITE, NESTED, TEXT -> DataType.TEXT;
        };
    }

    /** Whether a column's values could be written in another notation than the plain one. */
    public static boolean hasNotations(DataType type) {
        return type.isNumber() || hasDates(type) || type.kind() == DataType.Kind.BOOLEAN;
    }

    private static boolean hasDates(DataType type) {
        return EnumSet.of(DataType.Kind.DATE, DataType.Kind.TIMESTAMP, DataType.Kind.INSTANT)
                .contains(type.kind());
    }

    /** The one notation in which the cells are values of a column, whoever chose its type. */
    public ColumnNotation notationFor(Column column, SampleConventions conventions) {
        ColumnNotation plain = missingWord != null && column.isNullable() && hasNotations(column.type())
                ? ColumnNotation.PLAIN.withMissingWord(missingWord)
                : ColumnNotation.PLAIN;
        if (column.type().isNumber()) {
            return numbers.addTo(plain, column.type(), conventions);
        }
        return hasDates(column.type())
                ? dates.order(conventions).map(plain::with).orElse(plain)
                : plain;
    }

    /** Fails if the cells are in another notation than the one that was settled for their column, and that one would take some of them. */
    public void requireNotationOf(InputColumn column, SampleConventions conventions) {
        ColumnNotation settled = ColumnNotation.of(column);
        Optional<SampledCell> misread = settled.separators()
                .flatMap(separators -> numbers.misreadBy(separators, conventions))
                .or(() -> settled.dateOrder().flatMap(dates::misreadBy));
        if (misread.isPresent()) {
            throw PenstockException.data("Column " + Cell.show(column.name()) + " is read with "
                            + settled.describe().orElseThrow() + ", but this file seems to be written otherwise, so "
                            + misread.get().shown() + " could be misread")
                    .at(misread.get().place())
                    .remedy(
                            "Save the file like the others, or load it with a pipeline of its own. If it is written alike after all, set "
                                    + (column.column().type().isNumber() ? "decimal-separator." : "date-format."));
        }
    }

    /** Why a column is text, where a user may have expected another type. It reads on from "because". */
    public Optional<String> whyText(String column, SampleConventions conventions) {
        if (!notation.guessesTypes
                || appearances.isEmpty()
                || !type(conventions).equals(DataType.TEXT)) {
            return Optional.empty();
        }
        if (holdsNumbers()) {
            return Optional.of(numbers.whyText(column, conventions));
        }
        AppearanceCount text = appearances.get(Appearance.TEXT);
        return (text == null ? dates.doubt(conventions) : whyNoValue(text.example)).or(() -> whyMixed(column));
    }

    static String adviseDeclaring(String column, DataType type) {
        return "To read it as " + type + ", set columns = [" + JsonCells.quoted(column + ": " + type) + "].";
    }

    /** What keeps a text that looks like a number or date from being one. */
    private Optional<String> whyNoValue(SampledCell example) {
        String value = example.text();
        String holds = "it holds " + example + ". ";
        if (isDelimited
                && !value.equals(value.strip())
                && ODD_NUMBER.matcher(value.strip()).matches()) {
            return Optional.of(holds + "To drop the spaces around cells, set trim = true.");
        }
        if (new ParsedDateTime(notation).read(Cell.of(value, CellSyntax.BARE))) {
            return Optional.of(holds + "Dates are guessed only from " + FIRST_YEAR + " to " + LAST_YEAR + ".");
        }
        if (OTHER_DATE.matcher(value).matches()) {
            return Optional.of(holds + TimeParsers.FORMAT_HINT);
        }
        if (NumberParsers.hasSeparators(value) && value.matches(".*[, \\u00a0\\u202f].*")) {
            return Optional.of(holds + NumberParsers.SEPARATORS_HINT);
        }
        if (WITH_UNIT.matcher(value).matches()) {
            return Optional.of(holds + "A number can have no unit beside it.");
        }
        return Optional.of(holds + "As a number, that would lose its spelling.")
                .filter(unused -> ODD_NUMBER.matcher(value).matches() && isDelimited);
    }

    private Optional<String> whyMixed(String column) {
        List<AppearanceCount> commonestFirst = appearances.values().stream()
                .sorted(Comparator.comparingLong(counted -> -counted.count))
                .toList();
        AppearanceCount commonest = commonestFirst.get(0);
        AppearanceCount text = appearances.get(Appearance.TEXT);
        if (commonestFirst.size() == 1 || commonest == text || commonest == appearances.get(Appearance.NON_FINITE)) {
            return Optional.empty();
        }
        SampledCell odd = (text == null ? commonestFirst.get(1) : text).example;
        String why = "it holds " + odd + ". Most of its values are like " + commonest.example.shown() + ".";
        if (appearances.keySet().equals(Set.of(Appearance.DATE, Appearance.TIMESTAMP))) {
            return Optional.of(why + " " + adviseDeclaring(column, typeOf(Appearance.TIMESTAMP)));
        }
        return Optional.of(
                text != null && isDelimited && odd.text().length() <= LONGEST_MARKER
                        ? why + " " + notation.adviseNullText(odd.text())
                        : why);
    }
}
