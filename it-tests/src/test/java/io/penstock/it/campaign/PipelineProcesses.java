package io.penstock.it.campaign;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** Starts and kills the processes of a pipeline, and helps none of them. One that ends fails the test, unless a standby has taken its lease. */
final class PipelineProcesses implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final Pattern TABLES = Pattern.compile("(?m)^penstock_tables\\{.*state=\"(\\w+)\".*} [1-9]");
    private static final Set<String> COPYING = Set.of("waiting", "copying", "repairing");

    private final ClickHouseServer server;
    private final Path file;
    private final Multiset<String> starts = TreeMultiset.create();
    private final Deployment deployment;
    private final List<Penstock.Running> processes = new CopyOnWriteArrayList<>();
    private final StringBuilder log = new StringBuilder();
    private boolean wasCopying;

    PipelineProcesses(Copies copies, Deployment deployment) {
        this.deployment = deployment;
        this.server = copies.server();
        this.file = copies.file();
    }

    /** The process that runs the pipeline, or did last. */
    Penstock.Running running() {
        return owner().orElse(processes.get(0));
    }

    /** Empty while the lease is that of a process which has ended. */
    Optional<Penstock.Running> owner() {
        if (deployment == Deployment.FOLDER || server.count("penstock.leases") == 0) {
            return Optional.empty();
        }
        String owner = server.value("SELECT owner FROM penstock.leases ORDER BY term DESC LIMIT 1");
        return processes.stream()
                .filter(each -> each.process().isAlive()
                        && owner.startsWith("process " + each.process().pid() + " "))
                .findFirst();
    }

    /** How often a process was started, by the reason. */
    Multiset<String> starts() {
        return starts;
    }

    /** Kills the process that runs the pipeline, if there is one, and starts another. */
    void restart(String reason) {
        if (!processes.isEmpty()) {
            remove(running());
        }
        fill(reason);
    }

    private void remove(Penstock.Running process) {
        process.kill();
        log.append(process.err());
        processes.remove(process);
    }

    private void fill(String reason) {
        while (processes.size() < deployment.processes()) {
            start(reason);
        }
    }

    private Penstock.Running start(String reason, String... options) {
        starts.add(reason);
        Penstock.Running started = Penstock.installed()
                .start(Stream.concat(Stream.of("run", fileOnNewDisk()), Stream.of(options))
                        .toArray());
        processes.add(started);
        return started;
    }

    private Path fileOnNewDisk() {
        try {
            return deployment == Deployment.FOLDER
                    ? file
                    : Files.writeString(
                            Files.createTempDirectory(file.getParent(), "machine")
                                    .resolve("shop.conf"),
                            Files.readString(file) + deployment.keys());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether a table is being copied or repaired, as the last process that knew has said. */
    boolean isCopying() throws InterruptedException {
        for (Penstock.Running process : processes) {
            Set<String> states = tableStatesIn(process);
            if (!states.isEmpty()) {
                wasCopying = !Collections.disjoint(states, COPYING);
            }
        }
        return wasCopying;
    }

    private static Set<String> tableStatesIn(Penstock.Running process) throws InterruptedException {
        Optional<Site> site = Site.announcedIn(process.err());
        try {
            return site.isEmpty()
                    ? Set.of()
                    : TABLES.matcher(site.get().get("/metrics").body())
                            .results()
                            .map(state -> state.group(1))
                            .collect(toSet());
        } catch (IOException isRestarting) {
            return Set.of();
        }
    }

    /** What the processes that have ended logged since the last call. */
    String takeLog() {
        String taken = log.toString();
        log.setLength(0);
        return taken;
    }

    /** A former owner has to end, so a new process becomes the standby. */
    void requireRunning() {
        for (Penstock.Running process : processes) {
            if (!process.process().isAlive()) {
                assertThat(deployment).as(process::err).isEqualTo(Deployment.STANDBY);
                process.await().assertFailed(1, "has lost its lease");
                remove(process);
                fill("after a takeover");
            }
        }
    }

    /** Waits, and fails if the pipeline stops meanwhile. */
    void awaitThat(Callable<Boolean> condition) {
        try {
            await().atMost(PATIENCE)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(100))
                    .until(() -> {
                        boolean alive = processes.stream()
                                .allMatch(each -> each.process().isAlive());
                        boolean met = condition.call();
                        if (!met && !alive) {
                            requireRunning();
                        }
                        return met;
                    });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(
                    "The pipeline is stuck, with the log:\n" + log + Lists.transform(processes, Penstock.Running::err),
                    e);
        }
    }

    /** Runs the pipeline to the end of a shop that no longer changes. That fails if a table is left suspended. */
    void catchUp() {
        requireRunning();
        close();
        start("to catch up", "--until-caught-up").await().assertSucceeded();
        close();
        wasCopying = false;
    }

    @Override
    public void close() {
        processes.forEach(this::remove);
    }
}
