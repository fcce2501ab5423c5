package io.penstock.cli;

import static java.util.stream.Collectors.joining;

import io.penstock.runtime.config.ConfigOverrides;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.config.PipelineFile;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.spi.PenstockException;
import io.penstock.tql.ImportedPipeline;
import io.penstock.tql.TqlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that go with a TQL file. */
final class TqlOptions {
    @Option(
            names = "--profiles",
            paramLabel = "FILE",
            description = "For TQL: a HOCON file with the keys of each connection profile.")
    private @Nullable Path profiles;

    @Option(names = "--source", paramLabel = "NAME", description = "For TQL: only the pipeline of this source.")
    private @Nullable String source;

    /** The pipelines of either kind of file. */
    List<PipelineConfig> read(Path file, ConfigOverrides overrides, PluginCatalog catalog) {
        List<ImportedPipeline> imported = imported(file);
        return imported.isEmpty()
                ? List.of(PipelineFile.read(file, overrides, catalog))
                : imported.stream()
                        .map(pipeline -> PipelineFile.read(file, overrides.over(pipeline.toConfig()), catalog))
                        .toList();
    }

    /** The chosen pipelines of a TQL file; none for any other. */
    List<ImportedPipeline> imported(Path file) {
        if (TqlFile.isTql(file)) {
            return importAny(file);
        }
        if (profiles != null || source != null) {
            throw PenstockException.config("--profiles and --source go with a .tql file")
                    .at(file.toString());
        }
        return List.of();
    }

    /** The same, whatever the file is called. */
    List<ImportedPipeline> importAny(Path file) {
        List<ImportedPipeline> all = TqlFile.read(file, Optional.ofNullable(profiles));
        List<ImportedPipeline> chosen = all.stream()
                .filter(pipeline -> source == null || pipeline.source().equalsIgnoreCase(source))
                .toList();
        if (chosen.isEmpty()) {
            throw choose("The file has no source of that name", file, all);
        }
        return chosen;
    }

    static PenstockException choose(String problem, Path file, List<ImportedPipeline> pipelines) {
        return PenstockException.config(problem)
                .at(file.toString())
                .remedy("Choose one with --source: "
                        + pipelines.stream().map(ImportedPipeline::source).collect(joining(", ")) + ".");
    }
}
