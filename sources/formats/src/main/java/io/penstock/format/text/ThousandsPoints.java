package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.ColumnNotation;
import io.penstock.format.cell.GroupedNumber;
import io.penstock.format.cell.UnparsableCellException;
import io.penstock.spi.PenstockException;
import io.penstock.spi.format.InputColumn;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Settles whether {@code 2.000} is 2 or 2000 in one input, where the user has not said. The input is surveyed only once it
 * has shown such a number. Any thread may ask.
 */
final class ThousandsPoints {
    /** For an input whose separators the user has stated. */
    static final ThousandsPoints NONE = new ThousandsPoints(null, null);

    private final @Nullable Supplier<SeparatorSurvey> surveyor;
    private volatile @Nullable SeparatorSurvey survey;

    /** The separator that the syntax of the current message suggests. Null for a file. */
    private final @Nullable Supplier<RecordScanner.Separator> ofMessage;

    private ThousandsPoints(
            @Nullable Supplier<SeparatorSurvey> surveyor, @Nullable Supplier<RecordScanner.Separator> ofMessage) {
        this.surveyor = surveyor;
        this.ofMessage = ofMessage;
    }

    static ThousandsPoints ofFile(Supplier<SeparatorSurvey> surveyor) {
        return new ThousandsPoints(surveyor, null);
    }

    /**
     * A restart surveys other messages, so their survey serves only to guess types, which are saved. A value depends on nothing
     * but its own message and its column's type.
     */
    static ThousandsPoints ofMessages(SeparatorSurvey survey, Supplier<RecordScanner.Separator> ofMessage) {
        return new ThousandsPoints(() -> survey, ofMessage);
    }

    /** Whether the cells of a column must be {@linkplain #settle settled}. */
    boolean concerns(InputColumn column) {

        return surveyor != null && column.column().type().isNumber();
    }

    /**
     * An ambiguous cell as its column is to parse it.
     *
     * @throws PenstockException with no place, if the input does not settle it
     */
    Cell settle(String field, InputColumn column, Cell cell) {
        return switch (judge(field, column, cell)) {
            case FRACTION -> cell;
            case THOUSANDS -> GroupedNumber.ungrouped(cell, '.');
            case UNCLEAR -> {
                UnparsableCellException ambiguity = GroupedNumber.ambiguity(cell, '.');
                throw PenstockException.data(
                                "In column " + Cell.show(column.name()) + ", " + cell + " " + ambiguity.getMessage())
                        .remedy(ambiguity.hint());
            }
        };
    }

    /** Whether a guess of its type is to take a cell's point for a separator of thousands. An unclear one counts, since a guessed integer can still widen. */
    boolean groupsThousands(String field, Cell cell) {
        return cell.token().isUntyped()
                && GroupedNumber.matches(cell, '.')
                && judge(field, cell, false) != SeparatorSurvey.Verdict.FRACTION;
    }

    private SeparatorSurvey.Verdict judge(String field, InputColumn column, Cell cell) {
        SeparatorSurvey.Verdict verdict = judgeByInput(field, column, cell);
        if (!ColumnNotation.of(column).hasDecimalComma()) {
            return verdict;
        }
        // An input that shows a decimal point contradicts the column's sample.
        return verdict == SeparatorSurvey.Verdict.FRACTION
                ? SeparatorSurvey.Verdict.UNCLEAR
                : SeparatorSurvey.Verdict.THOUSANDS;
    }

    private SeparatorSurvey.Verdict judgeByInput(String field, InputColumn column, Cell cell) {
        boolean isInteger = column.column().type().isInteger();
        if (ofMessage == null) {
            return judge(field, cell, isInteger && column.basis() != InputColumn.Basis.GUESSED);
        }
        return !isInteger && ofMessage.get() == RecordScanner.Separator.POINT
                ? SeparatorSurvey.Verdict.FRACTION
                : SeparatorSurvey.Verdict.UNCLEAR;
    }

    private SeparatorSurvey.Verdict judge(String field, Cell cell, boolean mustBeWhole) {
        if (surveyor == null) {
            return SeparatorSurvey.Verdict.FRACTION;
        }
        SeparatorSurvey known = survey;
        return (known == null ? surveyOnce(surveyor) : known).judge(field, cell, mustBeWhole);
    }

    private synchronized SeparatorSurvey surveyOnce(Supplier<SeparatorSurvey> making) {
        SeparatorSurvey known = survey;
        if (known == null) {
            known = making.get();
            survey = known;
        }
        return known;
    }
}
