package io.penstock.format.json;

import io.penstock.format.text.TextFormat;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.List;

/** The JSON formats. They read alike, since people give either layout either extension. */
public final class JsonFormatFactory implements FormatFactory {
    public static final FormatFactory JSON_LINES =
            new JsonFormatFactory("jsonl", "JSON Lines: one object on each line.", List.of("jsonl", "ndjson"));
    public static final FormatFactory JSON =
            new JsonFormatFactory("json", "JSON: an array of objects, or objects one after another.", List.of("json"));

    private final String name;
    private final String description;
    private final List<String> extensions;

    private JsonFormatFactory(String name, String description, List<String> extensions) {
        this.name = name;
        this.description = description;
        this.extensions = extensions;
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
        return extensions;
    }

    @Override
    public List<Option<?>> options() {
        return TextFormat.OPTIONS;
    }

    @Override
    public RecordFormat create(Settings settings) {
        return new TextFormat(settings, List.of(), JsonScanner::new);
    }
}
