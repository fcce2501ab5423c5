package io.penstock.cli.terminal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.penstock.runtime.config.RuntimeOptions;
import io.penstock.runtime.config.SecretFile;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.plugin.PluginRole;
import io.penstock.spi.option.Option;
import io.penstock.spi.source.SourceFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** Writes out the declared options, for a terminal or as the reference page. */
public final class OptionReference {
    private static final int TEXT_WIDTH = 92;
    private static final String FORMATS_NOTE = "It also takes the options of the format that it reads.";

    /** An option, under its full key. */
    private record Line(String key, Option<?> option) {
        String meaning() {
            return option.description()
                    + SecretFile.optionFor(option)
                            .map(file -> " `" + file.key() + "` reads it from a file.")
                            .orElse("");
        }

        String row() {
            String fallback = option.isRequired()
                    ? "required"
                    : option.defaultText().map(value -> "`" + value + "`").orElse("");
            return Stream.of("`" + key + "`", type(), fallback, meaning())
                    .map(cell -> cell.replace("|", "\\|"))
                    .collect(joining(" | ", "| ", " |\n"));
        }

        String type() {
            return option.choices().isEmpty()
                    ? (option.isSecret() ? "secret " : "")
                            + Option.spell(option.shape()).replace('-', ' ')
                    : String.join(", ", option.choices());
        }
    }

    private OptionReference() {}

    public static List<PluginCatalog.Entry> inOrder(PluginCatalog catalog) {
        return catalog.entries().stream()
                .sorted(Comparator.<PluginCatalog.Entry>comparingInt(entry -> PluginRole.ALL.indexOf(entry.role()))
                        .thenComparing(entry -> entry.factory().name()))
                .toList();
    }

    public static String plainText(PluginCatalog.Entry entry) {
        StringBuilder text =
                new StringBuilder(entry.factory().name() + " (" + entry.role().name() + "): " + summary(entry) + "\n");
        List<Option<?>> options = new ArrayList<>(entry.factory().options());
        options.addAll(RuntimeOptions.of(entry.role()));
        for (Line line : lines("", options)) {
            Option<?> option = line.option();
            text.append("\n  ")
                    .append(line.key())
                    .append("  <")
                    .append(line.type())
                    .append('>')
                    .append(option.isRequired() ? "  required" : "")
                    .append(option.defaultText()
                            .map(value -> "  default: " + value)
                            .orElse(""))
                    .append("\n      ")
                    .append(WordUtils.wrap(line.meaning(), TEXT_WIDTH, "\n      ", false));
        }
        return text.append('\n').toString();
    }

    public static String markdown(PluginCatalog catalog) {
        Page page = new Page();
        page.addSection("Top level", "", RuntimeOptions.PIPELINE);
        for (PluginRole<?> role : PluginRole.ALL) {
            if (!RuntimeOptions.of(role).isEmpty()) {
                page.addSection("Every " + role.name(), "", RuntimeOptions.of(role));
            }
            inOrder(catalog).stream()
                    .filter(entry -> entry.role().equals(role))
                    .forEach(entry -> page.addSection(
                            "The " + entry.factory().name() + " " + role.name(),
                            summary(entry),
                            entry.factory().options()));
        }
        return page.text.toString();
    }

    private static String summary(PluginCatalog.Entry entry) {
        boolean readsFormats = entry.factory() instanceof SourceFactory source && source.readsFormats();
        return entry.factory().description() + (readsFormats ? " " + FORMATS_NOTE : "");
    }

    /** The Markdown page. It describes an option once, and later sections that share it link there. */
    private static final class Page {
        private final StringBuilder text = new StringBuilder(
                "# Options\n\n`penstock describe --markdown` writes this page from the plugins' own declarations.\n");
        private final Map<String, String> titleByRow = new HashMap<>();

        void addSection(String title, String summary, List<Option<?>> options) {
            text.append("\n## ").append(title).append('\n').append(summary.isEmpty() ? "" : "\n" + summary + "\n");
            Map<String, List<Line>> byTitle = lines("", options).stream()
                    .collect(groupingBy(
                            line -> titleByRow.computeIfAbsent(line.row(), row -> title),
                            LinkedHashMap::new,
                            toList()));
            List<Line> own = byTitle.remove(title);
            if (own != null) {
                text.append("\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
                own.forEach(line -> text.append(line.row()));
            }
            byTitle.forEach(this::addLink);
        }

        private void addLink(String title, List<Line> shared) {
            String name = title.toLowerCase(Locale.ROOT);
            text.append("\nAs in [%s](#%s): %s.\n"
                    .formatted(
                            name,
                            name.replace(' ', '-'),
                            shared.stream().map(line -> "`" + line.key() + "`").collect(joining(", "))));
        }
    }

    /** A list's entries often repeat their owner's options to override them. Those are shown once. */
    private static List<Line> lines(String prefix, List<Option<?>> options) {
        List<Line> lines = new ArrayList<>();
        for (Option<?> option : options) {
            lines.add(new Line(prefix + option.key(), option));
            lines.addAll(lines(
                    prefix + option.key() + "[].",
                    option.members().stream()
                            .filter(member -> !options.contains(member))
                            .toList()));
        }
        return lines;
    }
}
