package io.penstock.it.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Programs;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One process for a long time, under changes and lost connections. Nothing that it holds may keep growing. */
@Slow
class SoakIT {
    private static final Duration LENGTH =
            Duration.ofSeconds(Integer.getInteger("penstock.seconds", Scratch.size(30 * 60, 20)));
    private static final int SAMPLES = Scratch.size(60, 12);
    private static final Pattern TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");

    /** The heap is what is live after a full collection. */
    private record Usage(long heapBytes, long threads, long files, long stateBytes) {}

    @Test
    void heapThreadsFilesAndStateStayLevel(@TempDir Path folder) throws Exception {

        List<Usage> samples = new ArrayList<>();
        try (Shop shop = new SqlShop.MySql(EnumSet.allOf(ShopTable.class));
                Copies copies = new Copies(shop, folder)) {
            Workload workload = new Workload(shop, 1);
            try (workload;
                    Penstock.Running running = Penstock.installed().start("run", copies.file())) {
                running.awaitThat(() -> running.err().contains("Streaming:"));
                while (samples.size() < SAMPLES) {
                    Thread.sleep(LENGTH.dividedBy(SAMPLES).toMillis());
                    assertThat(running.process().isAlive()).as(running::err).isTrue();
                    samples.add(usageOf(running.process().pid(), copies.state()));
                    workload.hurry();
                    shop.wire().cut();
                    copies.proxy().arm(FaultProxy.Fault.LOSE_RESPONSE, FaultProxy.INSERT);
                }
            }
            Penstock.installed().run("run", copies.file(), "--until-caught-up").assertSucceeded();
            copies.assertEqual();
            System.out.printf(
                    "Soak of %d s: %d changes; %s%n", LENGTH.toSeconds(), workload.changes(), copies.compared());
        }

        assertAll(
                () -> assertLevel("Heap bytes after GC", samples, Usage::heapBytes, 16 << 20),
                () -> assertLevel("Threads", samples, Usage::threads, 10),
                () -> assertLevel("Open files", samples, Usage::files, 20),
                () -> assertLevel("State folder bytes", samples, Usage::stateBytes, 1 << 20));
    }

    /** Buffers come and go, so the least of the last quarter is held against that of the second. */
    private static void assertLevel(String name, List<Usage> samples, ToLongFunction<Usage> figure, long slack) {
        List<Long> least = Lists.partition(samples, samples.size() / 4).stream()
                .map(quarter -> quarter.stream().mapToLong(figure).min().orElseThrow())
                .toList();
        System.out.printf(
                "%s: %d at the start, %d at the end, %d at most; the least in each quarter %s%n",
                name,
                figure.applyAsLong(samples.get(0)),
                figure.applyAsLong(samples.get(samples.size() - 1)),
                samples.stream().mapToLong(figure).max().orElseThrow(),
                least);
        assertThat(least.get(3)).as(name).isLessThan(least.get(1) + slack);
    }

    private static Usage usageOf(long pid, Path state) throws IOException {
        Process histogram =
                new ProcessBuilder(Programs.ofJdk("jcmd"), Long.toString(pid), "GC.class_histogram").start();
        Matcher total = TOTAL.matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8));
        assertThat(total.find()).isTrue();
        return new Usage(
                Long.parseLong(total.group(1)),
                MoreFiles.listFiles(Path.of("/proc/" + pid + "/task")).size(),
                MoreFiles.listFiles(Path.of("/proc/" + pid + "/fd")).size(),
                Streams.stream(MoreFiles.fileTraverser().breadthFirst(state))
                        .filter(Files::isRegularFile)
                        .mapToLong(file -> file.toFile().length())
                        .sum());
    }
}
