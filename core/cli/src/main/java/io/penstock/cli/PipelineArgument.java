package io.penstock.cli;

import io.penstock.runtime.config.CommandText;
import io.penstock.runtime.config.ConfigOverrides;
import io.penstock.runtime.config.HoconFile;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.config.PipelineFile;
import io.penstock.runtime.config.StateLocation;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.spi.PenstockException;
import io.penstock.tql.ImportedPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The file that a command works on: HOCON, or Striim's TQL. */
@SuppressWarnings("NullAway.Init")
final class PipelineArgument {
    @Parameters(index = "0", paramLabel = "FILE", description = "The pipeline file, or a .tql file.")
    private Path file;

    @Mixin
    private TqlOptions tql;

    /** Fills the file of a command that has one into its failure's remedy, so that the remedy can be pasted. */
    static Exception nameFileIn(Exception failure, CommandLine command) {
        for (Object mixin : command.getMixins().values()) {
            if (mixin instanceof PipelineArgument pipeline && failure instanceof PenstockException known) {
                return CommandText.of(pipeline.file).complete(known);
            }
        }
        return failure;
    }

    Path file() {
        return file;
    }

    /** All that it describes. */
    List<PipelineConfig> readAll(ConfigOverrides overrides, PluginCatalog catalog) {
        return tql.read(file, overrides, catalog);
    }

    /** The TQL's pipelines; none for HOCON. */
    List<ImportedPipeline> imported() {
        return tql.imported(file);
    }

    PipelineConfig read(PluginCatalog catalog) {
        return read(ConfigOverrides.NONE, catalog);
    }

    PipelineConfig read(ConfigOverrides overrides, PluginCatalog catalog) {
        return sole().map(pipeline -> PipelineFile.read(file, overrides.over(pipeline.toConfig()), catalog))
                .orElseGet(() -> PipelineFile.read(file, overrides, catalog));
    }

    StateLocation locate(Supplier<PluginCatalog> catalog) {
        return PipelineFile.locate(
                file,
                sole().map(pipeline -> new HoconFile(pipeline.toConfig(), Set.of()))
                        .orElseGet(() -> HoconFile.parse(file)),
                catalog);
    }

    private Optional<ImportedPipeline> sole() {
        List<ImportedPipeline> all = imported();
        if (all.size() > 1) {
            throw TqlOptions.choose("The file has several sources", file, all);
        }
        return all.stream().findFirst();
    }
}
