package io.penstock.runtime.config;

import static java.util.stream.Collectors.toSet;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import io.penstock.spi.PenstockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed HOCON file. Substitutions with no value stay unresolved, so that each can be reported at its own line. */
public record HoconFile(ConfigObject root, Set<String> substitutedKeys) {
    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\{\\??([^}]+)}");

    /** The parser's messages go on to quote the tokens around a fault, and one of those may be a password. */
    private static final Pattern FROM_FIRST_TOKEN = Pattern.compile("(?s)^((?:'[^\\w\\s]'(?= |$)|[^'\"(])*+).*");

    private static final ConfigParseOptions OPTIONS =
            ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false);

    /** Is asked last, for what the text does not have. */
    private record Secrets(Map<String, String> values) implements ConfigResolver {
        static final String ORIGIN = "a secret property";

        @Override
        public @Nullable ConfigValue lookup(String path) {
            return values.containsKey(path) ? ConfigValueFactory.fromAnyRef(values.get(path), ORIGIN) : null;
        }

        @Override
        public ConfigResolver withFallback(ConfigResolver fallback) {
            return this;
        }
    }

    public static HoconFile parse(Path file) {
        return parse(file, ConfigOverrides.NONE);
    }

    public static HoconFile parse(Path file, ConfigOverrides overrides) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw PenstockException.config("There is no readable pipeline file here")
                    .at(file.toString());
        }
        if (file.toFile().length() > MAX_FILE_BYTES) {
            throw PenstockException.config("A pipeline file holds at most 16 MiB")
                    .at(file.toString());
        }
        return resolve(
                file.toString(),
                () -> overrides.over(ConfigFactory.parseFile(
                        file.toAbsolutePath().normalize().toFile(), OPTIONS)),
                ConfigResolveOptions.defaults());
    }

    /**
     * Parses a text that is known by a name.
     *
     * @param secrets the values of substitutions, in place of the environment's. They stay text whatever they hold
     */
    public static HoconFile parse(String name, String text, Map<String, String> secrets) {
        return resolve(
                name,
                () -> ConfigFactory.parseString(text, OPTIONS.setOriginDescription(name)),
                ConfigResolveOptions.noSystem().appendResolver(new Secrets(secrets)));
    }

    private static HoconFile resolve(String name, Supplier<Config> parser, ConfigResolveOptions substitutions) {
        try {
            Config parsed = parser.get();
            Set<String> substituted = substitutions(parsed.root()).stream()
                    .map(path -> path.replace("\"", "").split("\\.", -1)[0])
                    .collect(toSet());
            return new HoconFile(
                    parsed.resolve(substitutions.setAllowUnresolved(true)).root(), substituted);
        } catch (ConfigException e) {
            throw syntaxError(name, e);
        } catch (StackOverflowError e) {
            throw PenstockException.config("The file's objects or substitutions are nested too deeply")
                    .at(name);
        }
    }

    private static PenstockException syntaxError(String name, ConfigException failure) {
        ConfigOrigin origin = failure.origin();
        String message = String.valueOf(failure.getMessage());
        if (origin != null && message.startsWith(origin.description() + ": ")) {
            message = message.substring(origin.description().length() + 2);
        }
        message = message.startsWith("Key ")
                ? "A key has no = and value after it"
                : FROM_FIRST_TOKEN.matcher(message).replaceFirst("$1").replaceFirst("(, got|[,:])? *$", "");
        return PenstockException.config("This is not valid HOCON: " + message)
                .at(origin == null ? name : ConfigProblems.place(origin))
                .remedy("Check the braces, and put URLs, patterns and passwords in double quotes.");
    }

    /** People keep secrets in the environment too. */
    public static boolean mayBeSecret(ConfigValue value) {
        return Stream.of("env variables", Secrets.ORIGIN)
                .anyMatch(value.origin().description()::contains);
    }

    /** The paths of the substitutions that are still open in a value. */
    static List<String> substitutions(ConfigValue value) {
        return SUBSTITUTION
                .matcher(value.render(ConfigRenderOptions.concise()))
                .results()
                .map(result -> result.group(1))
                .distinct()
                .toList();
    }
}
