package io.penstock.clickhouse.encode;

import io.penstock.spi.event.ColumnVector;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TimeText;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DateTime and DateTime64. A wall-clock value is read in the column's zone, so that it shows the same digits. */
final class DateTimeCodec extends ScalarCodec {
    private static final Instant NARROW_MIN = Instant.parse("1900-01-01T00:00:00Z");
    private static final Instant NARROW_MAX = Instant.parse("2299-12-31T23:59:59.999999999Z");
    private static final Instant WIDE_MIN = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant WIDE_MAX = Instant.parse("9999-12-31T23:59:59.999999999Z");
    private static final int NANOS_PER_SECOND = 1_000_000_000;

    private final int fractionDigits;
    private final int nanosPerTick;
    private final int ticksPerSecond;
    private final ZoneId zone;
    private final Instant min;
    private final Instant max;
    private final boolean truncates;

    private DateTimeCodec(int width, int fractionDigits, ZoneId zone, Instant min, Instant max, boolean truncates) {
        super(width);
        this.truncates = truncates;
        this.fractionDigits = fractionDigits;
        this.nanosPerTick = TimeText.nanosPerTick(fractionDigits);
        this.ticksPerSecond = NANOS_PER_SECOND / nanosPerTick;
        this.zone = zone;
        // With eight or nine fraction digits, the 64 bits run out before the calendar does.
        long seconds = Math.min(Long.MAX_VALUE / ticksPerSecond, WIDE_MAX.getEpochSecond() + 1);
        this.min = Collections.max(List.of(min, Instant.ofEpochSecond(-seconds)));
        Instant last = Collections.min(List.of(max, Instant.ofEpochSecond(seconds, -1)));
        this.max = Instant.ofEpochSecond(last.getEpochSecond(), last.getNano() - last.getNano() % nanosPerTick);
    }

    static DateTimeCodec dateTime(ZoneId zone, boolean truncates) {
        return new DateTimeCodec(Integer.BYTES, 0, zone, Instant.EPOCH, Instant.ofEpochSecond(0xFFFF_FFFFL), truncates);
    }

    /** A wide server holds the years 1 to 9999, and any other 1900 to 2299. */
    static DateTimeCodec dateTime64(int fractionDigits, ZoneId zone, boolean wide, boolean truncates) {
        return new DateTimeCodec(
                Long.BYTES,
                fractionDigits,
                zone,
                wide ? WIDE_MIN : NARROW_MIN,
                wide ? WIDE_MAX : NARROW_MAX,
                truncates);
    }

    @Override
    void writeValue(Object value, ByteSink out) {
        Instant instant = value instanceof Instant given ? given : instant(IsoTemporals.of(value));
        if (truncates && TimeText.infinity(instant) == 0) {
            instant = Instant.ofEpochSecond(
                    instant.getEpochSecond(), instant.getNano() - instant.getNano() % nanosPerTick);
        }
        if (instant.isBefore(min) || instant.isAfter(max)) {
            throw UnencodableValueException.outOfRange(
                    "is not between " + ClickHouseText.of(min, 0) + " and " + ClickHouseText.of(max, 0) + " UTC",
                    instant.isBefore(min) ? min : max);
        }
        int lost = instant.getNano() % nanosPerTick;
        if (lost != 0) {
            throw UnencodableValueException.tooPrecise(
                    "has more than " + fractionDigits + " fraction digits", instant.minusNanos(lost));
        }
        out.writeFixed(ticksOf(instant), width);
    }

    private long ticksOf(Instant instant) {
        return instant.getEpochSecond() * ticksPerSecond + instant.getNano() / nanosPerTick;
    }

    private Instant instant(Object temporal) {
        if (temporal instanceof Instant instant) {
            return instant;
        }
        LocalDateTime timestamp = temporal instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) temporal;
        if (zone instanceof ZoneOffset offset) {
            return timestamp.toInstant(offset);
        }
        ZonedDateTime zoned = timestamp.atZone(zone);
        if (!zoned.toLocalDateTime().equals(timestamp)) {
            throw UnencodableValueException.outOfRange(
                    "does not exist in " + zone + ", whose clocks skipped it", zoned.toInstant());
        }
        return zoned.toInstant();
    }

    /** Only text that states its offset is plain. */
    @Override
    DataType typeOfPlainText() {
        return DataType.instant(fractionDigits);
    }

    @Override
    @Nullable
    CellEncoder packedEncoderOf(ColumnVector vector) {
        DataType source = vector.type();
        boolean countsAlike = source.kind() == DataType.Kind.INSTANT
                || (source.kind() == DataType.Kind.TIMESTAMP && zone.equals(ZoneOffset.UTC));
        if (!countsAlike) {
            return null;
        }
        int nanosPerSourceTick = TimeText.nanosPerTick(source.precision());
        return nanosPerSourceTick >= nanosPerTick
                ? scaling(vector, nanosPerSourceTick / nanosPerTick, ticksOf(min), ticksOf(max))
                : dividing(vector, nanosPerTick / nanosPerSourceTick);
    }

    /** For a source that counts finer ticks, as Protobuf does. A value that uses them is left to {@link #writeValue}, which may truncate it. */
    private CellEncoder dividing(ColumnVector vector, long divisor) {
        long least = ticksOf(min);
        long most = ticksOf(max);
        CellEncoder others = CellEncoder.ofObjects(vector, this);
        return (index, out) -> {
            long ticks = vector.getLong(index) / divisor;
            if (ticks * divisor != vector.getLong(index) || ticks < least || ticks > most) {
                return others.write(index, out);
            }
            out.writeSigned(ticks, width);
            return true;
        };
    }

    @Override
    public Instant read(ByteSource in) {
        long ticks = width == Long.BYTES ? in.readSigned(width) : in.readUnsigned(width);
        return Instant.ofEpochSecond(
                Math.floorDiv(ticks, ticksPerSecond), (long) Math.floorMod(ticks, ticksPerSecond) * nanosPerTick);
    }

    /** By number, since text is ambiguous in the hour that a zone's clocks repeat. */
    @Override
    public String readLiteral(ByteSource in) {
        BigInteger ticks = in.readBig(width, width == Long.BYTES);
        return width == Integer.BYTES
                ? ticks.toString()
                : "reinterpret(toInt64(" + ticks + "), 'DateTime64(" + fractionDigits + ")')";
    }
}
