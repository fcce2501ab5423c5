package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
                        "--strict-checksums",
                        "-Dmaven.repo.local="
                                + localRepositoryWithoutPenstock(penstock.home().getParent()),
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

    /** It has what the build has fetched, and no SPI that Maven could take in place of the tarball's. */
    private static Path localRepositoryWithoutPenstock(Path folder) throws IOException {
        Path fetched = Path.of(System.getProperty("penstock.repository"));
        Path repository = folder.resolve("repository");
        linkAllBut("io", fetched, repository);
        linkAllBut("penstock", fetched.resolve("io"), repository.resolve("io"));
        return repository;
    }

    private static void linkAllBut(String name, Path from, Path to) throws IOException {
        Files.createDirectory(to);
        for (Path entry : MoreFiles.listFiles(from)) {
            if (!entry.endsWith(name)) {
                Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"penstock-spi, io/penstock/spi/event/Truncate", "penstock-spi-testkit, io/penstock/testkit/TestContext"
    })
    void theRepositoryHasSourcesAndJavadoc(String artifact, String type) throws IOException {
        String version = System.getProperty("penstock.version");
        Path folder = Penstock.installed().home().resolve(Path.of("repository/io/penstock", artifact, version));
        for (Map.Entry<String, String> kind :
                Map.of("", ".class", "-sources", ".java", "-javadoc", ".html").entrySet()) {
            try (ZipFile jar = new ZipFile(folder.resolve(artifact + "-" + version + kind.getKey() + ".jar")
                    .toFile())) {
                assertThat(jar.stream().map(ZipEntry::getName)).contains(type + kind.getValue());
            }
        }
    }
}
