package io.penstock.runtime.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import io.penstock.spi.PenstockException;
import java.util.List;
import java.util.Optional;

/** The values of {@code --set}, which take the place of a pipeline's own. Any of them may be a secret, so no message repeats one. */
public final class ConfigOverrides {
    public static final ConfigOverrides NONE = new ConfigOverrides(List.of());

    private record Entry(List<String> path, String value) {
        String key() {
            return ConfigUtil.joinPath(path);
        }
    }

    private final List<Entry> entries;

    private ConfigOverrides(List<Entry> entries) {
        this.entries = entries;
    }

    /** Each is {@code KEY=VALUE}. Of two with one key, the later holds. */
    public static ConfigOverrides parse(List<String> arguments) {
        return new ConfigOverrides(
                arguments.stream().map(ConfigOverrides::parse).toList());
    }

    private static Entry parse(String argument) {
        int sign = argument.indexOf('=');
        try {
            return new Entry(
                    ConfigUtil.splitPath(
                            argument.substring(0, Math.max(0, sign)).strip()),
                    argument.substring(sign + 1));
        } catch (ConfigException e) {
            throw PenstockException.config("--set takes KEY=VALUE, as in --set source.skip-lines=2");
        }
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The value that is given for a key, such as {@code source.path}, by itself or within an object. */
    Optional<String> find(String key) {
        Config given = over(ConfigFactory.empty().root()).toConfig();
        try {
            return given.hasPath(key)
                    ? Optional.of(given.getValue(key).unwrapped().toString())
                    : Optional.empty();
        } catch (ConfigException reportedWhenItIsRead) {
            return Optional.empty();
        }
    }

    Config over(Config config) {
        Config merged = config;
        // A merged object keeps its file and line only if both of its parts name that file.
        ConfigOrigin ofObjects = config.origin().withLineNumber(-1);
        for (Entry entry : entries) {
            ConfigValue value = valueOf(entry);
            for (String name : Lists.reverse(entry.path())) {
                value = value.atKey(name).root().withOrigin(ofObjects);
            }
            merged = ((ConfigObject) value).toConfig().withFallback(merged);
        }
        return merged;
    }

    /** A list, an object or a quoted text is HOCON. Anything else is text as it stands, such as a delimiter. */
    private static ConfigValue valueOf(Entry entry) {
        String place = "--set " + entry.key();
        ConfigValue text = ConfigValueFactory.fromAnyRef(entry.value(), place);
        if (!entry.value().matches("(?s)\\[.*]|\\{.*}|\".*\"")) {
            return text;
        }
        try {
            return requireNonNull(ConfigFactory.parseString(
                            "value = " + entry.value(),
                            ConfigParseOptions.defaults().setOriginDescription(place))
                    .root()
                    .get("value"));
        } catch (ConfigException notHocon) {
            return text;
        }
    }

    /** The keys of a pipeline that no file describes, with these values. */
    public ConfigObject over(ConfigObject root) {
        return over(root.toConfig())
                .resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
                .root();
    }
}
