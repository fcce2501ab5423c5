package io.penstock.core.cli;

import io.penstock.core.config.PipelineFile;
import io.penstock.spi.PenstockException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Check a pipeline file, and report all its problems at once.")
@SuppressWarnings("NullAway.Init")
final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The pipeline file.")
    private Path file;

    @Option(names = "--offline", description = "Check the file alone, and connect to nothing.")
    private boolean offline;

    @Override
    public Integer call() {
        PipelineFile.read(file, main.loadPlugins());
        if (!offline) {
            throw PenstockException.config("This release checks the file alone, not the servers that it names")
                    .remedy("The file is valid. Add --offline to ask for just that.");
        }
        main.out().println(file + " is valid.");
        return DONE;
    }
}
