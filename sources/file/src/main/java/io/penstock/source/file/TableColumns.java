package io.penstock.source.file;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one table's load: the target's, and guesses at the fields that it lacks.
 *
 * @param readable all that a field may name, in the target's order
 * @param schema those that the files were seen to hold
 * @param newGuesses the columns that were guessed just now
 */
record TableColumns(List<InputColumn> readable, TableSchema schema, List<FilePosition.Guess> newGuesses) {
    static TableColumns find(TableLoad load, List<Column> target) {
        Map<String, InputColumn> readable = new LinkedHashMap<>();
        target.forEach(column ->
                readable.put(column.name(), recall(column, load.guesses().get(column.name()))));
        Set<String> held = new HashSet<>();
        List<FilePosition.Guess> guesses = new ArrayList<>();
        Map<RecordFormat, List<DataFile>> filesByFormat =
                load.sampled().stream().collect(groupingBy(DataFile::format, LinkedHashMap::new, Collectors.toList()));
        filesByFormat.forEach((format, files) -> {
            for (InputColumn column : infer(format, files, List.copyOf(readable.values()))) {
                held.add(column.name());
                if (readable.putIfAbsent(column.name(), column) == null && column.guessed()) {
                    guesses.add(new FilePosition.Guess(
                            load.table().name(),
                            column.name(),
                            column.column().type().kind()));
                }
            }
        });
        List<Column> columns = readable.values().stream()
                .filter(column -> column.isNullWhenMissing() || held.contains(column.name()))
                .map(InputColumn::column)
                .toList();
        return new TableColumns(
                List.copyOf(readable.values()),
                TableSchema.builder(load.table()).columns(columns).build(),
                guesses);
    }

    private static List<InputColumn> infer(RecordFormat format, List<DataFile> files, List<InputColumn> known) {
        try {
            return format.infer(files, known);
        } catch (IOException e) {
            Path first = files.get(0).path();
            throw DataFile.unreadable(files.size() == 1 ? first : requireNonNull(first.getParent()), e);
        }
    }

    /**
     * A column that still has the type that was guessed for it is read as strictly as in the first run, so that a
     * second run cannot turn 007 into 7. Once a user has given it another kind of type, it is theirs.
     */
    private static InputColumn recall(Column column, DataType.@Nullable Kind guess) {
        DataType type = column.type();
        // The target keeps a wall clock's digits as an instant in UTC, and JSON as text.
        if (guess == DataType.Kind.TIMESTAMP
                && type.kind() == DataType.Kind.INSTANT
                && type.zone().equals(ZoneOffset.UTC)) {
            type = DataType.timestamp(type.precision());
        } else if (guess == DataType.Kind.JSON && type.equals(DataType.TEXT)) {
            type = DataType.JSON;
        }
        return new InputColumn(Column.of(column.name(), type, column.isNullable()), type.kind() == guess);
    }
}
