package io.penstock.core.config;

import static java.util.stream.Collectors.toSet;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import io.penstock.spi.PenstockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A parsed HOCON file. Substitutions with no value stay unresolved, so that each can be reported at its own line. */
public record Hocon(ConfigObject root, Set<String> substitutedKeys) {
    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\{\\??([^}]+)}");

    /** The parser's messages go on to quote the tokens around a fault, and one of those may be a password. */
    private static final Pattern FROM_FIRST_TOKEN = Pattern.compile("(?s)^((?:'[^\\w\\s]'(?= |$)|[^'\"(])*+).*");

    public static Hocon parse(Path file) {
        try {
            if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
                throw PenstockException.config("There is no readable pipeline file here")
                        .at(file.toString());
            }
            if (file.toFile().length() > MAX_FILE_BYTES) {
                throw PenstockException.config("A pipeline file holds at most 16 MiB")
                        .at(file.toString());
            }
            Config parsed = ConfigFactory.parseFile(
                    file.toAbsolutePath().normalize().toFile(),
                    ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false));
            Set<String> substituted = substitutions(parsed.root()).stream()
                    .map(path -> path.replace("\"", "").split("\\.", -1)[0])
                    .collect(toSet());
            return new Hocon(
                    parsed.resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
                            .root(),
                    substituted);
        } catch (ConfigException e) {
            throw syntaxError(file, e);
        } catch (StackOverflowError e) {
            throw PenstockException.config("The file's objects or substitutions are nested too deeply")
                    .at(file.toString());
        }
    }

    private static PenstockException syntaxError(Path file, ConfigException failure) {
        ConfigOrigin origin = failure.origin();
        String message = String.valueOf(failure.getMessage());
        if (origin != null && message.startsWith(origin.description() + ": ")) {
            message = message.substring(origin.description().length() + 2);
        }
        message = message.startsWith("Key ")
                ? "A key has no = and value after it"
                : FROM_FIRST_TOKEN.matcher(message).replaceFirst("$1").replaceFirst("(, got|[,:])? *$", "");
        return PenstockException.config("This is not valid HOCON: " + message)
                .at(origin == null ? file.toString() : Problems.place(origin))
                .remedy("Check the braces, and put URLs, patterns and passwords in double quotes.");
    }

    /** People keep secrets in the environment. */
    public static boolean isFromEnvironment(ConfigValue value) {
        return value.origin().description().contains("env variables");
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
