package io.penstock.format.debezium;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.CellSyntax;
import io.penstock.format.cell.JsonCells;
import io.penstock.format.cell.UnparsableCellException;
import io.penstock.format.cell.ValueParser;
import io.penstock.format.text.FieldTyping;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values of envelopes that have no schemas. Given a column's type in the database, it undoes Debezium's encoding. */
final class DeclaredValues implements Function<InputColumn, ValueParser> {
    /** How the connector's {@code decimal.handling.mode} writes a decimal as a string. */
    enum Decimals {
        PRECISE,
        STRING
    }

    static final Option<Decimals> DECIMALS = Option.choice(
            "decimal-handling",
            Decimals.class,
            "The connector's decimal.handling.mode, for envelopes with no schemas. By default, a decimal that could be either is an error.");

    private static final Pattern DIGITS = Pattern.compile("\\d+|Infinity");

    /** The converter pads it to a multiple of four characters. */
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");

    /** A NUMERIC with no fixed scale. JSON that a column holds comes as a string, and so never looks like this. */
    private static final Pattern SCALE_AND_VALUE =
            Pattern.compile("\\{(\"scale\":-?\\d+,\"value\":\"[\\w+/=]+\"|\"value\":\"[\\w+/=]+\",\"scale\":-?\\d+)}");

    private final @Nullable Decimals decimals;
    private final Function<InputColumn, ValueParser> ordinary;
    private boolean microTimes;

    DeclaredValues(Settings settings, FieldTyping typing) {
        this.decimals = settings.find(DECIMALS).orElse(null);
        this.ordinary = typing.parsers();
    }

    /** MySQL's and MariaDB's connectors count every time of day in microseconds. The others go by its precision. */
    void writtenBy(String connector) {
        microTimes = connector.equals("mysql") || connector.equals("mariadb");
    }

    @Override
    public ValueParser apply(InputColumn column) {
        ValueParser parser = ordinary.apply(column);
        DataType type = column.column().type();
        if (column.basis() != InputColumn.Basis.DECLARED) {
            return cell -> parser.parse(withPlainDecimals(cell, type, false));
        }
        ConnectType encoded = ConnectType.plain(type);
        return switch (type.kind()) {
            case TIME -> {
                ConnectType micro = ConnectType.plain(DataType.time(6));
                yield cell -> cell.token() == CellSyntax.NUMBER
                        ? (microTimes ? micro : encoded).read(cell)
                        : parser.parse(cell);
            }
            case DATE, TIMESTAMP -> cell -> cell.token() == CellSyntax.NUMBER ? encoded.read(cell) : parser.parse(cell);
            case BYTES, JSON -> cell -> cell.token() == CellSyntax.STRING ? encoded.read(cell) : parser.parse(cell);
            default -> cell -> parser.parse(withPlainDecimals(cell, type, true));
        };
    }

    /** The cell with digits in place of each decimal that can be recognised. */
    private Cell withPlainDecimals(Cell cell, DataType type, boolean isDeclared) {
        if (cell.token() == CellSyntax.NESTED && cell.byteAt(0) == '[') {
            return withPlainElements(
                    cell, type.kind() == DataType.Kind.ARRAY ? type.element() : DataType.JSON, isDeclared);
        }
        if (cell.token() == CellSyntax.NESTED
                && SCALE_AND_VALUE.matcher(cell.text()).matches()) {
            return digitsOf((BigDecimal)
                    ConnectType.plain(DataType.UNBOUNDED_DECIMAL).reader().apply(cell));
        }
        if (cell.token() != CellSyntax.STRING || !type.isNumber() || !isBase64(cell.text())) {
            return cell;
        }
        // Only a declared scale is known to be the database's, and Base64 means nothing without that.
        if (!isDeclared || type.kind() != DataType.Kind.DECIMAL || type.precision() == 0) {
            throw new UnparsableCellException(
                    "is a decimal in Base64",
                    "Declare the column in columns as decimal(precision,scale), as the database has it.");
        }
        return digitsOf(ConnectType.decimal(cell, type.scale()));
    }

    private Cell withPlainElements(Cell array, DataType element, boolean isDeclared) {
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (Cell part : JsonCells.parts(array).values()) {
            Cell plain = withPlainDecimals(part, element, isDeclared);
            text.add(plain.token() == CellSyntax.STRING ? JsonCells.quoted(plain.text()) : plain.text());
        }
        return Cell.of(text.toString(), CellSyntax.NESTED);
    }

    private static Cell digitsOf(BigDecimal value) {
        return Cell.of(value.toPlainString(), CellSyntax.NUMBER);
    }

    private boolean isBase64(String text) {
        if (decimals == Decimals.STRING
                || text.length() % 4 != 0
                || !BASE64.matcher(text).matches()) {
            return false;
        }
        if (decimals == null && DIGITS.matcher(text).matches()) {
            throw new UnparsableCellException(
                    "could be digits or Base64", "Set decimal-handling to the connector's decimal.handling.mode.");
        }
        return true;
    }
}
