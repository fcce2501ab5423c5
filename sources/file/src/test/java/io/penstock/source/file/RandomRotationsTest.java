package io.penstock.source.file;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.source.Source;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Rotates a log as logrotate does. Every file starts with the same record, and Penstock looks only now and then. */
class RandomRotationsTest {
    private final List<String> written = new ArrayList<>();

    @TempDir
    private Path folder;

    private int rotated;

    static IntStream seeds() {
        return IntStream.range(0, 16);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyRecordLoadsOnce(int seed) throws Exception {
        Random random = new Random(seed);
        boolean copies = seed % 2 == 0;
        boolean packs = seed % 4 < 2;
        Runs runs = new Runs(folder);
        runs.options.putAll(Map.of("path", log(), "follow", true, "poll-interval", Duration.ofMillis(1)));
        begin();
        for (int life = 0; life < 4; life++) {
            try (Source source = runs.open()) {
                for (int look = 0; look < 3; look++) {
                    runs.drain(source);
                    assertThat(runs.rows()).map(row -> row.get(0)).containsExactlyInAnyOrderElementsOf(written);
                    removeAllBut(4);
                    for (int step = random.nextInt(5); step > 0; step--) {
                        if (random.nextBoolean()) {
                            write("r" + written.size());
                        } else {
                            rotate(copies, packs);
                        }
                    }
                }
            }
        }
    }

    private Path log() {
        return folder.resolve("app.csv");
    }

    private Path old(int number, String suffix) {
        return folder.resolve("app.csv." + number + suffix);
    }

    private void begin() throws IOException {
        Files.writeString(log(), "n\n");
        write("start");
        write("r" + written.size());
    }

    private void write(String record) throws IOException {
        written.add(record);
        Files.writeString(log(), record + "\n", CREATE, APPEND);
        Files.setLastModifiedTime(log(), FileTime.fromMillis(1000L * written.size()));
    }

    private void rotate(boolean copies, boolean packs) throws IOException {
        for (int number = rotated++; number > 0; number--) {
            String suffix = packs ? ".gz" : "";
            Files.move(old(number, suffix), old(number + 1, suffix));
        }
        if (copies) {
            Files.setLastModifiedTime(Files.copy(log(), old(1, "")), FileTime.fromMillis(1000L * written.size() + 1));
        } else {
            Files.move(log(), old(1, ""));
        }
        begin();
        if (packs) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(old(1, ".gz")))) {
                Files.copy(old(1, ""), out);
            }
            Files.setLastModifiedTime(old(1, ".gz"), Files.getLastModifiedTime(old(1, "")));
            Files.delete(old(1, ""));
        }
    }

    private void removeAllBut(int kept) throws IOException {
        for (; rotated > kept; rotated--) {
            Files.deleteIfExists(old(rotated, ""));
            Files.deleteIfExists(old(rotated, ".gz"));
        }
    }
}
