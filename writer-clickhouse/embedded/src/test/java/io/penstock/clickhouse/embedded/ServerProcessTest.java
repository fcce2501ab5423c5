package io.penstock.clickhouse.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerProcessTest {
    @ParameterizedTest
    @CsvSource({
        "http://127.0.0.1:18123, true",
        "http://localhost:18123, true",
        "http://localhost:18124, false",
        "http://localhost.example:18123, false"
    })
    void onlyItsOwnPortOnLoopbackNamesTheEngine(URI address, boolean expected, @TempDir Path folder)
            throws IOException {
        Files.createFile(Files.createDirectories(folder.resolve("data")).resolve(EngineHost.LISTENING));

        assertThat(new ServerProcess(ProcessHandle.current(), 18123).isListeningAt(address, folder))
                .isEqualTo(expected);
    }
}
