package io.penstock.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.format.cell.ValueNotation;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;

/** A record format made of a scanner for its syntax, a notation for its values, and an interpreter for its records. */
public final class TextFormat implements RecordFormat {
    public static final Option<Charset> ENCODING = Option.text(
                    "encoding", "The character set, such as windows-1252 or UTF-16.")
            .withDefault("UTF-8")
            .map(TextFormat::charset);

    private static final Option<Integer> SAMPLE_RECORDS = Option.integer(
                    "sample-records", 1, Integer.MAX_VALUE, "How many records of a table its types are guessed from.")
            .withDefault(100_000);

    /** The options that every text format takes. */
    public static final List<Option<?>> OPTIONS = List.of(
            DeclaredColumns.COLUMNS,
            ENCODING,
            ValueNotation.GUESS_TYPES,
            SAMPLE_RECORDS,
            ValueNotation.DATE_FORMAT,
            ValueNotation.EPOCH_UNIT,
            ValueNotation.AMBIGUOUS_TIME,
            ValueNotation.DECIMAL_SEPARATOR,
            ValueNotation.THOUSANDS_SEPARATOR);

    /** Ends the default sample early where records are large. */
    private static final long SAMPLE_CHARACTERS = 64_000_000;

    /** What each input adds to the sample, however many share it. */
    private static final int LEAST_RECORDS = 100;

    private static final long LEAST_CHARACTERS = 100_000;

    /**
     * What tells one text format from another.
     *
     * @param nullTexts the cells that stand for NULL unless the user names others
     * @param closers the characters besides a line's end that may end a whole record
     */
    public record Syntax(
            RecordScanner.Opener opener, RecordInterpreter interpreter, List<String> nullTexts, String closers) {}

    private final Syntax syntax;
    private final FieldTyping typing;
    private final Charset charset;
    private final int sampleRecords;
    private final long sampleCharacters;

    public TextFormat(Settings settings, Syntax syntax) {
        this.syntax = syntax;
        this.typing = new FieldTyping(
                new ValueNotation(settings, syntax.nullTexts()),
                settings.find(DeclaredColumns.COLUMNS).orElse(DeclaredColumns.NONE));
        this.charset = settings.get(ENCODING);
        this.sampleRecords = settings.get(SAMPLE_RECORDS);
        this.sampleCharacters = settings.isSet(SAMPLE_RECORDS) ? Long.MAX_VALUE : SAMPLE_CHARACTERS;
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new IllegalArgumentException("must name a character set, such as UTF-8 or windows-1252", unknown);
        }
    }

    @Override
    public void sample(List<? extends RecordInput> files, RecordSink sink) throws IOException {
        RecordSample sample = new RecordSample(typing, sink);
        long records = Math.max(sampleRecords / files.size(), Math.min(sampleRecords, LEAST_RECORDS));
        long characters = Math.max(sampleCharacters / files.size(), LEAST_CHARACTERS);
        for (RecordInput file : files) {
            sample.settleWith(typingOf(file).points());
            collect(file, sample, records, characters);
        }
        sample.end();
        sink.evolve(syntax.interpreter().complete(sink.table()));
    }

    private FieldTyping typingOf(RecordInput file) {
        return typing.settledBy(ThousandsPoints.ofFile(() -> {
            SeparatorSurvey survey = new SeparatorSurvey(typing);
            try (TextInput input = new TextInput(file, charset, syntax.closers())) {
                survey.add(syntax.opener(), input);
            } catch (IOException e) {
                throw unreadableAgain(file, e);
            }
            return survey;
        }));
    }

    private static PenstockException unreadableAgain(RecordInput file, IOException e) {
        return PenstockException.external("Cannot read " + file.name() + " a second time: " + e.getMessage())
                .because(e);
    }

    private void sampleAll(RecordInput file, FieldTyping ofFile, RecordSink sink) {
        RecordSample sample = new RecordSample(ofFile, sink);
        try {
            collect(file, sample, Long.MAX_VALUE, Long.MAX_VALUE);
        } catch (IOException e) {
            throw unreadableAgain(file, e);
        }
        sample.end();
    }

    /** A value such as {@code 03/01/2024} shows no fault by itself, so the file is judged before any of its records is read. */
    private void requireSettledNotations(RecordInput file, FieldTyping ofFile, RecordSink sink) throws IOException {
        RecordSample sample = new RecordSample(ofFile, sink);
        if (sample.watchSettledColumns()) {
            collect(file, sample, sampleRecords, sampleCharacters);
            sample.requireSettledNotations();
        }
    }

    private void collect(RecordInput file, RecordSample sample, long records, long characters) throws IOException {
        try (TextInput input = new TextInput(file, charset, syntax.closers())) {
            collect(input, sample, records, characters);
        } catch (EOFException cutShort) {
            // The reader reports it in its turn.
        }
    }

    private void collect(TextInput input, RecordSample sample, long records, long characters) throws IOException {
        SeenFields fields = typing.newFields();
        RecordScanner scanner = syntax.opener().open(input, fields);
        sample.readingFrom(scanner);
        RecordInterpreter.Records collector = syntax.interpreter().sampling(fields, sample);
        for (long i = 0; i < records && input.charactersRead() < characters && !sample.hasNothingToLearn(); i++) {
            boolean scanned = false;
            try {
                if (!scanner.next(collector)) {
                    scanner.doubt().ifPresent(sample::doubt);
                    return;
                }
                scanned = true;
                collector.end(Origin.UNKNOWN, 0, null);
            } catch (PenstockException badRecord) {
                // The reader reports it in its turn, after the good records before it.
                if (!scanned && !scanner.passOver()) {
                    return;
                }
            }
        }
    }

    @Override
    public RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException {
        FieldTyping ofFile = typingOf(file);
        requireSettledNotations(file, ofFile, sink);
        FieldTyping reading = ofFile.lookingAhead(new ColumnLookAhead(scratch -> sampleAll(file, ofFile, scratch)));
        if (ParallelReader.hasCores()
                && syntax.interpreter() instanceof RecordsAsInserts
                && charset.equals(UTF_8)
                && !file.isGrowing()) {
            return new ParallelReader(file, syntax, reading, origin, sink);
        }
        TextInput input = new TextInput(file, charset, syntax.closers());
        return TextReader.open(input, syntax.opener(), syntax.interpreter(), reading, origin, sink, 0);
    }

    @Override
    public MessageReader openMessages(RecordSink sink) {
        return new TextMessages(syntax, charset, typing.forMessages(), sampleRecords, sink);
    }

    @Override
    public MessageReader openSetAside(RecordSink sink) {
        Syntax alone = new Syntax(syntax.opener()::reopen, syntax.interpreter(), syntax.nullTexts(), syntax.closers());
        return new TextMessages(alone, UTF_8, typing.forMessages(), sampleRecords, sink);
    }
}
