package io.penstock.clickhouse.evidence;

import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Totals over some rows, which no merge changes. {@link SumExpressions} says of what.
 *
 * @param exact of integers and decimals, modulo 2^64
 * @param rounded of floats
 */
record ColumnSums(List<Long> exact, List<Double> rounded) {
    /** Stands for a zero in every column. */
    static final ColumnSums NONE = new ColumnSums(List.of(), List.of());

    /** Float32 keeps seven digits, and each merge rounds again. */
    private static final double TOLERANCE = 1e-6;

    ColumnSums plus(ColumnSums other) {
        return new ColumnSums(
                IntStream.range(0, Math.max(exact.size(), other.exact.size()))
                        .mapToObj(column -> exactAt(column) + other.exactAt(column))
                        .toList(),
                IntStream.range(0, Math.max(rounded.size(), other.rounded.size()))
                        .mapToObj(column -> roundedAt(column) + other.roundedAt(column))
                        .toList());
    }

    /** Whether nothing tells the two apart. An infinite total tells nothing. */
    boolean matches(ColumnSums other) {
        return IntStream.range(0, Math.max(exact.size(), other.exact.size()))
                        .allMatch(column -> exactAt(column) == other.exactAt(column))
                && IntStream.range(0, Math.max(rounded.size(), other.rounded.size()))
                        .noneMatch(column -> Math.abs(roundedAt(column) - other.roundedAt(column))
                                > TOLERANCE * (Math.abs(roundedAt(column)) + Math.abs(other.roundedAt(column))));
    }

    long exactAt(int column) {
        return column < exact.size() ? exact.get(column) : 0;
    }

    private double roundedAt(int column) {
        return column < rounded.size() ? rounded.get(column) : 0;
    }

    void write(ByteSink out) {
        out.writeList(exact, out::writeVarLong);
        out.writeList(rounded, total -> out.writeVarLong(Double.doubleToLongBits(total)));
    }

    static ColumnSums read(ByteSource in) {
        return new ColumnSums(
                in.readList(in::readVarLong), in.readList(() -> Double.longBitsToDouble(in.readVarLong())));
    }
}
