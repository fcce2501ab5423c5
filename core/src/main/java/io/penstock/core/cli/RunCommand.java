package io.penstock.core.cli;

import io.penstock.core.checkpoint.StateFolder;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.pipeline.Pipeline;
import io.penstock.core.pipeline.StopSignal;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.status.Monitor;
import io.penstock.core.terminal.ProgressText;
import java.nio.file.Path;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run a pipeline. SIGTERM and Ctrl-C flush, then exit 0.")
@SuppressWarnings("NullAway.Init")
final class RunCommand extends Subcommand {
    private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

    @Parameters(paramLabel = "FILE", description = "The pipeline file.")
    private Path file;

    @Option(names = "--until-caught-up", description = "Exit once all that the source held at the start is committed.")
    private boolean untilCaughtUp;

    @Override
    public Integer call() throws InterruptedException {
        StopSignal stop = main.shutdown().intercept();
        Catalog catalog = main.loadPlugins();
        PipelineConfig config = PipelineFile.read(file, catalog);
        try (StateFolder state = StateFolder.open(config.stateDir())) {
            run(config, catalog, state, untilCaughtUp ? Pipeline.Until.CAUGHT_UP : Pipeline.Until.FINISHED, stop);
        }
        return DONE;
    }

    /** Returns whether the run was complete. */
    static boolean run(PipelineConfig config, Catalog catalog, StateFolder state, Pipeline.Until until, StopSignal stop)
            throws InterruptedException {
        Monitor monitor = new Monitor(config, InstantSource.system());
        boolean complete;
        try (Observer observer = new Observer(config, state, monitor)) {
            try {
                observer.start();
                complete = Pipeline.create(config, catalog, state, monitor, stop)
                        .run(until)
                        .complete();
                monitor.stopped(complete);
            } catch (InterruptedException | RuntimeException | Error e) {
                monitor.failed(FailureReport.explain(e));
                throw e;
            }
        }
        LOG.info("{}", ProgressText.summary(monitor.status()));
        return complete;
    }
}
