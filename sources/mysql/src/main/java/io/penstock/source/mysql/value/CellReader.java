package io.penstock.source.mysql.value;

import io.penstock.source.mysql.table.ColumnType;
import java.nio.ByteBuffer;

/** Reads one column's cells from the bytes of a row event. It fails as a {@link Decoder} does, after passing the cell. */
@FunctionalInterface
interface CellReader {
    Object read(ByteBuffer in);

    /** The common types go straight to their values. The others take the decoder's way, from a number or a copy. */
    static CellReader of(LoggedColumn stored, ColumnType type) {
        Decoder decoder = Decoder.of(type);
        int size = stored.size();
        int scale = stored.scale();
        return switch (stored.family()) {
            case TINYINT -> type.unsigned() ? in -> in.get() & 0xFFL : in -> (long) in.get();
            case SMALLINT -> type.unsigned() ? in -> (long) in.getChar() : in -> (long) in.getShort();
            case MEDIUMINT ->
                type.unsigned() ? in -> Binary.littleEndian(in, 3) : in -> in.getChar() | (long) in.get() << Short.SIZE;
            case INT -> type.unsigned() ? in -> Integer.toUnsignedLong(in.getInt()) : in -> (long) in.getInt();
            case BIGINT -> type.unsigned() ? in -> Decoder.wide(in.getLong()) : ByteBuffer::getLong;
            case DECIMAL -> new Decimals(size, scale)::read;
            case FLOAT -> ByteBuffer::getFloat;
            case DOUBLE -> ByteBuffer::getDouble;
            case BIT -> in -> decoder.fromLog(Binary.bigEndian(in, size));
            case ENUM, SET -> in -> decoder.fromLog(Binary.littleEndian(in, size));
            case YEAR -> in -> Temporals.readYear(in);
            case DATE -> in -> Temporals.date(Temporals.readDate(in));
            case TIME -> in -> Temporals.time(Temporals.readTime(in, scale));
            case DATETIME -> in -> Temporals.dateTime(Temporals.readDateTime(in, scale));
            case TIMESTAMP -> in -> Temporals.instant(Temporals.readTimestamp(in, scale));
            default ->
                Encodings.isUtf8(type.charset())
                        ? in -> utf8(in, (int) Binary.littleEndian(in, size))
                        : in -> decoder.fromLog(Binary.bytes(in, (int) Binary.littleEndian(in, size)));
        };
    }

    private static String utf8(ByteBuffer in, int length) {
        return Encodings.utf8(in.array(), in.arrayOffset() + Binary.skip(in, length), length);
    }
}
