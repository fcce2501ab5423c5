package io.penstock.core.cli;

import io.penstock.core.config.PipelineFile;
import io.penstock.core.status.Json;
import io.penstock.core.status.Status;
import io.penstock.core.status.StatusFile;
import io.penstock.core.terminal.StatusText;
import java.nio.file.Path;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show a pipeline's state, position, lag, rates and last error, whether or not it runs.")
@SuppressWarnings("NullAway.Init")
final class StatusCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The pipeline file.")
    private Path file;

    @Option(names = "--json", description = "Print one JSON object, for scripts.")
    private boolean json;

    @Override
    public Integer call() throws InterruptedException {
        PipelineFile.Location location = PipelineFile.locate(file);
        Status status = StatusFile.inspect(location.name(), location.stateDir());
        if (json) {
            main.out().println(Json.write(status));
        } else {
            StatusText.of(status, Instant.now()).forEach(main.out()::println);
        }
        return DONE;
    }
}
