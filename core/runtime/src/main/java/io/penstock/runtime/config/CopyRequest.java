package io.penstock.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValueFactory;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.plugin.PluginRole;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import io.penstock.spi.source.SourceFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The arguments of {@code penstock copy}, which stand for a pipeline file. Its URLs may hold passwords. */
public record CopyRequest(
        String from,
        List<String> tables,
        String to,
        @Nullable String into,
        @Nullable String strategy,
        List<String> key,
        @Nullable String incrementalKey,
        Interval interval) {
    private static final int DIGEST_DIGITS = 24;
    private static final String INTERVAL_START = "interval-start";

    /** These say what is copied, to where, and what becomes of the rows there. With any other key changed, an interrupted copy goes on. */
    private static final List<String> DEFINING_KEYS = Stream.concat(
                    Stream.of(
                                    "path",
                                    "url",
                                    "table",
                                    "tables",
                                    "exclude-tables",
                                    "where",
                                    "query",
                                    "ordering-column",
                                    INTERVAL_START,
                                    "interval-end")
                            .map("source."::concat),
                    Stream.of(
                                    "url",
                                    "database",
                                    "tables",
                                    "strategy",
                                    "mode",
                                    "key-columns",
                                    "incremental-key",
                                    INTERVAL_START,
                                    "interval-end")
                            .map("target."::concat))
            .toList();

    /** A copy keeps its state in a folder, and removes that when it ends. */
    private static final List<String> REFUSED_KEYS = List.of(StateSection.KEY, RuntimeOptions.ON_ERROR.key());

    /** The lowest and highest value of the incremental key to read. Either may be left out. */
    public record Interval(@Nullable String start, @Nullable String end) {
        public static final Interval ALL = new Interval(null, null);
    }

    /** A source that reads {@code --from}, and the keys that it takes from there. */
    private record Claim(SourceFactory factory, Map<String, Object> values) {}

    /**
     * The pipeline, with a state folder under the given one that only the same copy gets again.
     *
     * @throws InvalidConfigException with every problem in the arguments
     */
    public PipelineConfig plan(PluginCatalog catalog, Path stateRoot, ConfigOverrides overrides) {
        ConfigObject source = source(catalog);
        // The folder is removed when the copy ends, so it is never one that the user named.
        String stateDir = overrides
                .find(RuntimeOptions.STATE_DIR.key())
                .map(Path::of)
                .orElse(stateRoot)
                .resolve("copy-" + digest(source) + variantOf(overrides))
                .toString();
        ConfigObject root = ConfigValueFactory.fromMap(
                Map.of(
                        RuntimeOptions.ON_TABLE_ERROR.key(),
                        Option.spell(RuntimeOptions.OnTableError.STOP),
                        PipelineFile.SOURCE,
                        source,
                        PipelineFile.SOLE_TARGET,
                        target()),
                "the command line");
        ConfigObject merged = overrides.over(root);
        REFUSED_KEYS.stream().filter(merged::containsKey).findFirst().ifPresent(key -> {
            throw PenstockException.config("copy takes no --set " + key + ", since it keeps nothing once it has ended")
                    .remedy("Write a pipeline file, and use 'penstock run'.");
        });
        return PipelineFile.read(
                Path.of("copy"),
                merged.withValue(RuntimeOptions.STATE_DIR.key(), ConfigValueFactory.fromAnyRef(stateDir)),
                catalog);
    }

    private static String variantOf(ConfigOverrides overrides) {
        Map<String, Object> parts = new TreeMap<>();
        DEFINING_KEYS.forEach(name -> overrides.find(name).ifPresent(value -> parts.put(name, value)));
        return parts.isEmpty() ? "" : "-" + digest(parts);
    }

    /** Fails if the same copy is unfinished under other values of the keys that define it. This one would load its rows again. */
    public static void requireNoVariantBeside(Path folder) throws IOException {
        Path root = requireNonNull(folder.getParent());
        if (!Files.isDirectory(root)) {
            return;
        }
        String plain = folder.getFileName().toString().substring(0, "copy-".length() + DIGEST_DIGITS);
        try (Stream<Path> copies = Files.list(root)) {
            copies.filter(other -> other.getFileName().toString().startsWith(plain) && !other.equals(folder))
                    .findFirst()
                    .ifPresent(other -> {
                        throw PenstockException.config(
                                        "This copy is unfinished with another --set for what it reads, where it writes, or its strategy")
                                .remedy("Finish it as it was begun. Or empty the target and remove " + other
                                        + " to start over.");
                    });
        }
    }

    private ConfigObject source(PluginCatalog catalog) {
        if (from.isBlank()) {
            throw PenstockException.config("--from is empty");
        }
        // The source that the scheme names is asked first, so that the others need not be loaded.
        String scheme = from.contains("://") ? from.substring(0, from.indexOf("://")) : "file";
        List<Claim> claims = claims(catalog.mayProvide(PluginRole.SOURCE, scheme));
        Claim claim = onlyOne(claims.isEmpty() ? claims(catalog) : claims);
        CommandLineConfig source = new CommandLineConfig("--table")
                .with("--from", PipelineFile.TYPE.key(), claim.factory().name());
        claim.values().forEach((name, value) -> source.with(flagOf(value), name, value));
        if (!interval.equals(Interval.ALL)) {
            limit(source, claim.factory());
        }
        return source.toObject();
    }

    private List<Claim> claims(PluginCatalog catalog) {
        Optional<String> oneTable = Optional.ofNullable(into).filter(name -> !name.isBlank() && !name.contains("*"));
        return catalog.all(PluginRole.SOURCE).stream()
                .flatMap(factory ->
                        factory.claim(from, tables, oneTable).map(values -> new Claim(factory, values)).stream())
                .toList();
    }

    private static Claim onlyOne(List<Claim> claims) {
        if (claims.isEmpty()) {
            throw PenstockException.config("--from is not a path or URL that an installed source reads")
                    .remedy("'penstock plugins' lists the sources.");
        }
        if (claims.size() > 1) {
            throw PenstockException.config("--from suits several sources: "
                            + claims.stream()
                                    .map(claim -> claim.factory().name())
                                    .sorted()
                                    .collect(joining(", ")))
                    .remedy("Write a pipeline file that names one, and use 'penstock run'.");
        }
        return claims.get(0);
    }

    private void limit(CommandLineConfig source, SourceFactory factory) {
        if (incrementalKey == null) {
            throw PenstockException.config("--interval-start and --interval-end need an --incremental-key");
        }
        if (factory.options().stream().noneMatch(option -> option.key().equals(INTERVAL_START))) {
            throw PenstockException.config("The " + factory.name() + " source cannot read an interval")
                    .remedy(
                            "Leave out --interval-start and --interval-end, or filter the rows with a query processor in a pipeline file.");
        }
        source.with("--incremental-key", "ordering-column", incrementalKey)
                .with("--interval-start", INTERVAL_START, interval.start())
                .with("--interval-end", "interval-end", interval.end());
    }

    private String flagOf(Object sourceValue) {
        return tables.equals(sourceValue instanceof List<?> ? sourceValue : List.of(sourceValue))
                ? "--table"
                : "--from";
    }

    private ConfigObject target() {
        CommandLineConfig route =
                new CommandLineConfig("--into").with("--into", "from", "*").with("--into", "to", into);
        return new CommandLineConfig("--to")
                .with("--to", "url", to)
                .with("--into", "tables", into == null ? null : List.of(route.toObject()))
                .with("--strategy", "strategy", strategy)
                .with("--key", "key-columns", key.isEmpty() ? null : key)
                .with("--incremental-key", "incremental-key", incrementalKey)
                .with("--interval-start", INTERVAL_START, interval.start())
                .with("--interval-end", "interval-end", interval.end())
                .toObject();
    }

    /**
     * Leaves passwords out, so that none can be guessed from a folder's name and a copy survives a change of one. An
     * interrupted copy is found by this digest, so every later release must compute the same.
     */
    private String digest(ConfigObject source) {
        Map<String, Object> parts = new TreeMap<>();
        source.unwrapped().forEach((name, value) -> parts.put("source." + name, value));
        parts.putAll(target().unwrapped());
        parts.put("tables", requireNonNullElse(into, ""));
        return digest(parts);
    }

    private static String digest(Map<String, Object> parts) {
        String text = parts.entrySet().stream()
                .map(part -> part.getKey() + "="
                        + PasswordMasking.hiddenInUrl(part.getValue().toString()))
                .collect(joining("\0"));
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, DIGEST_DIGITS);
    }

    @Override
    public String toString() {
        return "copy from " + PasswordMasking.hiddenInUrl(from) + " to " + PasswordMasking.hiddenInUrl(to);
    }
}
