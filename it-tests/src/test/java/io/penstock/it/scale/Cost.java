package io.penstock.it.scale;

import io.penstock.it.fixture.Penstock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one run took. The last two are 0 for work within a server. */
record Cost(double seconds, double cpuSeconds, long peakBytes) {
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

    /** Some work that a server does. */
    interface Work {
        void run() throws Exception;
    }

    static Cost of(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return new Cost((System.nanoTime() - start) / 1e9, 0, 0);
    }

    /** Some work of a process that is running already. */
    static Cost within(ProcessHandle process, Work work) throws Exception {
        Duration before = process.info().totalCpuDuration().orElseThrow();
        double seconds = of(work).seconds();
        return new Cost(
                seconds,
                process.info().totalCpuDuration().orElseThrow().minus(before).toMillis() / 1e3,
                peakOf(process));
    }

    /** Starts a process, and watches it until it ends. */
    static Cost ofProcess(Callable<Process> start) throws Exception {
        long began = System.nanoTime();
        Process process = start.call();
        Duration cpu = Duration.ZERO;
        long peak = 0;
        do {
            cpu = process.info().totalCpuDuration().orElse(cpu);
            peak = Math.max(peak, peakOf(process.toHandle()));
        } while (!process.waitFor(25, TimeUnit.MILLISECONDS));
        return new Cost((System.nanoTime() - began) / 1e9, cpu.toMillis() / 1e3, peak);
    }

    /** A run of the tarball until it has caught up. */
    static Cost ofRun(Penstock penstock, Path pipeline) throws Exception {
        AtomicReference<Penstock.Running> running = new AtomicReference<>();
        Cost cost = ofProcess(() -> {
            running.set(penstock.start("run", pipeline, "--until-caught-up"));
            return running.get().process();
        });
        running.get().await().assertSucceeded();
        return cost;
    }

    private static long peakOf(ProcessHandle process) {
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            return peak.find() ? Long.parseLong(peak.group(1)) << 10 : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    static Cost median(List<Cost> runs) {
        return new Cost(
                median(runs, Cost::seconds), median(runs, Cost::cpuSeconds), (long) median(runs, Cost::peakBytes));
    }

    static <T> double median(List<T> runs, ToDoubleFunction<T> figure) {
        return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }
}
