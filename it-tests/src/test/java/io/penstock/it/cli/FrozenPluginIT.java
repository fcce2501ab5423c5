package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plugin of every role, as it was written for the first release, in today's tarball. */
class FrozenPluginIT {
    private static final Path SOURCES =
            Path.of(System.getProperty("penstock.root"), "it-tests/src/test/resources/frozen-plugin");
    private static final Penstock PENSTOCK = Penstock.unpack();

    @TempDir
    private Path folder;

    private static void tool(String name, Stream<Object> arguments) {
        assertThat(ToolProvider.findFirst(name)
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                arguments.map(Object::toString).toArray(String[]::new)))
                .as(name)
                .isZero();
    }

    @BeforeAll
    static void install(@TempDir Path classes) throws IOException {
        Path spi = PENSTOCK.home().resolve("lib/penstock-spi-" + System.getProperty("penstock.version") + ".jar");
        try (Stream<Path> sources = Files.list(SOURCES.resolve("frozen"))) {
            tool("javac", Stream.concat(Stream.of("-cp", spi, "-d", classes), sources));
        }
        tool(
                "jar",
                Stream.of(
                        "cf",
                        PENSTOCK.home().resolve("plugins/frozen.jar"),
                        "-C",
                        classes,
                        ".",
                        "-C",
                        SOURCES,
                        "META-INF/services"));
    }

    /** All that the ledger holds after a run from the source. */
    private List<String> run(String source) throws IOException {
        Path pipeline = Files.writeString(folder.resolve("frozen.conf"), """
                source { %s }
                processors = [
                  { type = frozen-total }
                  { type = query, sql = "SELECT n, frozen_backwards(word) AS word, total FROM input" }
                ]
                target { type = frozen-ledger, folder = ledger }
                """.formatted(source));
        PENSTOCK.run("run", pipeline).assertSucceeded();
        List<String> lines = new ArrayList<>();
        for (File file : folder.resolve("ledger").toFile().listFiles()) {
            lines.addAll(Files.readAllLines(file.toPath()));
        }
        return lines;
    }

    @Test
    void itsSourceAndProcessorGoOnFromTheirSavedState() throws IOException {
        run("type = frozen-counter, up-to = 2");

        assertThat(run("type = frozen-counter, up-to = 3"))
                .containsExactlyInAnyOrder(
                        "numbers n=1 word=1on total=1",
                        "numbers n=2 word=null total=3",
                        "numbers n=3 word=3on total=6");
    }

    @Test
    void theFileSourceReadsItsFormat() throws IOException {
        Files.writeString(folder.resolve("poem.words"), "stressed\n  état");

        assertThat(run("type = file, path = poem.words"))
                .containsExactlyInAnyOrder("poem n=1 word=desserts total=1", "poem n=2 word=taté total=3");
    }
}
