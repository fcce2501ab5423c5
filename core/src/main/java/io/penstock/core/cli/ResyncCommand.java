package io.penstock.core.cli;

import io.penstock.core.config.PipelineConfig;
import io.penstock.core.pipeline.Inspection;
import io.penstock.core.pipeline.Pipeline;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.request.Request;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "resync",
        description = "Load a table again. Readers see its old rows until the new ones are swapped in.")
@SuppressWarnings("NullAway.Init")
final class ResyncCommand extends Subcommand {
    @Mixin
    private PipelineArgument pipeline;

    @Parameters(
            index = "1",
            paramLabel = "TABLE",
            description = "The source's table, or a pattern: '*' is every table.")
    private String table;

    @Override
    public Integer call() {
        Catalog catalog = main.loadPlugins();
        PipelineConfig config = pipeline.read(catalog);
        Requester requester = new Requester(config, catalog);
        requester.requireProgress();
        List<TableSchema> tables;
        // A source remembers that it was asked, so a target that refused the copy would stop the pipeline at every
        // start.
        try (Inspection inspection = Pipeline.inspect(config, catalog)) {
            tables = inspection.matching(table);
            inspection
                    .destinations()
                    .forEach(target -> tables.forEach(
                            schema -> target.outputs(schema).forEach(target.tables()::checkReplaceable)));
        }
        requester.ask(new Request.Resync(table));
        tables.forEach(schema -> main.out().println("Loaded " + schema.name() + " again."));
        return DONE;
    }
}
