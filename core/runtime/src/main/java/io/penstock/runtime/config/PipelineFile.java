package io.penstock.runtime.config;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import io.penstock.runtime.config.PipelineConfig.Part;
import io.penstock.runtime.config.PipelineConfig.Target;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.plugin.PluginRole;
import io.penstock.spi.Factory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.writer.WriterFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Reads a pipeline file. It opens no connection and writes nothing. */
public final class PipelineFile {
    /** The name of the target that the {@code target} key describes. */
    public static final String SOLE_TARGET = "target";

    static final String SOURCE = "source";
    private static final String PROCESSORS = "processors";
    private static final String TARGETS = "targets";
    static final Option<String> TYPE = Option.text("type", "The plugin to use.");

    private final Path file;

    private final Supplier<PluginCatalog> catalog;
    private final ConfigProblems problems = new ConfigProblems();
    private final SettingsReader reader;

    private PipelineFile(Path file, PluginCatalog catalog) {
        this(file, () -> catalog);
    }

    private PipelineFile(Path file, Supplier<PluginCatalog> catalog) {
        this.file = file;

        this.catalog = catalog;
        this.reader = new SettingsReader(folderOf(file), problems);
    }

    /**
     * Reads and checks the whole file.
     *
     * @throws InvalidConfigException with every problem in it
     */
    public static PipelineConfig read(Path file, PluginCatalog catalog) {
        return read(file, ConfigOverrides.NONE, catalog);
    }

    public static PipelineConfig read(Path file, ConfigOverrides overrides, PluginCatalog catalog) {
        return new PipelineFile(file, catalog).read(HoconFile.parse(file, overrides));
    }

    /** Checks keys that were not read as HOCON, as if they stood in the given file. */
    public static PipelineConfig read(Path file, ConfigObject root, PluginCatalog catalog) {
        return new PipelineFile(file, catalog).read(new HoconFile(root, Set.of()));
    }

    /**
     * Reads and checks the processors and targets of a {@linkplain io.penstock.spi.writer.Sharing shared} pipeline, whose host is its
     * source. So it needs no {@code source}, and has none of the other keys at the top.
     */
    public static PipelineConfig readHosted(String name, HoconFile hocon, SourceFactory host, PluginCatalog catalog) {
        return new PipelineFile(Path.of(SOLE_TARGET), catalog).readHosted(name, hocon, host);
    }

    private PipelineConfig readHosted(String name, HoconFile hocon, SourceFactory host) {
        ConfigObject root = hocon.root();
        Settings settings = reader.read("", root, List.of(), sectionsOf(hocon));
        Optional<Part<SourceFactory>> source = reader.asObject(
                        SOURCE, root.getOrDefault(SOURCE, ConfigValueFactory.fromMap(Map.of())))
                .map(object -> part(PluginRole.SOURCE, SOURCE, object, host));
        List<Part<ProcessorFactory>> processors = processors(PROCESSORS, root);
        List<Target> targets = targets(root);
        problems.check();
        targets.forEach(target ->
                target.writer().factory().validateShared(target.writer().settings(), problems::add));
        problems.check();
        return new PipelineConfig(
                new StateLocation(name, folderOf(file), Optional.empty()),
                settings,
                source.orElseThrow(),
                processors,
                targets);
    }

    /** A top-level key that substitutions refer to holds shared settings, and is checked where it is used. */
    private static Set<String> sectionsOf(HoconFile hocon) {
        Set<String> sections = new HashSet<>(hocon.substitutedKeys());
        sections.retainAll(hocon.root().keySet());
        sections.addAll(List.of(SOURCE, PROCESSORS, SOLE_TARGET, TARGETS));
        return sections;
    }

    /** Checks a file's keys whose substitutions are yet to be filled in. */
    public static void checkAllButSubstitutions(Path file, ConfigObject root, PluginCatalog catalog) {
        PipelineFile draft = new PipelineFile(file, catalog);
        try {
            draft.read(new HoconFile(root, Set.of()));
        } catch (InvalidConfigException e) {
            draft.problems.forgetUnresolved();
            draft.problems.check();
        }
    }

    /** Finds a pipeline's state, and reads nothing else. So it needs no secret of the source and, for a folder, no plugin. */
    public static StateLocation locate(Path file, HoconFile hocon, Supplier<PluginCatalog> catalog) {
        PipelineFile own = new PipelineFile(file, catalog);
        ConfigObject root = hocon.root();
        Settings settings =
                own.reader.read("", root, List.of(RuntimeOptions.NAME, RuntimeOptions.STATE_DIR), root.keySet());
        Optional<StateLocation.Server> server =
                own.stateSection(hocon).flatMap(state -> state.server(own.targetReaders(root)));
        return own.locate(settings, server);
    }

    /** Where a pipeline whose file names the folder would keep its state in the default kind of target. */
    public static StateLocation locateOnServer(Path file, PipelineConfig config, PluginCatalog catalog) {
        PipelineFile own = new PipelineFile(file, catalog);
        StateSection state = own.stateSection(HoconFile.parse(file))
                .orElse(new StateSection(own.reader, own.problems, own.catalog, ConfigValueFactory.fromMap(Map.of())));
        return own.locate(
                config.settings(), state.server(RuntimeOptions.DEFAULT_TARGET_TYPE, byName(config.targets())));
    }

    private Optional<StateSection> stateSection(HoconFile hocon) {
        return StateSection.in(hocon, reader, problems, catalog);
    }

    private static Map<String, Supplier<Optional<Target>>> byName(List<Target> targets) {
        Map<String, Supplier<Optional<Target>>> byName = new TreeMap<>();
        targets.forEach(target -> byName.put(target.name(), () -> Optional.of(target)));
        return byName;
    }

    /** It throws the problems so far. */
    private StateLocation locate(Settings settings, Optional<StateLocation.Server> server) {
        if (server.isPresent() && !settings.isSet(RuntimeOptions.NAME)) {
            problems.add(settings.invalid(RuntimeOptions.NAME, "is required where the state lies on a server")
                    .remedy("Add one that no other pipeline there has, such as: name = "
                            + MoreFiles.getNameWithoutExtension(file)));
        }
        problems.check();
        String name = settings.find(RuntimeOptions.NAME).orElse(MoreFiles.getNameWithoutExtension(file));
        return new StateLocation(
                name,
                settings.find(RuntimeOptions.STATE_DIR)
                        .orElse(folderOf(file).resolve("state").resolve(name)),
                server);
    }

    private static Path folderOf(Path file) {
        return requireNonNullElse(file.toAbsolutePath().normalize().getParent(), file);
    }

    /** Checks a target that flags gave. */
    static Part<WriterFactory> readTarget(ConfigObject target, PluginCatalog catalog) {
        PipelineFile flags = new PipelineFile(Path.of(SOLE_TARGET), catalog);
        Optional<Part<WriterFactory>> part = flags.part(PluginRole.TARGET, SOLE_TARGET, target);
        flags.problems.check();
        return part.orElseThrow();
    }

    private PipelineConfig read(HoconFile hocon) {
        ConfigObject root = hocon.root();

        Settings settings =
                reader.read("", root, RuntimeOptions.PIPELINE, Sets.union(sectionsOf(hocon), Set.of(StateSection.KEY)));
        if (problems.count() == 0
                && settings.isSet(RuntimeOptions.HTTP_HOST)
                && !settings.isSet(RuntimeOptions.HTTP_PORT)) {
            problems.add(settings.invalid(RuntimeOptions.HTTP_HOST, "needs http.port beside it"));
        }
        Optional<Part<SourceFactory>> source = source(root);
        List<Part<ProcessorFactory>> processors = processors(PROCESSORS, root);
        List<Target> targets = targets(root);
        Optional<StateLocation.Server> server = problems.count() > 0
                ? Optional.empty()
                : stateSection(hocon).flatMap(state -> state.server(byName(targets)));
        return new PipelineConfig(locate(settings, server), settings, source.orElseThrow(), processors, targets);
    }

    private Optional<Part<SourceFactory>> source(ConfigObject root) {
        ConfigValue value = root.get(SOURCE);
        if (value == null) {
            problems.add(PenstockException.config("The file has no source")
                    .at(file.toString())
                    .remedy("Add one, such as: source { type = file, path = \"orders.csv\" }"));
            return Optional.empty();
        }
        return reader.asObject(SOURCE, value).flatMap(object -> part(PluginRole.SOURCE, SOURCE, object));
    }

    private List<Part<ProcessorFactory>> processors(String section, ConfigObject owner) {
        ConfigValue value = owner.get(PROCESSORS);
        return value == null
                ? List.of()
                : reader.asObjects(section, value).stream()
                        .flatMap(object -> part(PluginRole.PROCESSOR, section, object).stream())
                        .toList();
    }

    private List<Target> targets(ConfigObject root) {
        return targetReaders(root).values().stream()
                .flatMap(target -> target.get().stream())
                .toList();
    }

    /** In the order of their names. */
    private Map<String, Supplier<Optional<Target>>> targetReaders(ConfigObject root) {
        ConfigValue several = root.get(TARGETS);
        if (several == null) {
            ConfigValue sole = root.getOrDefault(SOLE_TARGET, ConfigValueFactory.fromMap(Map.of(), file.toString()));
            return Map.of(SOLE_TARGET, () -> target(SOLE_TARGET, SOLE_TARGET, sole));
        }
        if (root.containsKey(SOLE_TARGET)) {
            problems.add(several, "The file has both target and targets; keep one of them");
        }
        Optional<ConfigObject> named = reader.asObject(TARGETS, several);
        if (named.isPresent() && named.get().isEmpty()) {
            problems.add(several, "targets names no target");
        }
        Map<String, Supplier<Optional<Target>>> readers = new TreeMap<>();
        named.ifPresent(object ->
                object.forEach((name, value) -> readers.put(name, () -> target(name, TARGETS + "." + name, value))));
        return readers;
    }

    private Optional<Target> target(String name, String section, ConfigValue value) {
        return reader.asObject(section, value).flatMap(object -> {
            List<Part<ProcessorFactory>> processors = processors(section + "." + PROCESSORS, object);
            return part(PluginRole.TARGET, section, object).map(writer -> new Target(name, writer, processors));
        });
    }

    private <F extends Factory> Optional<Part<F>> part(PluginRole<F> role, String section, ConfigObject object) {
        return factory(role, section, object).map(factory -> part(role, section, object, factory));
    }

    private <F extends Factory> Part<F> part(PluginRole<F> role, String section, ConfigObject object, F factory) {
        List<Factory> declarers = declarersFor(factory, catalog.get());
        List<Option<?>> options = optionsOf(role, factory, catalog.get());

        int before = problems.count();
        Set<String> readHere = role.equals(PluginRole.TARGET) ? Set.of(TYPE.key(), PROCESSORS) : Set.of(TYPE.key());
        Settings settings = reader.read(section, object, options, readHere);
        if (problems.count() == before) {
            declarers.forEach(declarer -> declarer.validate(settings, problems::add));
        }
        return new Part<>(factory, settings);
    }

    private static List<Factory> declarersFor(Factory factory, PluginCatalog catalog) {
        List<Factory> declarers = new ArrayList<>(List.of(factory));
        if (factory instanceof SourceFactory source && source.readsFormats()) {
            declarers.addAll(catalog.all(PluginRole.FORMAT));
        }
        return declarers;
    }

    /** All the keys that a plugin's part of the file may have. */
    static <F extends Factory> List<Option<?>> optionsOf(PluginRole<F> role, F factory, PluginCatalog catalog) {
        List<Option<?>> options = new ArrayList<>(RuntimeOptions.of(role));
        declarersFor(factory, catalog).forEach(declarer -> options.addAll(declarer.options()));
        return options;
    }

    private <F extends Factory> Optional<F> factory(PluginRole<F> role, String section, ConfigObject object) {
        ConfigValue value = object.get(TYPE.key());
        if (value == null && !role.equals(PluginRole.TARGET)) {
            problems.add(PenstockException.config(section + " needs the key 'type'")
                    .at(ConfigProblems.place(object.origin()))
                    .remedy("'penstock plugins' lists the types."));
            return Optional.empty();
        }
        Optional<String> type = value == null
                ? Optional.of(RuntimeOptions.DEFAULT_TARGET_TYPE)
                : reader.readValue(section + "." + TYPE.key(), value, TYPE).map(TYPE::convert);
        try {
            return type.map(name -> catalog.get().find(role, name));
        } catch (PenstockException e) {
            problems.add(
                    e.at(ConfigProblems.place(requireNonNullElse(value, object).origin())));
            return Optional.empty();
        }
    }
}
