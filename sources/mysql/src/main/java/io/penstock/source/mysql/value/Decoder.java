package io.penstock.source.mysql.value;

import io.penstock.source.mysql.table.ColumnType;
import io.penstock.source.mysql.table.Family;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Reads the cells of one column. A cell that has no exact value fails with an {@link IllegalArgumentException} whose
 * message reads on from "holds".
 */
public final class Decoder {
    private static final BigInteger TWO_TO_THE_64TH = BigInteger.ONE.shiftLeft(Long.SIZE);

    private static final int SRID_BYTES = 4;

    private final DataType type;
    private final Function<byte[], Object> fromText;
    private final Function<Object, Object> fromLog;

    private Decoder(DataType type, Function<byte[], Object> fromText, Function<Object, Object> fromLog) {
        this.type = type;
        this.fromText = fromText;
        this.fromLog = fromLog;
    }

    /** Fails with an {@link IllegalArgumentException} if the type's character set cannot be read. */
    public static Decoder of(ColumnType type) {
        int scale = type.scale();
        return switch (type.family()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
                type.unsigned() ? unsigned(type.family().integerBits()) : signed(type.family());
            case BIT -> unsigned((int) type.length());
            case YEAR -> unsigned(Short.SIZE);
            case DECIMAL ->
                new Decoder(
                        DataType.decimal((int) type.length(), scale),
                        text -> Digits.decimal(text, scale),
                        cell -> ((BigDecimal) cell).setScale(scale));
            case FLOAT -> new Decoder(DataType.FLOAT32, text -> (float) Digits.real(text), cell -> cell);
            case DOUBLE -> new Decoder(DataType.FLOAT64, Digits::real, cell -> cell);
            case DATE ->
                new Decoder(
                        DataType.DATE,
                        text -> Temporals.date(Temporals.pack(text)),
                        cell -> Temporals.date((Long) cell));
            case DATETIME ->
                new Decoder(
                        DataType.timestamp(scale),
                        text -> Temporals.dateTime(Temporals.pack(text)),
                        cell -> Temporals.dateTime((Long) cell));
            case TIMESTAMP ->
                new Decoder(
                        DataType.instant(scale),
                        text -> Temporals.dateTime(Temporals.pack(text)).toInstant(ZoneOffset.UTC),
                        cell -> Temporals.instant((Long) cell));
            case TIME -> new Decoder(DataType.time(scale), Temporals::time, cell -> Temporals.time((long) cell));
            case CHAR, VARCHAR, TEXT -> type.holdsBytes() ? bytes(type) : text(type);
            case ENUM -> labelled(DataType.ENUM, index -> label(type.labels(), index));
            case SET -> labelled(DataType.TEXT, bits -> members(type.labels(), bits));
            case JSON ->
                new Decoder(DataType.JSON, Encodings.reader("utf8mb4")::apply, cell -> JsonText.of((byte[]) cell));
            case GEOMETRY ->
                stored(
                        DataType.BYTES,
                        bytes -> Bytes.wrap(
                                Arrays.copyOfRange(bytes, Math.min(SRID_BYTES, bytes.length), bytes.length)));
            case UUID ->
                stored(DataType.UUID, bytes -> {
                    ByteBuffer halves = ByteBuffer.wrap(padded(type, bytes));
                    return new UUID(halves.getLong(), halves.getLong());
                });
            case INET4 -> stored(DataType.TEXT, bytes -> Addresses.version4(padded(type, bytes), 0));
            case INET6 -> stored(DataType.TEXT, bytes -> Addresses.version6(padded(type, bytes)));
        };
    }

    /** What to select, in UTC and with no conversion of character sets, to get the text that {@link #fromText} reads. */
    public static String selection(ColumnType type, String quotedColumn) {
        return switch (type.family()) {
            // By itself a FLOAT is printed with six digits, and a DOUBLE(m,d) with d.
            case FLOAT, DOUBLE -> quotedColumn + " * 1e0";
            case BIT, ENUM, SET -> "CAST(" + quotedColumn + " AS UNSIGNED)";
            case UUID, INET4, INET6 ->
                "CAST(" + quotedColumn + " AS BINARY(" + type.family().fixedBytes() + "))";
            default -> quotedColumn;
        };
    }

    public DataType type() {
        return type;
    }

    public Object fromText(byte[] text) {
        return fromText.apply(text);
    }

    /** Reads a cell in the form that {@link io.penstock.source.mysql.log.Images.Split} describes. */
    public Object fromLog(Object cell) {
        return fromLog.apply(cell);
    }

    /** For a type whose bytes are the same in a result and in the log. */
    private static Decoder stored(DataType type, Function<byte[], Object> reader) {
        return new Decoder(type, reader, cell -> reader.apply((byte[]) cell));
    }

    /** The log leaves out the zeros at the end of a BINARY. */
    private static byte[] padded(ColumnType type, byte[] bytes) {
        return Arrays.copyOf(
                bytes,
                type.family() == Family.CHAR
                        ? (int) type.length()
                        : type.family().fixedBytes());
    }

    private static Decoder signed(Family family) {
        DataType type = switch (family) {
            case TINYINT -> DataType.INT8;
            case SMALLINT -> DataType.INT16;
            case BIGINT -> DataType.INT64;
            default -> DataType.INT32;
        };
        return new Decoder(type, Digits::integer, cell -> cell);
    }

    private static Decoder unsigned(int bits) {
        if (bits > Integer.SIZE) {
            return new Decoder(DataType.UINT64, text -> wide(Digits.integer(text)), cell -> wide((Long) cell));
        }
        long mask = (1L << bits) - 1;
        DataType type = bits <= Byte.SIZE ? DataType.UINT8 : bits <= Short.SIZE ? DataType.UINT16 : DataType.UINT32;
        return new Decoder(type, Digits::integer, cell -> (Long) cell & mask);
    }

    static BigInteger wide(long bits) {
        return bits >= 0 ? BigInteger.valueOf(bits) : BigInteger.valueOf(bits).add(TWO_TO_THE_64TH);
    }

    private static Decoder text(ColumnType type) {
        return stored(DataType.TEXT, Encodings.reader(type.charset())::apply);
    }

    private static Decoder bytes(ColumnType type) {
        return stored(
                DataType.BYTES, type.family() == Family.CHAR ? bytes -> Bytes.wrap(padded(type, bytes)) : Bytes::wrap);
    }

    private static Decoder labelled(DataType type, LongFunction<String> labels) {
        return new Decoder(type, text -> labels.apply(Digits.integer(text)), cell -> labels.apply((Long) cell));
    }

    private static String label(List<String> labels, long number) {
        if (number > labels.size()) {
            throw new IllegalArgumentException("label number " + number + ", which its definition lacks");
        }
        // Outside strict mode, the server stores 0 for text that is no label.
        return number == 0 ? "" : labels.get((int) number - 1);
    }

    private static String members(List<String> labels, long bits) {
        StringBuilder text = new StringBuilder();
        for (long left = bits; left != 0; left &= left - 1) {
            text.append(text.isEmpty() ? "" : ",").append(label(labels, Long.numberOfTrailingZeros(left) + 1L));
        }
        return text.toString();
    }
}
