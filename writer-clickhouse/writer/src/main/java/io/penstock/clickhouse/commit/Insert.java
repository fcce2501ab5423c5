package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.encode.Codec;
import io.penstock.clickhouse.encode.Codecs;
import io.penstock.clickhouse.encode.Misfit;
import io.penstock.clickhouse.row.Pages;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.Sql;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.spi.PenstockException;
import io.penstock.spi.type.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Rows to insert as one block.
 *
 * @param rows in RowBinaryWithNamesAndTypes, compressed
 * @param clearing deletes the rows' keys before a repeat; empty where the token makes a repeat harmless
 */
public record Insert(
        TableId table,
        List<String> columns,
        Compression compression,
        Bytes rows,
        Map<String, String> settings,
        Optional<Deleter> clearing,
        Terms terms)
        implements Step {
    /** Writes rows in RowBinary. */
    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** An insert's rows, taken apart again. */
    record Decoded(List<ColumnType> types, ByteSource rows) {}

    static Bytes pack(List<TargetColumn> columns, Compression compression, Content rows) {
        ByteSink header = new ByteSink(1 << 8);
        header.writeList(columns, column -> header.writeString(column.name()));
        columns.forEach(column -> header.writeString(column.type().text()));
        Pages packed = new Pages();
        try (OutputStream out = compression.compress(packed)) {
            out.write(header.toArray());
            rows.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Bytes whole = Bytes.wrap(packed.toArray());
        packed.release();
        return whole;
    }

    Decoded decode() {
        try (InputStream in = compression.decompress(rows.asStream())) {
            ByteSource source = new ByteSource(in.readAllBytes());
            List<String> names = source.readList(source::readString);
            return new Decoded(
                    names.stream()
                            .map(name -> ColumnType.parse(source.readString()))
                            .toList(),
                    source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The key of each row, as SQL. */
    List<String> keyLiterals(List<String> key, Codecs codecs) {
        Decoded decoded = decode();
        List<Codec> readers = decoded.types().stream()
                .map(type -> codecs.of(type).orElseThrow())
                .toList();
        int[] placeInKey = columns.stream().mapToInt(key::indexOf).toArray();
        List<String> literals = new ArrayList<>();
        while (decoded.rows().hasMore()) {
            String[] parts = new String[key.size()];
            for (int column = 0; column < placeInKey.length; column++) {
                if (placeInKey[column] < 0) {
                    readers.get(column).skip(decoded.rows());
                } else {
                    parts[placeInKey[column]] = readers.get(column).readLiteral(decoded.rows());
                }
            }
            literals.add(Sql.tuple(List.of(parts)));
        }
        return literals;
    }

    /** The same rows for a table whose columns have since changed type; empty if none has. */
    Optional<Insert> encodedFor(Definition current, Codecs codecs) {
        Decoded decoded = decode();
        List<TargetColumn> now =
                columns.stream().flatMap(name -> current.column(name).stream()).toList();
        if (now.size() < columns.size()
                || now.stream().map(TargetColumn::type).toList().equals(decoded.types())) {
            return Optional.empty();
        }
        List<Codec> readers = decoded.types().stream()
                .map(type -> codecs.of(type).orElseThrow())
                .toList();
        List<Codec> writers = now.stream()
                .flatMap(column -> codecs.of(column.type()).stream())
                .toList();
        if (writers.size() < readers.size()) {
            return Optional.empty();
        }
        ByteSink out = new ByteSink(decoded.rows().array().length);
        while (decoded.rows().hasMore()) {
            for (int column = 0; column < readers.size(); column++) {
                convert(readers.get(column).read(decoded.rows()), writers.get(column), now.get(column), out);
            }
        }
        Bytes packed = pack(now, compression, sink -> sink.write(out.array(), 0, out.size()));
        return Optional.of(new Insert(table, columns, compression, packed, settings, clearing, terms));
    }

    private static void convert(@Nullable Object value, Codec codec, TargetColumn column, ByteSink out) {
        try {
            codec.write(value, out);
        } catch (Misfit misfit) {
            throw PenstockException.data("The column " + column.name() + " was altered to " + column.type()
                    + ", and a saved value for it " + misfit.getMessage());
        }
    }
}
