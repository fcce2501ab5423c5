package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of {@code docs/plugins.md}, in an unpacked tarball. */
class PluginExampleIT {
    private static final String A_1001 = "3066067c0e144cf1a614ecdb61a88919d8b2efaeca33bd8e3184d8b939a01288";
    private static final String A_1002 = "9754d33b892bc9132ce5f21d792c7734778ff81bb4d4dbc5e574426ac1afea1a";

    @Test
    void theExampleBuildsPassesItsContractAndRuns(@TempDir Path folder) throws IOException, InterruptedException {
        Penstock penstock = Penstock.unpack().withEnvironment("PSEUDONYM_KEY", "change-me");
        Path project = penstock.home().resolve("examples/plugin");
        Programs.run(new ProcessBuilder(
                        "mvn",
                        "--batch-mode",
                        "-Dmaven.repo.local=" + System.getProperty("penstock.repository"),
                        "package")
                .directory(project.toFile()));
        assertThat(project.resolve("target/surefire-reports/io.penstock.example.pseudonym.PseudonymizerTest.txt"))
                .content()
                .contains("Tests run: 5, Failures: 0, Errors: 0, Skipped: 0");

        Files.copy(project.resolve("target/pseudonym-1.0.jar"), penstock.home().resolve("plugins/pseudonym-1.0.jar"));
        Workspace workspace = Workspace.in(folder);
        Path pipeline = Files.writeString(
                project.resolve("orders.conf"),
                "target { url = \"%s\", database = %s }"
                        .formatted(workspace.server().url(), workspace.database()),
                StandardOpenOption.APPEND);
        penstock.run("run", pipeline).assertSucceeded();

        assertThat(workspace.rows("orders"))
                .containsExactly("1|" + A_1001 + "|19", "2|" + A_1002 + "|5", "3|" + A_1001 + "|7");
    }
}
