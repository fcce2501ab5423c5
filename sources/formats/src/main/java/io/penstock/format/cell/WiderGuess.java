package io.penstock.format.cell;

import io.penstock.spi.format.InputColumn;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.UnrepresentableValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Widens a guessed column for a value that the sample did not foresee, where no value so far would change. */
public final class WiderGuess {
    /** A float is not among these: it could not hold every integer that has been loaded. */
    private static final List<DataType> NUMBERS = List.of(DataType.decimal(38, 18), DataType.decimal(76, 38));

    private static final int INTEGER_DIGITS = 20;

    private WiderGuess() {}

    /** The column with the narrowest wider type that takes the cell; empty if there is none, or the type was not guessed. */
    public static Optional<InputColumn> toHold(InputColumn column, Cell cell, ValueNotation notation) {
        if (column.basis() != InputColumn.Basis.GUESSED) {
            return Optional.empty();
        }
        return widerThan(column.column().type())
                .map(type ->
                        column.as(Column.of(column.name(), type, column.column().isNullable())))
                .filter(wider -> takes(wider, cell, notation))
                .findFirst();
    }

    /**
     * What a guessed array or map holds for a value of another shape, which is its JSON. No target can turn the loaded values into JSON exactly, so the column
     * keeps its type. Empty for any other column.
     */
    public static Optional<UnrepresentableValue> misfitOf(InputColumn column, Cell cell) {
        return column.basis() == InputColumn.Basis.GUESSED
                        && column.column().type().isContainer()
                ? Optional.of(UnrepresentableValue.printed(
                        cell.token == CellSyntax.STRING ? JsonCells.quoted(cell.text()) : cell.text()))
                : Optional.empty();
    }

    private static Stream<DataType> widerThan(DataType type) {
        Stream<Integer> fractions = Stream.of(3, 6, 9).filter(digits -> digits > type.precision());
        return switch (type.kind()) {
            case INT64, UINT64 -> decimalsAbove(INTEGER_DIGITS, 0);
            case DECIMAL -> decimalsAbove(type.precision() - type.scale(), type.scale());
            case TIMESTAMP -> fractions.map(DataType::timestamp);
            case INSTANT -> fractions.map(digits -> DataType.instant(digits, type.zone()));
            case ARRAY -> widerElements(type).map(DataType::array);
            case MAP -> widerElements(type).map(values -> DataType.map(type.key(), values));
            default -> Stream.empty();
        };
    }

    /** An object that the sample showed with integers alone may well gain a member that is text. */
    private static Stream<DataType> widerElements(DataType container) {
        DataType element = container.element();
        return Stream.concat(
                widerThan(element),
                Stream.of(DataType.TEXT).filter(text -> element.isInteger() || element.equals(DataType.BOOLEAN)));
    }

    private static Stream<DataType> decimalsAbove(int wholeDigits, int scale) {
        return Stream.concat(Stream.of(DataType.decimal(Math.max(38, scale), scale)), NUMBERS.stream())
                .filter(type -> type.scale() >= scale && type.precision() - type.scale() >= wholeDigits);
    }

    private static boolean takes(InputColumn column, Cell cell, ValueNotation notation) {
        try {
            new ColumnParser(column, notation).parse(cell);
            return true;
        } catch (UnparsableCellException unparsable) {
            return false;
        }
    }
}
