package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.clickhouse.embedded.UserFolders;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Programs;
import io.penstock.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of the tarball's {@code docs/tutorial.md} in one shell, with free ports in place of the page's two. */
class TutorialIT {
    /** A block of commands, and the block of output that follows it, if one does before the next commands. */
    private static final Pattern STEP =
            Pattern.compile("(?ms)^```sh\\n(.*?)^```\\n(?:(?:(?!```).)*```text\\n(.*?)^```)?");

    /** The shell gets the launcher's path. If a step fails, the trap ends the pipeline and the server that the page started. */
    private static final String PREAMBLE = """
            set -e
            trap 'kill -9 $(jobs -p) $(cat ~/penstock-tutorial/data/*.pid 2>/dev/null) 2>/dev/null || true' EXIT
            cd "$(dirname "$1")/.."
            """;

    private record Step(String commands, String shown) {}

    @Test
    void theCommandsPrintWhatThePageShowsAndLeaveNothingBehind(@TempDir Path home, @TempDir Path outputs)
            throws IOException, InterruptedException {
        Penstock penstock = Penstock.installed()
                .withEnvironment("HOME", home)
                .withEnvironment("XDG_CACHE_HOME", UserFolders.cache().getParent());
        String page = Files.readString(penstock.home().resolve("docs/tutorial.md"))
                .replace("13306", String.valueOf(Scratch.freePort()))
                .replace("9404", String.valueOf(Scratch.freePort()));
        List<Step> steps = STEP.matcher(page)
                .results()
                .map(step -> new Step(step.group(1), step.group(2)))
                .toList();
        assertThat(steps)
                .filteredOn(step -> step.shown() != null)
                .isNotEmpty()
                .hasSize(page.split("```text").length - 1);

        StringBuilder script = new StringBuilder(PREAMBLE);
        for (int i = 0; i < steps.size(); i++) {
            script.append(
                    "{\n%s} > '%s'\n".formatted(installingOnce(steps.get(i).commands()), outputs.resolve("step" + i)));
        }
        Path file = Files.writeString(outputs.resolve("tutorial.sh"), script);
        try (Penstock.Running shell = penstock.startUnder(List.of("timeout", "9m", "bash", file.toString()))) {
            shell.await().assertSucceeded();
        }

        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step.shown() != null) {
                String printed = Files.readString(outputs.resolve("step" + i));
                // Of a check's report, the page shows only the last line.
                String compared = step.commands().contains("penstock check")
                        ? printed.substring(printed.lastIndexOf("\n\n") + 2)
                        : printed;
                assertThat(compared).as(step.commands()).isEqualTo(step.shown());
            }
        }
        assertThat(home).isEmptyDirectory();
    }

    /** The command that installs MySQL runs in the cache, once for each wording of it. Every test run then links to its result. */
    private static String installingOnce(String commands) throws IOException, InterruptedException {
        if (!commands.startsWith("micromamba ")) {
            return commands;
        }
        Path folder = Files.createDirectories(
                UserFolders.cache().resolve("test-servers/tutorial-" + Integer.toHexString(commands.hashCode())));
        Programs.install(
                folder, "mysql/bin/mysqld", new ProcessBuilder("bash", "-c", commands).directory(folder.toFile()));
        return "ln -s '%s' mysql\n".formatted(folder.resolve("mysql"));
    }
}
