package io.penstock.tql;

import com.google.common.io.MoreFiles;
import io.penstock.spi.PenstockException;
import io.penstock.tql.adapter.ConnectionProfiles;
import io.penstock.tql.flow.PipelineAssembler;
import io.penstock.tql.syntax.ImportReport;
import io.penstock.tql.syntax.TqlException;
import io.penstock.tql.syntax.TqlParser;
import io.penstock.tql.syntax.TqlScript;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Imports a TQL file. It opens no connection, and needs no plugin. */
public final class TqlFile {
    private static final long MOST_BYTES = 1 << 20;

    private TqlFile() {}

    public static boolean isTql(Path file) {
        return MoreFiles.getFileExtension(file).equalsIgnoreCase("tql");
    }

    /**
     * A pipeline for each source.
     *
     * @throws InvalidConfigException with every fault in the file
     */
    public static List<ImportedPipeline> read(Path file, Optional<Path> profiles) {
        return read(file, textOf(file), profiles.map(ConnectionProfiles::read).orElse(ConnectionProfiles.NONE));
    }

    static List<ImportedPipeline> read(Path file, String text, ConnectionProfiles profiles) {
        ImportReport report = new ImportReport(file);
        TqlScript script = TqlParser.parse(text, report);
        // One broken statement or misspelt stream would otherwise bring a fault wherever it is missed.
        report.check();
        checkInputs(script, report);
        report.check();
        List<ImportedPipeline> pipelines = new ArrayList<>();
        for (TqlScript.Source source : script.all(TqlScript.Source.class)) {
            String name = nameOf(source, file);
            report.attempt(() -> PipelineAssembler.of(name, source, script, profiles, report))
                    .ifPresent(assembler -> pipelines.add(
                            new ImportedPipeline(file, source.name(), assembler, report.takeNotes(), profiles)));
        }
        report.check();
        return pipelines;
    }

    /** It names the state folder, so it must not change when another source is added. */
    private static String nameOf(TqlScript.Source source, Path file) {
        String owner =
                source.application().map(TqlScript.Application::name).orElse(MoreFiles.getNameWithoutExtension(file));
        return source.name().startsWith(owner + "_") ? source.name() : owner + "-" + source.name();
    }

    private static void checkInputs(TqlScript script, ImportReport report) {
        if (script.all(TqlScript.Source.class).isEmpty()) {
            report.add(new TqlException(1, "The file creates no source"));
        }
        Set<String> filled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        script.all(TqlScript.Source.class).forEach(source -> filled.addAll(source.outputs()));
        script.all(TqlScript.Query.class).forEach(query -> filled.add(query.output()));
        script.all(TqlScript.Router.class)
                .forEach(router -> router.routes().forEach(route -> filled.add(route.output())));
        script.all(TqlScript.Consumer.class).stream()
                .filter(consumer -> !filled.contains(consumer.input()))
                .forEach(consumer -> report.add(new TqlException(
                        consumer.line(),
                        consumer.name() + " reads " + consumer.input() + ", which nothing in the file fills")));
    }

    private static String textOf(Path file) {
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw PenstockException.config("A TQL file holds at most 1 MiB").at(file.toString());
            }
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw PenstockException.config("This is not UTF-8")
                    .at(file.toString())
                    .remedy("Save it as UTF-8.");
        } catch (IOException e) {
            throw PenstockException.config("There is no readable TQL file here")
                    .at(file.toString())
                    .because(e);
        }
    }
}
