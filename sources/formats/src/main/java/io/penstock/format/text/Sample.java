package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.Notation;
import io.penstock.format.cell.TypeGuess;
import io.penstock.spi.PenstockException;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.type.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The first records of a table's inputs, and the columns that they suggest. */
final class Sample {
    private static final Logger LOG = LoggerFactory.getLogger(Sample.class);

    private final Notation notation;
    private final List<InputColumn> known;
    /** The names of the known columns, then of those found here. */
    private final List<String> names = new ArrayList<>();

    private final List<TypeGuess> guesses = new ArrayList<>();
    private final BitSet present = new BitSet();

    Sample(Notation notation, List<InputColumn> known) {
        this.notation = notation;
        this.known = known;
        known.forEach(column -> names.add(column.name()));
    }

    /** Adds the first records of an input, up to a count of them or of characters. */
    void add(RecordScanner scanner, TextInput input, long records, long characters) throws IOException {
        Collector collector = new Collector(scanner);
        boolean hasHeader = !scanner.fields().isEmpty();
        collector.matchNewFields();
        if (hasHeader && collector.columns.stream().allMatch(column -> column < known.size())) {
            return;
        }
        for (long i = 0; i < records && input.charactersRead() < characters; i++) {
            try {
                if (!scanner.next(collector)) {
                    return;
                }
                collector.commit();
            } catch (PenstockException badRecord) {
                // The reader reports it in its turn, after the good records before it.
                if (!scanner.canGoOn()) {
                    return;
                }
            }
        }
    }

    /** The columns that the sample holds. A guessed one allows NULL, since no sample can rule that out. */
    List<InputColumn> columns() {
        return present.stream()
                .mapToObj(column -> column < known.size() ? known.get(column) : guess(column))
                .toList();
    }

    private InputColumn guess(int column) {
        String name = names.get(column);
        TypeGuess guess = guesses.get(column - known.size());
        guess.whyText().ifPresent(why -> LOG.warn("Column {} is read as text, because {}", Cell.show(name), why));
        return InputColumn.guessed(Column.nullable(name, guess.type()));
    }

    /** Keeps a record's cells until it has proved whole, since those of a bad one may be in the wrong fields. */
    private final class Collector implements RecordScanner.Sink {
        private record Kept(int field, Cell cell) {}

        private final RecordScanner scanner;
        private final Supplier<String> place;
        private final ColumnMatcher matcher;
        private final List<Integer> columns = new ArrayList<>();
        private final List<Kept> kept = new ArrayList<>();

        Collector(RecordScanner scanner) {
            this.scanner = scanner;
            this.place = scanner::place;
            this.matcher = new ColumnMatcher(scanner, names);
        }

        @Override
        public void begin() {
            kept.clear();
        }

        @Override
        public void accept(int field, Cell cell) {
            if (field >= columns.size() || columns.get(field) >= known.size()) {
                kept.add(new Kept(field, cell.copy()));
            }
        }

        void commit() {
            matchNewFields();
            for (Kept each : kept) {
                int column = columns.get(each.field());
                if (column >= known.size()) {
                    guesses.get(column - known.size()).add(each.cell(), place);
                }
            }
        }

        void matchNewFields() {
            for (int field = columns.size(); field < scanner.fields().size(); field++) {
                int column = matcher.match(field);
                if (column == ColumnMatcher.NO_COLUMN) {
                    column = names.size();
                    names.add(scanner.fields().get(field));
                    guesses.add(new TypeGuess(notation));
                }
                columns.add(column);
                present.set(column);
            }
        }
    }
}
