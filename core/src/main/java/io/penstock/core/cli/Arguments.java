package io.penstock.core.cli;

import io.penstock.spi.Factory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import java.util.Map;

/** Checks values from the command line against a plugin's options, as a pipeline file's would be. */
final class Arguments {
    private Arguments() {}

    static Settings settings(Factory factory, Map<String, Object> values) {
        for (Option<?> option : factory.options()) {
            Object value = values.get(option.key());
            try {
                if (value != null) {
                    option.convert(value);
                }
            } catch (IllegalArgumentException e) {
                throw PenstockException.config(option.key() + " " + e.getMessage());
            }
        }
        return Settings.of(values);
    }
}
