package io.penstock.core.tql;

import com.google.common.io.MoreFiles;
import io.penstock.core.tql.adapter.Profiles;
import io.penstock.core.tql.flow.Assembly;
import io.penstock.core.tql.syntax.Fault;
import io.penstock.core.tql.syntax.Parser;
import io.penstock.core.tql.syntax.Report;
import io.penstock.core.tql.syntax.Script;
import io.penstock.spi.PenstockException;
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
    public static List<Imported> read(Path file, Optional<Path> profiles) {
        return read(file, textOf(file), profiles.map(Profiles::read).orElse(Profiles.NONE));
    }

    static List<Imported> read(Path file, String text, Profiles profiles) {
        Report report = new Report(file);
        Script script = Parser.parse(text, report);
        // One broken statement or misspelt stream would otherwise bring a fault wherever it is missed.
        report.check();
        checkInputs(script, report);
        report.check();
        List<Imported> pipelines = new ArrayList<>();
        for (Script.Source source : script.all(Script.Source.class)) {
            String name = nameOf(source, file);
            report.attempt(() -> Assembly.of(name, source, script, profiles, report))
                    .ifPresent(assembly -> pipelines.add(
                            new Imported(file, source.name(), name, assembly, report.takeNotes(), profiles)));
        }
        report.check();
        return pipelines;
    }

    /** It names the state folder, so it must not change when another source is added. */
    private static String nameOf(Script.Source source, Path file) {
        String owner =
                source.application().map(Script.Application::name).orElse(MoreFiles.getNameWithoutExtension(file));
        return source.name().startsWith(owner + "_") ? source.name() : owner + "-" + source.name();
    }

    private static void checkInputs(Script script, Report report) {
        if (script.all(Script.Source.class).isEmpty()) {
            report.add(new Fault(1, "The file creates no source"));
        }
        Set<String> filled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        script.all(Script.Source.class).forEach(source -> filled.addAll(source.outputs()));
        script.all(Script.Query.class).forEach(query -> filled.add(query.output()));
        script.all(Script.Router.class).forEach(router -> router.routes().forEach(route -> filled.add(route.output())));
        script.all(Script.Consumer.class).stream()
                .filter(consumer -> !filled.contains(consumer.input()))
                .forEach(consumer -> report.add(new Fault(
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
