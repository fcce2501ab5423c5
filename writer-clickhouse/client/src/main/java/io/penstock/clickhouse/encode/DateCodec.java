package io.penstock.clickhouse.encode;

import io.penstock.spi.event.ColumnVector;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TimeText;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Date and Date32. */
final class DateCodec extends ScalarCodec {
    static final DateCodec DATE = new DateCodec(Short.BYTES, LocalDate.EPOCH, LocalDate.of(2149, 6, 6));

    /** The server stores dates beyond these, but its functions and literals clamp them without a word. */
    static final DateCodec DATE32 = new DateCodec(Integer.BYTES, LocalDate.of(1900, 1, 1), LocalDate.of(2299, 12, 31));

    private final LocalDate min;
    private final LocalDate max;

    private DateCodec(int width, LocalDate min, LocalDate max) {
        super(width);
        this.min = min;
        this.max = max;
    }

    @Override
    void writeValue(Object value, ByteSink out) {
        LocalDate date = value instanceof LocalDate given ? given : day(IsoTemporals.of(value));
        if (date.isBefore(min) || date.isAfter(max)) {
            throw UnencodableValueException.outOfRange(
                    "is not between " + min + " and " + max, date.isBefore(min) ? min : max);
        }
        out.writeFixed(date.toEpochDay(), width);
    }

    private LocalDate day(Object temporal) {
        if (temporal instanceof LocalDate date) {
            return date;
        }
        if (TimeText.infinity(temporal) != 0) {
            return TimeText.infinity(temporal) < 0 ? LocalDate.MIN : LocalDate.MAX;
        }
        LocalDateTime timestamp = temporal instanceof Instant instant
                ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
                : (LocalDateTime) temporal;
        if (!timestamp.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            LocalDate day = timestamp.toLocalDate();
            throw UnencodableValueException.outOfRange(
                    "has a time of day", day.isBefore(min) ? min : day.isAfter(max) ? max : day);
        }
        return timestamp.toLocalDate();
    }

    @Override
    DataType typeOfPlainText() {
        return DataType.DATE;
    }

    @Override
    @Nullable
    CellEncoder packedEncoderOf(ColumnVector vector) {
        return vector.type().kind() == DataType.Kind.DATE
                ? scaling(vector, 1, min.toEpochDay(), max.toEpochDay())
                : null;
    }

    @Override
    public Object read(ByteSource in) {
        return LocalDate.ofEpochDay(width == Integer.BYTES ? in.readSigned(width) : in.readUnsigned(width));
    }
}
