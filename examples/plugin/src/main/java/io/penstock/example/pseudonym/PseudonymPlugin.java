package io.penstock.example.pseudonym;

import io.penstock.spi.Plugin;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.processor.ProcessorFactory;
import java.util.List;

/** Declares the {@code pseudonym} processor and its keys. */
public final class PseudonymPlugin implements Plugin, ProcessorFactory {
    private static final Option<List<String>> COLUMNS = Option.textList("columns", "The text columns to replace.")
            .check(names -> !names.isEmpty(), "cannot be empty")
            .required();
    private static final Option<Secret> KEY = Option.secret(
                    "key", "The key of the hash. Another key gives other pseudonyms.")
            .check(key -> !key.reveal().isEmpty(), "cannot be empty")
            .required();

    @Override
    public List<ProcessorFactory> processors() {
        return List.of(this);
    }

    @Override
    public String name() {
        return "pseudonym";
    }

    @Override
    public String description() {
        return "Replaces text with its HMAC-SHA256, in hexadecimal.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(COLUMNS, KEY);
    }

    @Override
    public Processor create(Settings settings, ProcessorContext context) {
        return new Pseudonymizer(settings.get(COLUMNS), settings.get(KEY));
    }
}
