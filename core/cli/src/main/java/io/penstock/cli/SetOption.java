package io.penstock.cli;

import io.penstock.runtime.config.ConfigOverrides;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flag that sets keys of a pipeline. */
final class SetOption {
    static final String NAME = "--set";

    @Option(
            names = NAME,
            paramLabel = "KEY=VALUE",
            description = "Set a key of the pipeline, as in source.skip-lines=2. It may be repeated.")
    private List<String> settings = new ArrayList<>();

    ConfigOverrides overrides() {
        return ConfigOverrides.parse(settings);
    }
}
