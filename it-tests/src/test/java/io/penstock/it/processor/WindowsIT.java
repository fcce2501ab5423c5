package io.penstock.it.processor;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Loading;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WindowsIT {
    @TempDir
    private Path folder;

    @Test
    void resultsAcrossKillsEqualClickHousesOwnOverTheSameRows() throws IOException {
        int count = Scratch.size(1_000_000, 40_000);
        Random random = new Random(5);
        // Each row is up to 4 s out of order.
        Files.write(
                folder.resolve("readings.csv"),
                Stream.concat(
                                Stream.of("at,sensor,amount"),
                                IntStream.range(0, count)
                                        .mapToObj(n -> Instant.ofEpochMilli(
                                                        1_700_000_000_000L + n * 250L - random.nextInt(4000))
                                                + ",s" + random.nextInt(5) + ","
                                                + (n % 9 == 0 ? "" : BigDecimal.valueOf(random.nextInt(99_999), 2))))
                        .toList());
        String aggregates =
                "sensor, count(*) AS n, count(amount) AS m, sum(amount) AS total, min(amount) AS low, max(amount) AS high";
        Loading loading = new Loading(folder, """
                source { type = file, path = readings.csv }
                windows { type = query, max-groups = 400 }
                targets {
                  rows = ${target} { flush.rows = %d, rate-limit { rows-per-second = %d, burst = 0 } }
                  tumbling = ${target} { processors = [${windows} { table = tumbled, sql = "SELECT window_start, %s FROM tumble(input, at, 1m) GROUP BY window_start, sensor" }] }
                  hopping = ${target} { processors = [${windows} { table = hopped, sql = "SELECT window_start, %<s FROM hop(input, at, 20s, 1m) GROUP BY window_start, sensor" }] }
                }
                """.formatted(count / 40, count / 5, aggregates));
        Files.writeString(
                loading.file(),
                Files.readString(loading.file())
                        .replaceFirst("target", "server")
                        .replace("${target}", "${server}"));

        for (int kill = 0; kill < Scratch.size(8, 3); kill++) {
            long before = loading.count("readings");
            try (Penstock.Running running = loading.start()) {
                running.awaitThat(() -> loading.count("readings") > before + count / 15);
            }
        }
        assertThat(loading.count("readings")).isLessThan(count);
        assertThat(loading.count("hopped")).isPositive();
        loading.catchUp();

        assertThat(loading.lines("SELECT * FROM $target.tumbled ORDER BY ALL"))
                .hasSizeGreaterThan(count / 50)
                .isEqualTo(loading.lines("SELECT toStartOfMinute(at) AS start, " + aggregates
                        + " FROM $target.readings GROUP BY ALL ORDER BY ALL"));
        assertThat(loading.lines("SELECT * FROM $target.hopped ORDER BY ALL"))
                .isEqualTo(
                        loading.lines("SELECT toStartOfInterval(at, INTERVAL 20 SECOND) - back AS start, " + aggregates
                                + " FROM $target.readings ARRAY JOIN [0, 20, 40] AS back GROUP BY ALL ORDER BY ALL"));
    }
}
