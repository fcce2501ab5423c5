package io.penstock.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The tarball says under which terms all of it comes. */
class NoticeIT {
    private final Path home = Penstock.installed().home();

    @Test
    void theNoticeNamesEveryBundledLibrary() throws IOException {
        List<String> named = Files.readAllLines(home.resolve("NOTICE")).stream()
                .filter(line -> line.startsWith("    "))
                .flatMap(line -> Stream.of(line.strip().split(", ?")))
                .toList();

        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith(".jar") && !name.startsWith("penstock-"))
                            .map(name -> name.replaceFirst("-\\d.*", "")))
                    .as("the libraries, each of which NOTICE must name under its licence")
                    .contains("guice", "mysql-connector-j")
                    .isSubsetOf(named);
        }
        assertThat(home.resolve("LICENSE")).content().contains("Apache License", "Version 2.0");
    }
}
