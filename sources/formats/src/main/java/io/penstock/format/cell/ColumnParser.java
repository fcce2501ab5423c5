package io.penstock.format.cell;

import io.penstock.spi.event.PlainSpelling;
import io.penstock.spi.event.VectorBuilder;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the cells of one column. It holds scratch state, so it serves one reader. */
public final class ColumnParser implements ValueParser {
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int UNTYPED = SplitCells.syntaxes(CellSyntax.BARE, CellSyntax.QUOTED, CellSyntax.ESCAPED);
    private static final int NUMBER = SplitCells.syntaxes(CellSyntax.NUMBER);
    private static final int STRING = SplitCells.syntaxes(CellSyntax.STRING);

    /** For a type whose vectors hold a cell's bytes as they are. */
    private record Verbatim(Function<Cell, Object> value) implements ValueParser {
        @Override
        public Object parse(Cell cell) {
            return value.apply(cell);
        }

        @Override
        public void parseInto(Cell cell, VectorBuilder vector) {
            cell.addTo(vector);
        }
    }

    private final ValueNotation notation;
    private final boolean guessed;
    private final boolean nullable;
    private final boolean textual;
    private final ValueParser parser;
    private final @Nullable PlainSpelling plain;

    /** Those in which a plain spelling has its plain meaning. */
    private final int plainSyntaxes;

    public ColumnParser(InputColumn column, ValueNotation stated) {
        DataType type = column.column().type();
        this.notation = stated.as(ColumnNotation.of(column));
        this.guessed = column.basis() == InputColumn.Basis.GUESSED;
        this.nullable = column.column().isNullable();
        this.textual = EnumSet.of(DataType.Kind.TEXT, DataType.Kind.ENUM, DataType.Kind.BYTES)
                .contains(type.kind());
        this.parser = parserOf(type);
        this.plain = plainSpellingOf(type).filter(notation::hasNoNullTextIn).orElse(null);
        this.plainSyntaxes = guessed && type.isNumber() ? UNTYPED | NUMBER : UNTYPED | NUMBER | STRING;
    }

    private Optional<PlainSpelling> plainSpellingOf(DataType type) {
        if (!type.isNumber() && !notation.datePatterns.isEmpty()) {
            return Optional.empty();
        }
        return type.kind() == DataType.Kind.INSTANT
                        && !guessed
                        && type.zone().normalized().equals(ZoneOffset.UTC)
                ? Optional.of(PlainSpelling.ofUtcInstants(type.precision()))
                : PlainSpelling.of(type, notation.decimalSeparator);
    }

    @Override
    public int parsePlain(SplitCells cells, int from, int to, VectorBuilder vector) {
        if (textual) {
            return copyText(cells, from, to, vector);
        }
        return plain == null ? from : parsePlain(plain, cells, from, to, vector);
    }

    private int parsePlain(PlainSpelling spelling, SplitCells cells, int from, int to, VectorBuilder vector) {
        int index = from;
        for (; index < to && cells.isIn(index, plainSyntaxes); index += cells.width()) {
            byte[] text = cells.bytes(index);
            int start = cells.from(index);
            int end = cells.to(index);
            if (GroupedNumber.mayMatch(text, start, end) || !spelling.addTo(vector, text, start, end)) {
                break;
            }
        }
        return index;
    }

    private int copyText(SplitCells cells, int from, int to, VectorBuilder vector) {
        int index = from;
        for (; index < to && cells.isIn(index, plainSyntaxes); index += cells.width()) {
            byte[] text = cells.bytes(index);
            int start = cells.from(index);
            int end = cells.to(index);
            if (notation.isNullText(text, start, end)) {
                break;
            }
            vector.addBytes(text, start, end - start);
        }
        return index;
    }

    @Override
    public @Nullable Object parse(Cell cell) {
        return isNull(cell) ? null : parser.parse(cell);
    }

    @Override
    public void parseInto(Cell cell, VectorBuilder vector) {
        if (isNull(cell)) {
            vector.add(null);
        } else {
            parser.parseInto(cell, vector);
        }
    }

    private boolean isNull(Cell cell) {
        if (!textual && !guessed) {
            cell.trim();
        }
        if (!(textual ? notation.isNullAsText(cell) : notation.isNull(cell))) {
            return false;
        }
        if (nullable || (textual && cell.length() == 0)) {
            return nullable;
        }
        throw new UnparsableCellException(
                "stands for NULL, which the column does not allow", "To keep it, make the column Nullable.");
    }

    private ValueParser parserOf(DataType type) {
        NumberParsers numbers = new NumberParsers(notation, guessed);
        TimeParsers times = new TimeParsers(notation, guessed);
        return switch (type.kind()) {
            case BOOLEAN -> this::parseBoolean;
            case INT8 -> numbers.integer(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case INT16 -> numbers.integer(Short.MIN_VALUE, Short.MAX_VALUE);
            case INT32 -> numbers.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
            case INT64 -> numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE);
            case UINT8 -> numbers.integer(0, 0xFF);
            case UINT16 -> numbers.integer(0, 0xFFFF);
            case UINT32 -> numbers.integer(0, 0xFFFF_FFFFL);
            case UINT64 -> numbers.unsigned64();
            case DECIMAL -> numbers.decimal(type.precision(), type.scale());
            case FLOAT32 -> numbers.float32();
            case FLOAT64 -> numbers.float64();
            case TEXT, ENUM -> new Verbatim(Cell::text);
            case BYTES -> new Verbatim(cell -> Bytes.ofUtf8(cell.text()));
            case UUID -> cell -> parseUuid(cell.text());
            case DATE -> times.orEpoch(type, times.date());
            case TIME -> TimeParsers.time(type.precision());
            case TIMESTAMP -> times.orEpoch(type, times.timestamp(type.precision()));
            case INSTANT -> times.orEpoch(type, times.instant(type.precision(), type.zone()));
            case JSON -> NestedParsers.json();
            case ARRAY -> refusingStrings(NestedParsers.array(parserOf(type.element())));
            case MAP -> refusingStrings(NestedParsers.map(parserOf(type.key()), parserOf(type.element())));
        };
    }

    /** In a guessed column, a JSON string that spells an array is still a string. */
    private ValueParser refusingStrings(ValueParser containers) {
        return cell -> {
            if (guessed && cell.token == CellSyntax.STRING) {
                throw new UnparsableCellException("is a JSON string, not an array or object");
            }
            return containers.parse(cell);
        };
    }

    private Boolean parseBoolean(Cell cell) {
        if (guessed && cell.token == CellSyntax.STRING) {
            throw new UnparsableCellException("is a JSON string, not true or false");
        }
        if (cell.isWord("true") || (!guessed && isAnyOf(cell, "1", "t", "y", "yes"))) {
            return true;
        }
        if (cell.isWord("false") || (!guessed && isAnyOf(cell, "0", "f", "n", "no"))) {
            return false;
        }
        throw new UnparsableCellException("is not true or false");
    }

    private static boolean isAnyOf(Cell cell, String digit, String letter, String initial, String word) {
        return cell.isWord(digit) || cell.isWord(letter) || cell.isWord(initial) || cell.isWord(word);
    }

    public static UUID parseUuid(String text) {
        // UUID.fromString alone would take "1-2-3-4-5".
        if (!UUID_TEXT.matcher(text).matches()) {
            throw new UnparsableCellException("is not a UUID");
        }
        return UUID.fromString(text);
    }
}
