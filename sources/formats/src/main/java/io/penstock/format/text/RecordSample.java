package io.penstock.format.text;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.ColumnNotation;
import io.penstock.format.cell.SampleConventions;
import io.penstock.format.cell.TypeGuess;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The first records of a table's inputs, and the columns that they suggest. */
public final class RecordSample {
    private static final Logger LOG = LoggerFactory.getLogger(RecordSample.class);

    private final FieldTyping typing;
    private final RecordSink sink;
    private final List<InputColumn> known;

    /** The names of the known columns, then of those found here. */
    private final List<String> names = new ArrayList<>();

    /** The first field that has named each column. */
    private final Map<Integer, String> spellings = new HashMap<>();

    /** For each column that no earlier record has named, unless its type leaves nothing to learn. */
    private final Map<Integer, TypeGuess> guesses = new HashMap<>();

    /** What the scanners have worked out of their inputs. */
    private final Set<String> layouts = new LinkedHashSet<>();

    private final List<Integer> watched = new ArrayList<>();
    private final BitSet present = new BitSet();

    private Supplier<String> place = () -> "";
    private ThousandsPoints points;
    private Supplier<RecordScanner.Separator> usualSeparator = () -> RecordScanner.Separator.POINT;
    private boolean nothingToLearn;
    private boolean doubted;
    private int columnCount;
    private int widestRecord;
    private @Nullable PenstockException refusal;

    RecordSample(FieldTyping typing, RecordSink sink) {
        this.typing = typing;
        this.sink = sink;
        this.known = sink.table().columns();
        this.points = typing.points();
        this.columnCount = sink.table().used().size();
        for (InputColumn column : known) {
            if (!column.isUsed()
                    && TypeGuess.hasNotations(typing.use(column).column().type())) {
                guesses.put(names.size(), new TypeGuess(typing.notation()));
            }
            names.add(column.name());
        }
    }

    public FieldTyping typing() {
        return typing;
    }

    public boolean hasNoColumnsYet() {
        return known.stream().noneMatch(InputColumn::isUsed);
    }

    /** Takes the records of one file, or of a run of messages. */
    public RecordInterpreter.Records collector(SeenFields fields) {
        Collector collector = new Collector(fields);
        nothingToLearn = !fields.names().isEmpty() && collector.columns.stream().noneMatch(guesses::containsKey);
        return collector;
    }

    /** Whether the last collector's header names only columns that have their types and notations, or the sample is refused already. */
    boolean hasNothingToLearn() {
        return nothingToLearn || refusal != null;
    }

    void settleWith(ThousandsPoints ofNextFile) {
        points = ofNextFile;
    }

    private void markPresent(int column) {
        if (!present.get(column)) {
            present.set(column);
            if (column >= known.size() && SeenFields.isTooSparse(++columnCount, widestRecord) && refusal == null) {
                refusal = SeenFields.tooSparse().at(place.get());
            }
        }
    }

    /** Warns once, and only before a table's first load. */
    void doubt(String warning) {
        if (hasNoColumnsYet() && !doubted) {
            doubted = true;
            LOG.warn("{}", warning);
        }
    }

    void readingFrom(RecordScanner scanner) {
        place = scanner::place;
        usualSeparator = scanner::usualSeparator;
        scanner.describeLayout().ifPresent(layouts::add);
    }

    /** Gives the table what the sample holds. If that is too many columns, it fails and gives none. */
    void end() {
        if (refusal != null) {
            throw refusal;
        }
        Map<String, InputColumn> columns = new LinkedHashMap<>();
        sink.table()
                .columns()
                .forEach(column -> columns.put(column.name(), column.isUsed() ? typing.use(column) : column));
        SampleConventions conventions = conventions();
        List<String> settled = new ArrayList<>(hasNoColumnsYet() ? layouts : Set.of());
        for (int index : present.stream().toArray()) {
            InputColumn had = columns.get(names.get(index));
            InputColumn column =
                    had == null ? typing.newColumn(names.get(index), () -> guess(index, conventions)) : typing.use(had);
            if (guesses.containsKey(index)) {
                ColumnNotation notation = guesses.get(index).notationFor(column.column(), conventions);
                notation.describe().ifPresent(how -> settled.add(how + " in " + Cell.show(names.get(index))));
                column = notation.applyTo(column);
            }
            columns.put(column.name(), typing.fedBy(column, spellings.getOrDefault(index, column.name())));
        }
        sink.evolve(sink.table().withColumns(List.copyOf(columns.values())));
        if (!settled.isEmpty()) {
            LOG.info("{} is read with {}", sink.table().schema().name(), String.join("; ", settled));
        }
        if (hasNoColumnsYet() && !present.isEmpty()) {
            warnOfIdleDeclarations();
        }
    }

    private SampleConventions conventions() {
        return SampleConventions.of(
                guesses.values(),
                switch (usualSeparator.get()) {
                    case POINT -> Optional.of('.');
                    case COMMA -> Optional.of(',');
                    case UNKNOWN -> Optional.empty();
                });
    }

    /** Has the sample also take the columns whose settled notation could misread a file, and says whether there are any. */
    boolean watchSettledColumns() {
        for (int index = 0; index < known.size(); index++) {
            if (ColumnNotation.of(known.get(index)).mayMisread()) {
                watched.add(index);
                guesses.put(index, new TypeGuess(typing.notation()));
            }
        }
        return !watched.isEmpty();
    }

    /** Fails if the sample is in another notation than one of the {@linkplain #watchSettledColumns watched} columns. */
    void requireSettledNotations() {
        SampleConventions conventions = conventions();
        watched.forEach(index -> requireNonNull(guesses.get(index)).requireNotationOf(known.get(index), conventions));
    }

    private void warnOfIdleDeclarations() {
        Set<String> used = sink.table().used().stream()
                .map(column -> ColumnMatcher.normalize(column.name()))
                .collect(toSet());
        List<String> idle = typing.declarations().names().stream()
                .filter(name -> !used.contains(ColumnMatcher.normalize(name)))
                .toList();
        if (!idle.isEmpty()) {
            LOG.warn(
                    "No record of {} has named these of the declared columns yet: {}",
                    sink.table().schema().name(),
                    idle);
        }
    }

    private boolean isGuessed(int column) {
        return column < known.size()
                ? known.get(column).basis() == InputColumn.Basis.GUESSED
                : typing.declarations().find(names.get(column)).isEmpty();
    }

    private DataType guess(int column, SampleConventions conventions) {
        TypeGuess guess = requireNonNull(guesses.get(column));
        if (guess.isEmpty()) {
            return sink.replacedType(names.get(column)).orElse(DataType.TEXT);
        }
        guess.whyText(names.get(column), conventions)
                .ifPresent(why -> LOG.warn("Column {} is read as text, because {}", Cell.show(names.get(column)), why));
        return guess.type(conventions);
    }

    /** Keeps a record's cells until it has proved whole, since those of a bad one may be in the wrong fields. */
    private final class Collector implements RecordInterpreter.Records {
        private record Kept(int field, Cell cell) {}

        private final SeenFields fields;
        private final ColumnMatcher matcher;
        private final List<Integer> columns = new ArrayList<>();
        private final List<Kept> kept = new ArrayList<>();
        private int width = sink.table().used().size();
        private int count;

        Collector(SeenFields fields) {
            this.fields = fields;
            this.matcher = new ColumnMatcher(fields, names, typing.spellings(known), RecordSample.this::isGuessed);
            matchFields(fields.names().size());
            widestRecord = Math.max(widestRecord, columns.size());
            columns.forEach(RecordSample.this::markPresent);
        }

        @Override
        public void begin() {
            kept.clear();
            count = 0;
        }

        @Override
        public void accept(int field, Cell cell) {
            count++;
            if (field >= columns.size()
                    || guesses.containsKey(columns.get(field))
                    || !present.get(columns.get(field))) {
                kept.add(new Kept(field, cell.copy()));
            }
        }

        @Override
        public void end(Origin origin, long offset, @Nullable Bytes key) {
            if (typing.isForMessages() && fields.areUnnamed()) {
                width = width == 0 ? count : width;
                if (count != width) {
                    return;
                }
            }
            matchFields(fields.areUnnamed() ? count : fields.names().size());
            widestRecord = Math.max(widestRecord, count);
            for (Kept each : kept) {
                int column = columns.get(each.field());
                markPresent(column);
                TypeGuess guess = guesses.get(column);
                if (guess != null) {
                    if (points.groupsThousands(fields.names().get(each.field()), each.cell())) {
                        guess.addAsWhole(each.cell(), place);
                    } else {
                        guess.add(each.cell(), place);
                    }
                }
            }
        }

        private void matchFields(int fieldCount) {
            for (int field = columns.size(); field < fieldCount; field++) {
                int column = matcher.match(field);
                if (column == ColumnMatcher.NO_COLUMN) {
                    column = names.size();
                    names.add(fields.names().get(field));
                    guesses.put(column, new TypeGuess(typing.notation()));
                }
                columns.add(column);
                spellings.putIfAbsent(column, fields.names().get(field));
            }
        }
    }
}
