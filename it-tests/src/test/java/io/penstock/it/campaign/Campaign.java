package io.penstock.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** Strikes a running pipeline with random faults, and after each round compares its targets with the source. */
final class Campaign implements AutoCloseable {
    private enum Fault {
        KILL_PENSTOCK,
        KILL_CLICKHOUSE,
        KILL_SOURCE,
        CUT_SOURCE,
        STALL_SOURCE,
        CUT_REQUEST,
        STALL_REQUEST,
        LOSE_RESPONSE,
        TOO_MANY_PARTS,
        OUT_OF_MEMORY,
        FULL_DISK
    }

    private static final int FAULTS_PER_ROUND = 22;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Shop shop;
    private final Random random;
    private final ClickHouseServer server = ClickHouseServer.dedicated();
    private final FaultProxy proxy = new FaultProxy(server.port());
    private final Copies copies;
    private final Deque<Fault> deck = new ArrayDeque<>();
    private final Multiset<String> tally = TreeMultiset.create();
    private Penstock.Running running;

    private Campaign(Shop shop, long seed, Path folder) throws IOException {
        this.shop = shop;
        this.random = new Random(seed);
        this.copies = new Copies(shop, server, proxy.url(), folder);
    }

    /** The seed, {@code -Dpenstock.seed}, picks the faults and changes, though not how they fall in time. It closes the shop. */
    static void run(Shop shop, Path folder) throws Exception {
        long seed = Long.getLong("penstock.seed", 1);
        int faults = Integer.getInteger("penstock.faults", Scratch.size(132, 5));
        try (shop;
                Campaign campaign =
                        new Campaign(shop, seed * 31 + shop.getClass().getName().hashCode(), folder)) {
            try {
                for (int left = faults; left > 0; left -= FAULTS_PER_ROUND) {
                    campaign.round(Math.min(left, FAULTS_PER_ROUND));
                }
            } finally {
                System.out.println(shop.getClass().getSimpleName() + ", seed " + seed + ": " + campaign.tally);
            }
        }
    }

    private void round(int faults) throws Exception {
        try (Workload workload = new Workload(shop, random.nextLong())) {
            running = Penstock.installed().start("run", copies.file());
            for (int struck = 0; struck < faults; struck++) {
                // Some faults strike while the pipeline is still recovering from the last.
                if (struck == 0 || random.nextInt(4) > 0) {
                    int before = proxy.inserts();
                    awaitThat(() -> proxy.inserts() > before);
                }
                workload.hurry();
                Thread.sleep(random.nextInt(600));
                Fault fault = draw();
                strike(fault);
                tally.add(fault.name());
                supervise();
            }
        }
        running.kill();
        proxy.releaseStalled();
        copies.assertEqual();
    }

    /** Every kind comes once before any comes again. */
    private Fault draw() {
        if (deck.isEmpty()) {
            List<Fault> all = new ArrayList<>(List.of(Fault.values()));
            all.replaceAll(fault -> shop.wire().isEmpty()
                            && Set.of(Fault.CUT_SOURCE, Fault.STALL_SOURCE).contains(fault)
                    ? Fault.KILL_PENSTOCK
                    : fault);
            Collections.shuffle(all, random);
            deck.addAll(all);
        }
        return deck.remove();
    }

    private void strike(Fault fault) throws Exception {
        switch (fault) {
            case KILL_PENSTOCK -> restart();
            case KILL_CLICKHOUSE -> {
                server.kill();
                server.start();
            }
            case KILL_SOURCE -> shop.crash();
            case CUT_SOURCE -> shop.wire().orElseThrow().cut();
            case STALL_SOURCE -> shop.wire().orElseThrow().stall(Duration.ofMillis(random.nextInt(2000)));
            case CUT_REQUEST -> mistreat(FaultProxy.Fault.CUT_REQUEST, anyRequest());
            case LOSE_RESPONSE -> mistreat(FaultProxy.Fault.LOSE_RESPONSE, anyRequest());
            case TOO_MANY_PARTS -> mistreat(FaultProxy.Fault.TOO_MANY_PARTS, FaultProxy.INSERT);
            case OUT_OF_MEMORY -> mistreat(FaultProxy.Fault.OUT_OF_MEMORY, anyRequest());
            case STALL_REQUEST -> {
                // The one before has waited while newer work landed.
                proxy.releaseStalled();
                mistreat(FaultProxy.Fault.STALL, anyRequest());
            }
            case FULL_DISK -> fillDisk();
        }
    }

    private String anyRequest() {
        return List.of(FaultProxy.INSERT, FaultProxy.INSERT, "DELETE FROM", " FINAL ")
                .get(random.nextInt(4));
    }

    private void mistreat(FaultProxy.Fault fault, String request) {
        proxy.arm(fault, request);
        // A change of schema is rare, so a fault waits for the next one too.
        if (fault != FaultProxy.Fault.TOO_MANY_PARTS && random.nextInt(3) == 0) {
            proxy.arm(fault, "ALTER TABLE");
        }
        awaitThat(() -> !proxy.isArmedFor(request));
    }

    /** The next checkpoint goes to a device that is always full. */
    private void fillDisk() throws IOException {
        Path draft = copies.state().resolve("checkpoint.new");
        awaitThat(() -> {
            try {
                Files.createSymbolicLink(draft, Path.of("/dev/full"));
                return true;
            } catch (FileAlreadyExistsException beingSaved) {
                return false;
            }
        });
        awaitThat(() -> running.err().contains("No space left on device"));
        running.await().assertFailed(1, "Cannot use the state folder");
        Files.delete(draft);
        restart();
    }

    private void restart() {
        running.kill();
        running = Penstock.installed().start("run", copies.file());
    }

    /** As a service manager would. A run may end when a server is down as it starts, but never by a bug, or with no reason given. */
    private void supervise() {
        if (!running.process().isAlive()) {
            String error =
                    running.await().assertFailed(1, "error: ").err().replaceFirst("(?s).*\n?error: ([^\n]*).*", "$1");
            tally.add("stopped by " + Ascii.truncate(error.replaceAll("\\d+", "N"), 160, "..."));
            assertThat(tally.size())
                    .as(error)
                    .isLessThan(3
                            * (1
                                    + Stream.of(Fault.values())
                                            .mapToInt(fault -> tally.count(fault.name()))
                                            .sum()));
            restart();
        }
    }

    private void awaitThat(Callable<Boolean> condition) {
        try {
            await().atMost(PATIENCE)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> {
                        boolean alive = running.process().isAlive();
                        boolean met = condition.call();
                        if (!met && !alive) {
                            supervise();
                        }
                        return met;
                    });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("The pipeline is stuck, with the log:\n" + running.err(), e);
        }
    }

    @Override
    public void close() throws IOException {
        Optional.ofNullable(running).ifPresent(Penstock.Running::kill);
        proxy.close();
        server.kill();
    }
}
