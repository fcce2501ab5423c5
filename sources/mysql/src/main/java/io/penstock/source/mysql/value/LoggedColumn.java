package io.penstock.source.mysql.value;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.penstock.source.mysql.table.ColumnDefinition;
import io.penstock.source.mysql.table.Family;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * How the log stores the cells of a column.
 *
 * @param family TEXT for every kind of string
 * @param size the digits of a DECIMAL; the bytes of a BIT, ENUM or SET; the bytes of the length before a string; otherwise 0
 * @param scale the digits after the point, of a DECIMAL or a second
 */
public record LoggedColumn(Family family, int size, int scale) {
    private static final int LONGEST_SHORT_STRING = 255;
    /** The bits of a CHAR's type code that are cleared to hold the top of its length. */
    private static final int LENGTH_BITS = 0x30;

    /** Reads what a table map's metadata says of a column with this type code. Null for a type that cannot be read. */
    public static @Nullable LoggedColumn read(int code, ByteBuffer metadata) {
        return switch (requireNonNullElse(ColumnType.byCode(code), ColumnType.NULL)) {
            case TINY -> plain(Family.TINYINT);
            case SHORT -> plain(Family.SMALLINT);
            case INT24 -> plain(Family.MEDIUMINT);
            case LONG -> plain(Family.INT);
            case LONGLONG -> plain(Family.BIGINT);
            case YEAR -> plain(Family.YEAR);
            case DATE -> plain(Family.DATE);
            case FLOAT, DOUBLE -> plain(metadata.get() == Float.BYTES ? Family.FLOAT : Family.DOUBLE);
            case NEWDECIMAL -> new LoggedColumn(Family.DECIMAL, metadata.get(), metadata.get());
            case BIT -> new LoggedColumn(Family.BIT, Binary.bytesFor(metadata.get()) + metadata.get(), 0);
            case TIME_V2 -> new LoggedColumn(Family.TIME, 0, metadata.get());
            case DATETIME_V2 -> new LoggedColumn(Family.DATETIME, 0, metadata.get());
            case TIMESTAMP_V2 -> new LoggedColumn(Family.TIMESTAMP, 0, metadata.get());
            case JSON -> new LoggedColumn(Family.JSON, metadata.get(), 0);
            case GEOMETRY -> new LoggedColumn(Family.GEOMETRY, metadata.get(), 0);
            case BLOB -> new LoggedColumn(Family.TEXT, metadata.get(), 0);
            case VARCHAR -> string(metadata.getChar() > LONGEST_SHORT_STRING);
            case STRING -> fixed(metadata.get() & 0xFF, metadata.get() & 0xFF);
            default -> null;
        };
    }

    private static LoggedColumn plain(Family family) {
        return new LoggedColumn(family, 0, 0);
    }

    private static LoggedColumn string(boolean isLong) {
        return new LoggedColumn(Family.TEXT, isLong ? 2 : 1, 0);
    }

    private static LoggedColumn fixed(int realCode, int bytes) {
        if (realCode == ColumnType.ENUM.getCode()) {
            return new LoggedColumn(Family.ENUM, bytes, 0);
        }
        return realCode == ColumnType.SET.getCode()
                ? new LoggedColumn(Family.SET, bytes, 0)
                : string((realCode & LENGTH_BITS) != LENGTH_BITS);
    }

    /** Whether a column of this definition is stored so. */
    public boolean matches(ColumnDefinition column) {
        Family known = column.type().family();
        return switch (family) {
            case TEXT -> known.isString() || known.fixedBytes() > 0;
            case DECIMAL ->
                known == family
                        && size == column.type().length()
                        && scale == column.type().scale();
            case TIME, DATETIME, TIMESTAMP ->
                known == family && scale == column.type().scale();
            default -> known == family;
        };
    }
}
