package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsIT {
    private static final Path ROOT = Path.of(System.getProperty("penstock.root"));
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```hocon\\n(.*?)^ *```");
    private static final Pattern SOURCE = Pattern.compile("(?m)^ *source *[{=]");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Z][A-Z0-9_]*)}");

    private final Penstock penstock = Penstock.installed();

    private static List<Path> filesIn(String folder, String extension) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(extension))
                    .sorted()
                    .toList();
        }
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

    @Test
    void theOptionsPageIsWhatThePluginsDeclare() throws IOException {
        assertThat(Files.readString(ROOT.resolve("docs/options.md")))
                .as("Write the page anew: ./penstock describe --markdown > docs/options.md")
                .isEqualTo(
                        penstock.run("describe", "--markdown").assertSucceeded().out());
    }

    @Test
    void everyWholePipelineInTheDocsIsValid(@TempDir Path folder) throws IOException {
        List<Path> pages = new ArrayList<>(filesIn("docs", ".md"));
        pages.add(ROOT.resolve("README.md"));
        List<Path> pipelines = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult block :
                    BLOCK.matcher(Files.readString(page)).results().toList()) {
                if (SOURCE.matcher(block.group(1)).find()) {
                    pipelines.add(Files.writeString(
                            folder.resolve(page.getFileName() + "-" + block.start() + ".conf"), block.group(1)));
                }
            }
        }
        assertValid(pipelines);
    }

    @Test
    void everyExampleThatNeedsNoFurtherPluginIsValid() throws IOException {
        assertValid(filesIn("examples", ".conf").stream()
                .filter(file -> !file.startsWith(ROOT.resolve("examples/plugin")) && !file.endsWith("profiles.conf"))
                .toList());
    }
}
