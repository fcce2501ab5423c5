package io.penstock.core.cli;

import io.penstock.core.check.CheckReport;
import io.penstock.core.config.InvalidConfigException;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.pipeline.Checker;
import io.penstock.core.plugin.Catalog;
import io.penstock.spi.PenstockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Test pipelines' sources and targets, and report every finding with its fix. It writes nothing.")
@SuppressWarnings("NullAway.Init")
final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "The pipeline file, or several.")
    private List<Path> files;

    @Option(names = "--offline", description = "Check the file alone, and connect to nothing.")
    private boolean offline;

    @Override
    public Integer call() {
        Catalog catalog = main.loadPlugins();
        Logging.keepToWarnings();
        List<PipelineConfig> configs = new ArrayList<>();
        for (Path file : files) {
            try {
                configs.add(PipelineFile.read(file, catalog));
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
        for (int i = 0; i < files.size(); i++) {
            CheckReport report = Checker.check(configs.get(i), catalog);
            if (i > 0) {
                main.out().println();
            }
            report.lines(files.get(i).toString()).forEach(main.out()::println);
            faulty |= report.hasFaults();
        }
        return faulty ? FailureReport.FAILED : DONE;
    }
}
