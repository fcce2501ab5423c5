package io.penstock.format.text;

import io.penstock.format.cell.Notation;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;

/** A record format made of a scanner for its syntax, and a notation for its values. */
public final class TextFormat implements RecordFormat {
    private static final Option<Charset> ENCODING = Option.text(
                    "encoding", "The character set, such as windows-1252 or UTF-16.")
            .withDefault("UTF-8")
            .map(TextFormat::charset);

    private static final Option<Integer> SAMPLE_RECORDS = Option.integer(
                    "sample-records", 1, Integer.MAX_VALUE, "How many records of a table its types are guessed from.")
            .withDefault(100_000);

    /** The options that every text format takes. */
    public static final List<Option<?>> OPTIONS = List.of(
            ENCODING, SAMPLE_RECORDS, Notation.DATE_FORMAT, Notation.DECIMAL_SEPARATOR, Notation.THOUSANDS_SEPARATOR);

    /** Ends the default sample early where records are large. */
    private static final long SAMPLE_CHARACTERS = 64_000_000;

    /** What each input adds to the sample, however many share it. */
    private static final int LEAST_RECORDS = 100;

    private static final long LEAST_CHARACTERS = 100_000;

    private final RecordScanner.Opener opener;
    private final Notation notation;
    private final Charset charset;
    private final int sampleRecords;
    private final long sampleCharacters;

    public TextFormat(Settings settings, List<String> defaultNullTexts, RecordScanner.Opener opener) {
        this.opener = opener;
        this.notation = new Notation(settings, defaultNullTexts);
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
    public List<InputColumn> infer(List<? extends RecordInput> inputs, List<InputColumn> known) throws IOException {
        Sample sample = new Sample(notation, known);
        for (RecordInput each : inputs) {
            try (TextInput input = new TextInput(each, charset)) {
                sample.add(
                        opener.open(input),
                        input,
                        Math.max(sampleRecords / inputs.size(), Math.min(sampleRecords, LEAST_RECORDS)),
                        Math.max(sampleCharacters / inputs.size(), LEAST_CHARACTERS));
            }
        }
        return sample.columns();
    }

    @Override
    public RecordReader open(RecordInput source, Origin origin, List<InputColumn> columns) throws IOException {
        TextInput input = new TextInput(source, charset);
        try {
            RecordScanner scanner = opener.open(input);
            return new TextReader(input, scanner, new RowBuilder(scanner, columns, notation), origin);
        } catch (IOException | RuntimeException e) {
            input.close();
            throw e;
        }
    }
}
