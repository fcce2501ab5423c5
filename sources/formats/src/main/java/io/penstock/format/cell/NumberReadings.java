package io.penstock.format.cell;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.penstock.spi.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The separators under which all the numbers of a column can be read. None is tried until a number needs some. */
final class NumberReadings {
    private static final Pattern SEPARATED = Pattern.compile("[-+]?[\\d,][\\d.,' \\u00a0\\u202f]{0,80}\\d");

    private record Reading(NumberSeparators separators, ParsedNumber number, NumberGuess guess) {
        boolean reads(Cell cell) {
            return number.read(cell) && number.isOrdinary();
        }
    }

    private final ValueNotation notation;
    private final ParsedNumber number;
    private final NumberGuess plain = new NumberGuess();
    private final GroupingEvidence grouping = new GroupingEvidence();

    /** Those that have read each number so far. */
    private List<Reading> readings = new ArrayList<>();

    private @Nullable SampledCell firstSeparated;
    private @Nullable SampledCell firstFraction;
    private @Nullable SampledCell firstNumeral;

    /** The first number such as {@code 2,000}. */
    private @Nullable SampledCell firstInDoubt;

    private boolean hasBareInteger;
    private boolean numeralsMayBeLabels = true;
    private boolean showsPoint;

    NumberReadings(ValueNotation notation) {
        this.notation = notation;
        this.number = new ParsedNumber(notation);
    }

    /** Adds a cell if some separators make a number of it, and says whether any do. */
    boolean add(Cell written, Supplier<String> place) {
        Cell cell = TypesetNumbers.plain(written);
        boolean added = addAscii(cell, place);
        if (added && cell != written) {
            firstNumeral = firstNumeral == null ? SampledCell.of(written, place.get()) : firstNumeral;
            numeralsMayBeLabels = numeralsMayBeLabels && TypesetNumbers.mayBeLabel(written);
        }
        return added;
    }

    private boolean addAscii(Cell cell, Supplier<String> place) {
        if (number.read(cell) && (number.isOrdinary() || cell.token == CellSyntax.NUMBER)) {
            plain.add(number, cell, place);
            grouping.addUngrouped(number);
            if (!number.isWhole()) {
                firstFraction = firstFraction == null ? SampledCell.of(cell, place.get()) : firstFraction;
                showsPoint = showsPoint || (number.fractionDigits > 0 && !GroupedNumber.matches(cell, '.'));
            } else {
                hasBareInteger = true;
            }
        } else if (!addSeparated(cell, place)) {
            return false;
        }

        if (!readings.isEmpty()) {
            readings.removeIf(reading -> !reading.reads(cell));
            readings.forEach(reading -> reading.guess().add(reading.number(), cell, place));
        }
        return true;
    }

    private boolean addSeparated(Cell cell, Supplier<String> place) {
        if (notation.statesSeparators()
                || cell.length() == 0
                || !ParsedNumber.isDigit(cell.byteAt(cell.length() - 1))
                || !SEPARATED.matcher(cell.text()).matches()) {
            return false;
        }
        if (readings.stream().noneMatch(reading -> reading.reads(cell))) {
            List<Reading> fresh =
                    NumberSeparators.IN_USE.stream().map(this::newReading).collect(toCollection(ArrayList::new));
            if (fresh.stream().noneMatch(reading -> reading.reads(cell))) {
                return false;
            }
            if (firstSeparated == null) {
                fresh.removeIf(
                        reading -> firstFraction != null && reading.separators().decimal() != '.');
                readings = fresh;
                firstSeparated = SampledCell.of(cell, place.get());
            }
        }
        if (firstInDoubt == null && GroupedNumber.matches(cell, ',')) {
            firstInDoubt = SampledCell.of(cell, place.get());
        }
        grouping.addGrouped(cell.text());
        return true;
    }

    private Reading newReading(NumberSeparators separators) {
        return new Reading(
                separators, new ParsedNumber(notation.as(ColumnNotation.PLAIN.with(separators))), plain.forSeparated());
    }

    void addSettledPoint() {
        grouping.addSettledPoint();
    }

    void addNonFinite() {
        plain.addNonFinite();
        readings.forEach(reading -> reading.guess().addNonFinite());
    }

    /** The decimal separator, if the numbers leave no doubt of it. */
    Optional<Character> shownDecimalSeparator() {
        if (firstSeparated == null) {
            return Optional.of(notation.decimalSeparator).filter(unused -> showsPoint);
        }
        return doubtfulGrouping().isPresent() ? Optional.empty() : SampleConventions.sole(decimalSeparators());
    }

    /** Whether some number has a decimal comma, and can be no list. */
    boolean provesDecimalComma() {
        return shownDecimalSeparator().equals(Optional.of(',')) && !grouping.mayAllBeLists();
    }

    private Set<Character> decimalSeparators() {
        return readings.stream().map(reading -> reading.separators().decimal()).collect(toSet());
    }

    /** The separator of their groups, if the numbers may as well be lists or codes. */
    private Optional<Character> doubtfulGrouping() {
        return readings.stream()
                .filter(reading -> reading.guess().isAllWhole())
                .map(reading -> reading.separators().thousands())
                .filter(separator -> !grouping.showsQuantities(separator))
                .findFirst();
    }

    /** Adds how the numbers are written, as far as one reading fits them, to the notation of a column of some type. */
    ColumnNotation addTo(ColumnNotation known, DataType type, SampleConventions conventions) {
        ColumnNotation settled = choose(conventions)
                .filter(reading -> !(type.isInteger()
                        && !reading.guess().isAllWhole()
                        && reading.separators().decimal() == ','
                        && decimalSeparators().size() > 1))
                .map(Reading::separators)
                .map(known::with)
                .orElse(known);
        if (firstNumeral != null && !mayBeLabels()) {
            settled = settled.withNumeral(firstNumeral.shown());
        }
        return plain.isPadded() && type.equals(DataType.FLOAT64) ? settled.withPadding() : settled;
    }

    private boolean mayBeLabels() {
        return firstNumeral != null && numeralsMayBeLabels && firstSeparated == null && firstFraction == null;
    }

    private Optional<Reading> choose(SampleConventions conventions) {
        Optional<Character> decimal = SampleConventions.sole(decimalSeparators())
                .filter(own -> own == '.' || conventions.allowDecimalComma())
                .or(() -> decimalSeparators().size() > 1 ? borrowedFrom(conventions) : Optional.empty())
                .or(() -> Optional.of('.')
                        .filter(unused -> readings.stream()
                                .allMatch(reading -> reading.guess().isAllWhole())));
        return readings.stream()
                .filter(reading ->
                        decimal.equals(Optional.of(reading.separators().decimal())))
                .findFirst();
    }

    /** Beside {@code 15}, {@code 2,000} is too likely to be whole for another column's commas alone to make it 2. */
    private Optional<Character> borrowedFrom(SampleConventions conventions) {
        return conventions
                .decimalSeparator()
                .filter(shown -> shown == '.' || !hasBareInteger || conventions.expectDecimalComma());
    }

    /** With no semicolons to vouch for decimal commas, {@code 1,2} may be a pair of ids, and {@code 3,4} beside {@code 3,40} two lists. */
    private boolean mayBeLists(SampleConventions conventions) {
        return conventions.speakAgainst(',')
                && choose(conventions)
                        .filter(reading -> reading.separators().decimal() == ','
                                && (reading.guess().padsUnevenly()
                                        || (grouping.mayAllBeLists() && !conventions.proveDecimalComma())))
                        .isPresent();
    }

    /** A number that some separators would misread, if the others, or else the delimiter, speak against those. */
    Optional<SampledCell> misreadBy(NumberSeparators settled, SampleConventions conventions) {
        Set<Character> own = decimalSeparators();
        return Optional.ofNullable(firstInDoubt)
                .filter(unused -> own.size() > 1
                        ? conventions.speakAgainst(settled.decimal())
                        : own.size() == 1 && !own.contains(settled.decimal()));
    }

    DataType type(SampleConventions conventions) {
        if (mayBeLabels()) {
            return DataType.TEXT;
        }
        if (firstSeparated == null) {
            return plain.type();
        }
        return choose(conventions)
                .filter(unused -> doubtfulGrouping().isEmpty() && !mayBeLists(conventions))
                .map(reading -> reading.guess().type())
                .orElse(DataType.TEXT);
    }

    /** Why the type is text. */
    String whyText(String column, SampleConventions conventions) {
        if (mayBeLabels()) {
            return "it holds " + firstNumeral + ", which may be a negative number or a label.";
        }
        if (firstSeparated == null) {
            return plain.whyText(column);
        }
        String holds = "it holds " + firstSeparated;
        if (readings.isEmpty()) {
            return holds + (firstFraction == null ? "" : " and " + firstFraction)
                    + ", and no one pair of separators fits all its numbers.";
        }
        Cell example = Cell.of(firstSeparated.text(), CellSyntax.BARE);
        if (doubtfulGrouping().equals(Optional.of(','))) {
            return holds + ", which may be a list. "
                    + (GroupedNumber.matches(example, ',')
                            ? GroupedNumber.ambiguity(example, ',').hint()
                            : "If it is a number, set thousands-separator = \",\".");
        }
        if (doubtfulGrouping().isPresent()) {
            return holds + ", which may be a code. " + TypeGuess.adviseDeclaring(column, DataType.INT64);
        }
        if (mayBeLists(conventions)) {
            return holds + ", which may be a list. If it is a number, set decimal-separator = \",\".";
        }
        if (decimalSeparators().size() > 1 && GroupedNumber.matches(example, ',')) {
            UnparsableCellException ambiguity = GroupedNumber.ambiguity(example, ',');
            return holds + ", which " + ambiguity.getMessage() + ". " + ambiguity.hint();
        }
        return choose(conventions)
                .map(reading -> reading.guess().whyText(column))
                .orElse(
                        holds
                                + ", while another column has decimal points. If it is a number, set decimal-separator = \",\".");
    }
}
