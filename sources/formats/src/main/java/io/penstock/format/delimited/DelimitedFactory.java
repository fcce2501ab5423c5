package io.penstock.format.delimited;

import io.penstock.format.cell.Notation;
import io.penstock.format.text.TextFormat;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The delimited formats, which differ only in their defaults. */
public final class DelimitedFactory implements FormatFactory {
    public static final FormatFactory CSV = new DelimitedFactory(
            "csv",
            "Comma-separated values.",
            settings -> Dialect.of(settings, ',', Escaping.QUOTES),
            List.of("", "\\N"));

    /** A database's dump writes empty text as an empty cell. */
    public static final FormatFactory TSV = new DelimitedFactory(
            "tsv", "Tab-separated values.", settings -> Dialect.of(settings, '\t', null), List.of("\\N"));

    private final String name;
    private final String description;
    private final Function<Settings, Dialect> dialects;
    private final List<String> nullTexts;

    private DelimitedFactory(
            String name, String description, Function<Settings, Dialect> dialects, List<String> nullTexts) {
        this.name = name;
        this.description = description;
        this.dialects = dialects;
        this.nullTexts = nullTexts;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public List<String> extensions() {
        return List.of(name);
    }

    @Override
    public List<Option<?>> options() {
        List<Option<?>> options = new ArrayList<>(Dialect.OPTIONS);
        options.add(Notation.NULL_TEXT);
        options.addAll(TextFormat.OPTIONS);
        return options;
    }

    @Override
    public RecordFormat create(Settings settings) {
        Dialect dialect = dialects.apply(settings);
        return new TextFormat(settings, nullTexts, input -> new DelimitedScanner(input, dialect));
    }
}
