package io.penstock.cli;

import io.penstock.cli.log.Logging;
import io.penstock.runtime.check.CheckReport;
import io.penstock.runtime.check.PipelineChecker;
import io.penstock.runtime.checkpoint.PipelineState;
import io.penstock.runtime.config.CommandText;
import io.penstock.runtime.config.ConfigOverrides;
import io.penstock.runtime.config.InvalidConfigException;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.context.PipelineModule;
import io.penstock.runtime.context.ReadOnlyModule;
import io.penstock.runtime.context.Wiring;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.spi.PenstockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Test pipelines' sources and targets, and report every finding with its fix. It writes nothing.")
@SuppressWarnings("NullAway.Init")
final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "The pipeline or .tql file, or several.")
    private List<Path> files;

    @Mixin
    private TqlOptions tql;

    @Mixin
    private SetOption set;

    @Option(names = "--offline", description = "Check the file alone, and connect to nothing.")
    private boolean offline;

    @Override
    public Integer call() {
        PluginCatalog catalog = main.loadPlugins();
        Logging.keepToWarnings();
        ConfigOverrides overrides = set.overrides();
        List<List<PipelineConfig>> configs = new ArrayList<>();
        if (!overrides.isEmpty() && files.size() > 1 && !files.stream().allMatch(Files::exists)) {
            // It may be part of a secret that a space has cut off.
            throw PenstockException.config("An argument is no file. --set takes KEY=VALUE as one argument");
        }
        for (Path file : files) {
            try {
                configs.add(tql.read(file, overrides, catalog));
            } catch (InvalidConfigException | PenstockException e) {
                FailureReport.print(e, false, main.err());
            }
        }
        if (configs.size() < files.size()) {
            return FailureReport.BAD_USAGE;
        }
        if (offline) {
            files.forEach(file -> main.out().println(file + " is valid."));
            return DONE;
        }
        boolean faulty = false;
        String gap = "";
        for (int i = 0; i < files.size(); i++) {
            for (PipelineConfig config : configs.get(i)) {
                CheckReport report = check(config, catalog);
                main.out().print(gap);
                report.lines(
                                files.get(i) + (configs.get(i).size() == 1 ? "" : " (" + config.name() + ")"),
                                CommandText.of(files.get(i)))
                        .forEach(main.out()::println);
                faulty |= report.hasFaults();
                gap = System.lineSeparator();
            }
        }
        return faulty ? FailureReport.FAILED : DONE;
    }

    private static CheckReport check(PipelineConfig config, PluginCatalog catalog) {
        try (PipelineState state = PipelineState.at(config.state())) {
            return Wiring.create(PipelineChecker.class, new PipelineModule(config, catalog), new ReadOnlyModule(state))
                    .check();
        }
    }
}
