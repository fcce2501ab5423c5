package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsIT {
    private static final Path ROOT = Path.of(System.getProperty("penstock.root"));
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```hocon\\n(.*?)^ *```");
    private static final Pattern SOURCE = Pattern.compile("(?m)^ *source *[{=]");
    private static final Pattern PROFILE = Pattern.compile("(?m)^\"[\\w.]+\" \\{");
    private static final Pattern CONNECTOR_CONFIG = Pattern.compile("\"penstock\\.config\": \"(.*)\"");
    private static final Pattern ROUTE_TARGET = Pattern.compile("[{,] target = (\\w+)");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Z][A-Z0-9_]*)}");
    private static final Pattern CODE = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

    private final Penstock penstock = Penstock.installed();

    private static List<Path> filesIn(String folder, String extension) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(extension))
                    .sorted()
                    .toList();
        }
    }

    private static List<String> configsIn(Path page) throws IOException {
        String text = Files.readString(page);
        return Stream.concat(
                        BLOCK.matcher(text).results().map(block -> block.group(1)),
                        CONNECTOR_CONFIG
                                .matcher(text)
                                .results()
                                .map(json -> json.group(1).replace("\\\"", "\"")))
                .toList();
    }

    /** Gives a part of a pipeline the source that it lacks, and the targets that its routes name. */
    private static String completed(String config) {
        if (SOURCE.matcher(config).find()) {
            return config;
        }
        String source = config.contains("source.snapshot")
                ? "source { type = mysql, url = \"mysql://loader@db.example.com/shop\" }\n"
                : "source { type = file, path = orders.csv }\n";
        String targets = ROUTE_TARGET
                .matcher(config)
                .results()
                .map(route -> "targets.%1$s.database = %1$s\n".formatted(route.group(1)))
                .collect(Collectors.joining());
        return source + targets + config;
    }

    private void assertValid(List<Path> pipelines) throws IOException {
        Penstock checker = penstock;
        for (Path pipeline : pipelines) {
            for (MatchResult variable :
                    VARIABLE.matcher(Files.readString(pipeline)).results().toList()) {
                checker = checker.withEnvironment(variable.group(1), "example");
            }
        }
        Object[] arguments = Stream.concat(Stream.of("check", "--offline"), pipelines.stream())
                .toArray();
        assertThat(checker.run(arguments).assertSucceeded().out().lines())
                .containsExactlyElementsOf(
                        pipelines.stream().map(file -> file + " is valid.").toList());
    }

    private static List<MatchResult> outsideCode(Pattern pattern, Path page) throws IOException {
        return pattern.matcher(CODE.matcher(Files.readString(page)).replaceAll(""))
                .results()
                .toList();
    }

    private static List<String> anchorsOf(Path page) throws IOException {
        return outsideCode(HEADING, page).stream()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void everyLinkLeadsToAFileAndHeadingThatExist() throws IOException {
        List<Path> pages = new ArrayList<>(filesIn("docs", ".md"));
        Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                .map(ROOT::resolve)
                .forEach(pages::add);
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link : outsideCode(LOCAL_LINK, page)) {
                Path file = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (Files.notExists(file)
                        || (link.group(2) != null && !anchorsOf(file).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Path index = ROOT.resolve("docs/README.md");

        assertThat(outsideCode(LOCAL_LINK, index).stream().map(link -> link.group(1)))
                .containsAll(filesIn("docs", ".md").stream()
                        .filter(page -> !page.equals(index))
                        .map(page -> page.getFileName().toString())
                        .toList());
    }

    @Test
    void theOptionsPageIsWhatThePluginsDeclare() throws IOException {
        assertThat(Files.readString(ROOT.resolve("docs/options.md")))
                .as("Write the page anew: ./penstock describe --markdown > docs/options.md")
                .isEqualTo(
                        penstock.run("describe", "--markdown").assertSucceeded().out());
    }

    @Test
    void everyPipelineAndPartOfOneInTheDocsIsValid(@TempDir Path folder) throws IOException {
        List<Path> pages = new ArrayList<>(filesIn("docs", ".md"));
        pages.add(ROOT.resolve("README.md"));
        List<Path> pipelines = new ArrayList<>();
        for (Path page : pages) {
            for (String config : configsIn(page)) {
                if (!PROFILE.matcher(config).find()) {
                    pipelines.add(Files.writeString(
                            folder.resolve(page.getFileName() + "-" + pipelines.size() + ".conf"), completed(config)));
                }
            }
        }
        assertValid(pipelines);
    }

    @Test
    void theProfilesInTheDocsServeAnApplication(@TempDir Path folder) throws IOException {
        Path profiles = Files.writeString(
                folder.resolve("profiles.conf"), String.join("\n", configsIn(ROOT.resolve("docs/tql.md"))));
        Path application = Files.writeString(folder.resolve("app.tql"), """
                CREATE APPLICATION App;
                CREATE SOURCE Events USING KafkaReader (connectionProfileName: 'admin.events', Topic: 'events')
                PARSE USING JSONParser () OUTPUT TO Incoming;
                CREATE TARGET Warehouse USING ClickHouseWriter (
                  connectionProfileName: 'admin.warehouse', Tables: 'analytics.events') INPUT FROM Incoming;
                END APPLICATION App;
                """);

        assertThat(penstock.withEnvironment("CH_PASSWORD", "example")
                        .run("check", "--offline", "--profiles", profiles, application)
                        .assertSucceeded()
                        .out())
                .isEqualTo(application + " is valid.\n");
    }

    @Test
    void everyExampleThatNeedsNoFurtherPluginIsValid() throws IOException {
        assertValid(filesIn("examples", ".conf").stream()
                .filter(file -> !file.startsWith(ROOT.resolve("examples/plugin")) && !file.endsWith("profiles.conf"))
                .toList());
    }
}
