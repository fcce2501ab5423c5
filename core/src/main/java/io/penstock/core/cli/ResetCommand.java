package io.penstock.core.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.core.checkpoint.StateFolder;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineFile;
import io.penstock.spi.PenstockException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reset",
        description = "Forget a pipeline's progress, so that its next run starts over. Target tables stay.")
@SuppressWarnings("NullAway.Init")
final class ResetCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The pipeline file.")
    private Path file;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask for confirmation.")
    private boolean confirmed;

    @Override
    public Integer call() throws IOException {
        PipelineConfig config = PipelineFile.read(file, main.loadPlugins());
        if (Files.notExists(config.stateDir())) {
            main.out().println(config.name() + " has no state to forget.");
            return DONE;
        }
        try (StateFolder state = StateFolder.open(config.stateDir())) {
            if (!confirmed && !ask(config)) {
                throw PenstockException.external("Not confirmed, so nothing was changed")
                        .remedy("Answer yes, or pass --yes.");
            }
            state.reset();
        }
        main.out()
                .println(config.name() + " will start over at its next run. Its target tables still hold their rows.");
        return DONE;
    }

    private boolean ask(PipelineConfig config) throws IOException {
        main.err().print("Forget the progress of " + config.name() + " in " + config.stateDir() + "? [y/N] ");
        main.err().flush();
        String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        if (answer == null) {
            // Nobody pressed Enter, so the prompt's line is still open.
            main.err().println();
        }
        return answer != null && answer.strip().matches("(?i)y|yes");
    }
}
