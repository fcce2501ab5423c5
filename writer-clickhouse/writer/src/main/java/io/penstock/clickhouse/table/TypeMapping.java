package io.penstock.clickhouse.table;

import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.spi.type.DataType;
import java.time.ZoneId;
import java.util.UUID;

/** Which ClickHouse type a logical type gets, and back. */
public final class TypeMapping {
    private static final int MAX_DECIMAL_DIGITS = 76;
    private static final int MAX_INTEGER_DIGITS = 78;

    private TypeMapping() {}

    /** The type that holds every value of a logical one, within the years that ClickHouse knows. */
    public static ColumnType toClickHouse(DataType type, boolean nullable) {
        String text = switch (type.kind()) {
            case BOOLEAN -> "Bool";
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
                type.kind().name().replace("INT", "Int");
            case DECIMAL ->
                type.precision() == 0 || type.precision() > MAX_DECIMAL_DIGITS
                        ? "String"
                        : "Decimal(" + type.precision() + ", " + type.scale() + ")";
            case FLOAT32 -> "Float32";
            case FLOAT64 -> "Float64";
            case TEXT, JSON, BYTES, TIME -> "String";
            case ENUM -> "LowCardinality(String)";
            case UUID -> "UUID";
            case DATE -> "Date32";
            case TIMESTAMP, INSTANT -> "DateTime64(" + type.precision() + ", 'UTC')";
            case ARRAY -> "Array(" + toClickHouse(type.element(), !type.equals(DataType.VECTOR)) + ")";
            case MAP -> "Map(" + toClickHouse(type.key(), false) + ", " + toClickHouse(type.element(), true) + ")";
        };
        return ColumnType.parse(text).withNullable(nullable);
    }

    /** The logical type to read untyped input as. What has no counterpart is read as text, which the encoder parses. */
    public static DataType toLogical(ColumnType type, ZoneId serverZone) {
        return switch (type.name()) {
            case "Bool" -> DataType.BOOLEAN;
            case "Int8" -> DataType.INT8;
            case "Int16" -> DataType.INT16;
            case "Int32" -> DataType.INT32;
            case "Int64" -> DataType.INT64;
            case "UInt8" -> DataType.UINT8;
            case "UInt16" -> DataType.UINT16;
            case "UInt32" -> DataType.UINT32;
            case "UInt64" -> DataType.UINT64;
            case "Int128", "Int256", "UInt128", "UInt256" -> DataType.decimal(MAX_INTEGER_DIGITS, 0);
            case "Decimal" -> DataType.decimal(type.intArgument(0), type.intArgument(1));
            case "Float32" -> DataType.FLOAT32;
            case "Float64" -> DataType.FLOAT64;
            case "Enum8", "Enum16" -> DataType.ENUM;
            case "UUID" -> DataType.UUID;
            case "Date", "Date32" -> DataType.DATE;
            case "DateTime" -> DataType.instant(0, type.zone(serverZone));
            case "DateTime64" -> DataType.instant(type.intArgument(0), type.zone(serverZone));
            case "Array" -> DataType.array(toLogical(type.typeArgument(0), serverZone));
            case "Map" ->
                DataType.map(toLogical(type.typeArgument(0), serverZone), toLogical(type.typeArgument(1), serverZone));
            case "Tuple", "Nested", "JSON" -> DataType.JSON;
            default -> DataType.TEXT;
        };
    }
}
