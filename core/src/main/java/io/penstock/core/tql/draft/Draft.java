package io.penstock.core.tql.draft;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigOriginFactory;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object of a pipeline file. Each key knows its line in the TQL, which does not count when drafts are compared. */
public final class Draft {
    /** A connection profile that holds what must not be printed, and so is referred to. */
    public record Base(List<String> path, ConfigObject settings) {}

    private final int line;
    private final Map<String, Value> values = new LinkedHashMap<>();
    private final Map<String, Integer> lines = new HashMap<>();
    private Optional<Base> base = Optional.empty();

    public Draft(int line) {
        this.line = line;
    }

    public Draft set(String key, Value value, int valueLine) {
        values.put(key, value);
        lines.put(key, valueLine);
        return this;
    }

    public Draft set(String key, String text, int valueLine) {
        return set(key, new Value.Text(text), valueLine);
    }

    public Draft set(String key, String text) {
        return set(key, text, line);
    }

    /** Sets a key that is printed before the others. */
    public void setFirst(String key, Value value) {
        Map<String, Value> others = new LinkedHashMap<>(values);
        values.clear();
        values.put(key, value);
        others.forEach(values::putIfAbsent);
    }

    public Draft setTexts(String key, List<String> texts, int valueLine) {
        return set(key, Value.Several.texts(texts), valueLine);
    }

    /** Sets a list of objects, unless it is empty. */
    public Draft setBlocks(String key, List<Draft> drafts) {
        return drafts.isEmpty()
                ? this
                : set(
                        key,
                        new Value.Several(drafts.stream().map(Value.Block::new).toList()),
                        drafts.get(0).line);
    }

    public Draft setBlock(String key, Draft draft) {
        return set(key, new Value.Block(draft), draft.line);
    }

    /** The object under a key, which is added if it is missing. */
    public Draft block(String key, int blockLine) {
        if (!(values.get(key) instanceof Value.Block)) {
            setBlock(key, new Draft(blockLine));
        }
        return ((Value.Block) requireNonNull(values.get(key))).draft();
    }

    /** Takes over the keys of another. */
    public Draft setAll(Draft other) {
        other.values.forEach((key, value) -> set(key, value, other.lines.getOrDefault(key, line)));
        base = other.base.or(() -> base);
        return this;
    }

    public void extend(Base profile) {
        base = Optional.of(profile);
    }

    public boolean has(String key) {
        return values.containsKey(key)
                || base.filter(each -> each.settings().containsKey(key)).isPresent();
    }

    public Optional<Value> find(String key) {
        return Optional.ofNullable(values.get(key));
    }

    /** The text that a profile gave a key. */
    public Optional<String> inherited(String key) {
        return find(key)
                .filter(Value.Text.class::isInstance)
                .map(value -> ((Value.Text) value).text())
                .or(() -> base.map(
                                profile -> profile.settings().withOnlyKey(key).toConfig())
                        .filter(config -> config.isResolved() && config.hasPath(key))
                        .map(config -> config.getAnyRef(key).toString()));
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    public Optional<Base> base() {
        return base;
    }

    public int line() {
        return line;
    }

    Map<String, Value> values() {
        return values;
    }

    /** As if it had been read from a pipeline file, but with the TQL's lines. A variable that is not set stays open. */
    public ConfigObject toConfig(Path file, Function<Value.Withheld, Value> secrets) {
        return toObject(ConfigOriginFactory.newFile(file.toString()), secrets)
                .toConfig()
                .resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
                .root();
    }

    private ConfigObject toObject(ConfigOrigin file, Function<Value.Withheld, Value> secrets) {
        Map<String, ConfigValue> keys = new HashMap<>();
        base.ifPresent(profile -> keys.putAll(profile.settings()));
        values.forEach((key, value) -> keys.merge(
                key,
                convert(value, file.withLineNumber(lines.getOrDefault(key, line)), secrets),
                (inherited, own) -> own.withFallback(inherited)));
        return ConfigValueFactory.fromMap(keys).withOrigin(file.withLineNumber(line));
    }

    private static ConfigValue convert(Value value, ConfigOrigin origin, Function<Value.Withheld, Value> secrets) {
        if (value instanceof Value.Withheld withheld) {
            return convert(secrets.apply(withheld), origin, secrets);
        }
        if (value instanceof Value.Block block) {
            return block.draft().toObject(origin, secrets);
        }
        if (value instanceof Value.Variable variable) {
            return requireNonNull(ConfigFactory.parseString("key = " + variable.substitution())
                            .root()
                            .get("key"))
                    .withOrigin(origin);
        }
        Object plain = value instanceof Value.Several several
                ? several.values().stream()
                        .map(each -> convert(each, origin, secrets))
                        .toList()
                : ((Value.Text) value).text();
        return ConfigValueFactory.fromAnyRef(plain).withOrigin(origin);
    }

    /** Whether an object in it refers to a profile. */
    public boolean usesProfile() {
        return within(new Value.Block(this))
                .anyMatch(value ->
                        value instanceof Value.Block block && block.draft().base.isPresent());
    }

    public Stream<Value.Withheld> withheld() {
        return within(new Value.Block(this))
                .filter(Value.Withheld.class::isInstance)
                .map(Value.Withheld.class::cast);
    }

    /** A value, and all that it holds. */
    private static Stream<Value> within(Value value) {
        Collection<? extends Value> parts = value instanceof Value.Several several
                ? several.values()
                : value instanceof Value.Block block ? block.draft().values.values() : List.of();
        return Stream.concat(Stream.of(value), parts.stream().flatMap(Draft::within));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Draft that
                && values.equals(that.values)
                && base.map(Base::path).equals(that.base.map(Base::path));
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }
}
