package io.penstock.core.cli;

import io.penstock.core.config.Hocon;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.PipelineFile;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.tql.Imported;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The file that a command works on: HOCON, or Striim's TQL. */
@SuppressWarnings("NullAway.Init")
final class PipelineArgument {
    @Parameters(index = "0", paramLabel = "FILE", description = "The pipeline file, or a .tql file.")
    private Path file;

    @Mixin
    private TqlOptions tql;

    Path file() {
        return file;
    }

    /** All that it describes. */
    List<PipelineConfig> readAll(Catalog catalog) {
        return tql.read(file, catalog);
    }

    /** The TQL's pipelines; none for HOCON. */
    List<Imported> imported() {
        return tql.imported(file);
    }

    PipelineConfig read(Catalog catalog) {
        return sole().map(pipeline -> PipelineFile.read(file, pipeline.toConfig(), catalog))
                .orElseGet(() -> PipelineFile.read(file, catalog));
    }

    PipelineFile.Location locate() {
        return PipelineFile.locate(
                file,
                sole().map(Imported::toConfig).orElseGet(() -> Hocon.parse(file).root()));
    }

    private Optional<Imported> sole() {
        List<Imported> all = imported();
        if (all.size() > 1) {
            throw TqlOptions.choose("The file has several sources", file, all);
        }
        return all.stream().findFirst();
    }
}
