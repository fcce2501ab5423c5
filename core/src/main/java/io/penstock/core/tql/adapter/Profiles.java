package io.penstock.core.tql.adapter;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import io.penstock.core.config.Hocon;
import io.penstock.core.tql.draft.Draft;
import io.penstock.spi.PenstockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The file of {@code --profiles}, which gives each connection profile its keys. */
public final class Profiles {
    public static final Profiles NONE =
            new Profiles(Optional.empty(), ConfigFactory.empty().root());

    private static final Set<String> PRINTABLE_KEYS =
            Set.of("type", "url", "base-url", "user", "database", "bootstrap-servers");

    private final Optional<Path> file;
    private final ConfigObject root;

    private Profiles(Optional<Path> file, ConfigObject root) {
        this.file = file;
        this.root = root;
    }

    public static Profiles read(Path file) {
        return new Profiles(Optional.of(file), Hocon.parse(file).root());
    }

    public Optional<Path> file() {
        return file;
    }

    /** A name may be one key in quotes or a path, in any letter case, and on either side may lack its namespace. */
    Optional<Draft.Base> find(String name) {
        List<Draft.Base> all = new ArrayList<>();
        objectsIn(root).forEach((key, object) -> {
            all.add(new Draft.Base(List.of(key), object));
            objectsIn(object).forEach((inner, nested) -> all.add(new Draft.Base(List.of(key, inner), nested)));
        });
        Function<Draft.Base, String> spelling = profile -> String.join(".", profile.path());
        return all.stream()
                .filter(profile -> spelling.apply(profile).equalsIgnoreCase(name))
                .findFirst()
                .or(() -> Optional.of(all.stream()
                                .filter(profile -> isBareFormOf(spelling.apply(profile), name)
                                        || isBareFormOf(name, spelling.apply(profile)))
                                .toList())
                        .filter(alike -> alike.size() == 1)
                        .map(alike -> alike.get(0)));
    }

    private static boolean isBareFormOf(String bare, String qualified) {
        return qualified.substring(qualified.indexOf('.') + 1).equalsIgnoreCase(bare);
    }

    private static Map<String, ConfigObject> objectsIn(ConfigObject owner) {
        Map<String, ConfigObject> objects = new TreeMap<>();
        owner.forEach((key, value) -> {
            if (value instanceof ConfigObject object) {
                try {
                    object.keySet().forEach(object::get);
                    objects.put(key, object);
                } catch (ConfigException.NotResolved e) {
                    throw PenstockException.config("The profile " + key + " extends one that does not exist")
                            .at(value.origin().description());
                }
            }
        });
        return objects;
    }

    /** Copies a profile's keys if they are all fit to print, and otherwise refers to it. */
    static void apply(Draft.Base profile, Draft part) {
        Map<String, ConfigValue> keys = new TreeMap<>(Comparator.<String>reverseOrder());
        keys.putAll(profile.settings());
        if (profile.settings().toConfig().isResolved()
                && PRINTABLE_KEYS.containsAll(keys.keySet())
                && keys.values().stream().allMatch(Profiles::isPrintable)) {
            keys.forEach((key, value) -> {
                if (!part.has(key)) {
                    part.set(key, value.unwrapped().toString());
                }
            });
        } else {
            part.extend(profile);
        }
    }

    private static boolean isPrintable(ConfigValue value) {
        return value.unwrapped() instanceof String text
                && !Hocon.mayBeSecret(value)
                && !Connection.mayHoldPassword(text);
    }
}
