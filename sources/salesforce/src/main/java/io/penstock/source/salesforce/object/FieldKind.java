package io.penstock.source.salesforce.object;

import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.Function;

/** What a field's text stands for. The SOAP API and the Bulk API write it alike. */
public enum FieldKind {
    TEXT(DataType.TEXT, text -> text),
    /** Values of several types, as in a history object. Only the SOAP API is asked for them, so that they have one spelling. */
    ANY(DataType.TEXT, text -> text),
    PICKLIST(DataType.ENUM, text -> text),
    MULTI_PICKLIST(DataType.array(DataType.TEXT), text -> List.of(text.split(";", -1))),
    BOOLEAN(DataType.BOOLEAN, FieldKind::flag),
    INTEGER(DataType.INT64, text -> new BigDecimal(text).longValueExact()),
    FLOAT(DataType.FLOAT64, FieldKind::floating),
    /** A field's own scale is only for display: the API stores and returns more digits. */
    DECIMAL(DataType.decimal(38, 18), FieldKind::decimal),
    DATE(DataType.DATE, LocalDate::parse),
    TIME(
            DataType.time(3),
            text -> Duration.between(LocalTime.MIDNIGHT, LocalTime.parse(text, DateTimeFormatter.ISO_TIME))),
    INSTANT(DataType.instant(3), text -> Instant.parse(text.replace("+0000", "Z")));

    /** From here on, a float64 cannot tell all hundredths apart. */
    private static final double COARSE = 1e13;

    @SuppressWarnings("ImmutableEnumChecker")
    private final DataType type;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<String, Object> parser;

    FieldKind(DataType type, Function<String, Object> parser) {
        this.type = type;
        this.parser = parser;
    }

    DataType type() {
        return type;
    }

    Object parse(String text) {
        return parser.apply(text);
    }

    private static Object flag(String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw new IllegalArgumentException();
        }
        return text.equals("true");
    }

    /** A text with an exponent was written from a float, and so fits one. */
    private static Object floating(String text) {
        BigDecimal exact = new BigDecimal(text);
        double value = Double.parseDouble(text);
        if (Double.isInfinite(value)
                || (Math.abs(value) >= COARSE
                        && !text.contains("E")
                        && exact.compareTo(BigDecimal.valueOf(value)) != 0)) {
            throw new ArithmeticException();
        }
        return value;
    }

    private static Object decimal(String text) {
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        DataType type = DECIMAL.type;
        if (value.scale() > type.scale() || value.precision() - value.scale() > type.precision() - type.scale()) {
            throw new ArithmeticException();
        }
        return value.setScale(type.scale());
    }
}
