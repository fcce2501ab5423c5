package io.penstock.core.cli;

import io.penstock.core.config.PipelineConfig;
import io.penstock.core.pipeline.Inspection;
import io.penstock.core.pipeline.Pipeline;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.request.Request;
import io.penstock.core.verify.Verifier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Compare source and target by value, and name the keys that differ.")
@SuppressWarnings("NullAway.Init")
final class VerifyCommand extends Subcommand {
    private static final Logger LOG = LoggerFactory.getLogger(VerifyCommand.class);

    @Mixin
    private PipelineArgument pipeline;

    @Option(names = "--repair", description = "Give the keys that differ the source's rows.")
    private boolean repair;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "Compare only the tables that match, such as shop.order_*.")
    private String table = "*";

    @Override
    public Integer call() throws InterruptedException {
        Catalog catalog = main.loadPlugins();
        PipelineConfig config = pipeline.read(catalog);
        Requester requester = new Requester(config, catalog);
        Predicate<Request> pipeline = repair ? requester::ask : requester::askIfRunning;
        if (repair) {
            requester.requireProgress();
        }
        // Tables and columns that are still on their way would all count as differences.
        if (!pipeline.test(new Request.CatchUp())) {
            LOG.info(
                    "{} is not running, so what the source has changed since its last run counts as a difference",
                    config.name());
        }
        try (Inspection inspection = Pipeline.inspect(config, catalog)) {

            Verifier.Verdict verdict =
                    new Verifier(inspection, pipeline, repair, main.out()::println).verify(inspection.matching(table));
            return verdict == Verifier.Verdict.EQUAL ? DONE : FailureReport.FAILED;
        }
    }
}
