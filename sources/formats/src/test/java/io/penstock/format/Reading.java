package io.penstock.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a format made of some text: the rows before any failure, and that failure. */
public record Reading(
        List<InputColumn> columns,
        List<Change> changes,
        @Nullable PenstockException failure) {
    private record Input(String name, byte[] bytes) implements RecordInput {
        @Override
        public InputStream open() {
            return new ByteArrayInputStream(bytes);
        }
    }

    public static Reading of(FormatFactory factory, String text, Column... target) {
        return of(factory, Map.of(), text, target);
    }

    public static Reading of(FormatFactory factory, Map<String, Object> options, String text, Column... target) {
        return of(factory, options, text.getBytes(UTF_8), target);
    }

    public static Reading of(FormatFactory factory, Map<String, Object> options, byte[] bytes, Column... target) {
        RecordFormat format = factory.create(Settings.of(options));
        Input input = new Input("in", bytes);
        List<InputColumn> known = Stream.of(target).map(InputColumn::declared).toList();
        List<InputColumn> columns = List.of();
        List<Change> changes = new ArrayList<>();
        try {
            columns = format.infer(List.of(input), known);
            List<InputColumn> readable =
                    Stream.concat(known.stream(), columns.stream()).distinct().toList();
            try (RecordReader reader = format.open(input, Origin.of("in line"), readable)) {
                for (Change change = reader.next(); change != null; change = reader.next()) {
                    changes.add(change);
                }
            }
            return new Reading(columns, changes, null);
        } catch (PenstockException e) {
            return new Reading(columns, changes, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Row> rows() {
        assertThat(failure).isNull();
        return rowsBeforeFailure();
    }

    public List<Row> rowsBeforeFailure() {
        return changes.stream().map(Change::after).toList();
    }

    public List<String> names() {
        return columns.stream().map(InputColumn::name).toList();
    }

    public List<DataType> types() {
        return columns.stream().map(column -> column.column().type()).toList();
    }

    /** The failure as a user reads it. */
    public String message() {
        assertThat(failure).as("the failure, after %s", changes.size()).isNotNull();
        return failure.place().orElseThrow() + ": " + failure.getMessage() + ". "
                + failure.remedy().orElseThrow();
    }
}
