package io.penstock.tql;

import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import io.penstock.runtime.config.PipelineFile;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.status.TerminalEscaping;
import io.penstock.tql.adapter.ConnectionProfiles;
import io.penstock.tql.flow.PipelineAssembler;
import io.penstock.tql.hocon.HoconPrinter;
import io.penstock.tql.hocon.HoconValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The pipeline that one source of a TQL file became. */
public final class ImportedPipeline {
    private final Path file;
    private final String source;
    private final PipelineAssembler assembler;
    private final List<String> notes;
    private final ConnectionProfiles profiles;

    ImportedPipeline(
            Path file, String source, PipelineAssembler assembler, List<String> notes, ConnectionProfiles profiles) {
        this.file = file;
        this.source = source;
        this.assembler = assembler;
        this.notes = notes;
        this.profiles = profiles;
    }

    /** The source's name in the TQL. */
    public String source() {
        return source;
    }

    /** What has no effect, what differs from Striim, and what is left to fill in. */
    public List<String> notes() {
        return notes;
    }

    /** As a pipeline file would be read, but with the TQL's own secrets and lines. */
    public ConfigObject toConfig() {
        return assembler.file().toConfig(file, secret -> new HoconValue.Text(secret.secret()));
    }

    /** Checks the printed file against the installed plugins, but for what is left to fill in. */
    public void check(PluginCatalog catalog) {
        PipelineFile.checkAllButSubstitutions(
                file, assembler.file().toConfig(file, HoconValue.HiddenSecret::standIn), catalog);
    }

    /** The text of a pipeline file. It holds no secret. */
    public String toHocon() {
        StringBuilder text = new StringBuilder();
        Stream.of(
                        Stream.of("Imported from " + source + " in "
                                + TerminalEscaping.of(String.valueOf(file.getFileName())) + "."),
                        notes.stream(),
                        assembler
                                .file()
                                .secrets()
                                .map(secret -> "Set " + secret.standIn().name() + " to the secret in the TQL.")
                                .distinct())
                .flatMap(Function.identity())
                .forEach(comment -> text.append("# ").append(comment).append('\n'));
        text.append('\n');
        profiles.file()
                .filter(unused -> assembler.file().usesProfile())
                .ifPresent(path -> text.append(HoconPrinter.PROFILES + " { include required(file(")
                        .append(ConfigUtil.quoteString(
                                path.toAbsolutePath().normalize().toString()))
                        .append(")) }\n"));
        return text.append(HoconPrinter.of(assembler.file())).toString();
    }

    /** A table that the two could not write at the same time. */
    public Optional<String> clashWith(ImportedPipeline other) {
        return assembler.writtenTables().stream()
                .filter(own -> other.assembler.writtenTables().stream()
                        .anyMatch(theirs -> own.meets(theirs) && !(own.onlyAdds() && theirs.onlyAdds())))
                .map(PipelineAssembler.WrittenTables::tables)
                .findFirst();
    }
}
