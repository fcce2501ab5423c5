package io.penstock.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.Uninterruptibles;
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
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Strikes a running pipeline with random faults, and after each round compares its targets with the source. */
final class Campaign {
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
        FULL_DISK,
        FREEZE_PENSTOCK
    }

    private static final int FAULTS_PER_ROUND = 33;
    private static final double SHARE_DURING_COPIES = 0.5;

    /** The second cause is that of a migration which follows another before the log has been read that far. */
    private static final Pattern EXPECTED_REPAIR =
            Pattern.compile("Repairing \\w+\\.stock by a new copy.*( the new column m\\d|the catalog do not settle)");

    /** All, unless {@code -Dpenstock.kinds} lists some, to provoke a rare failure again. */
    private static final List<Fault> KINDS = Optional.ofNullable(System.getProperty("penstock.kinds"))
            .map(names -> Stream.of(names.split(",")).map(Fault::valueOf).toList())
            .orElse(List.of(Fault.values()));

    private final Shop shop;
    private final Copies copies;
    private final FaultProxy proxy;
    private final PipelineProcesses processes;
    private final Deployment deployment;
    private final Random random;
    private final Deque<Fault> deck = new ArrayDeque<>();
    private final Multiset<Fault> struck = EnumMultiset.create(Fault.class);
    private final Multiset<String> frozenAt = TreeMultiset.create();
    private final LongSummaryStatistics takeoverMillis = new LongSummaryStatistics();
    private int changes;
    private int duringCopies;
    private int rewrites;

    private Campaign(Shop shop, Copies copies, PipelineProcesses processes, Deployment deployment, long seed) {
        this.deployment = deployment;
        this.shop = shop;
        this.copies = copies;
        this.proxy = copies.proxy();
        this.processes = processes;
        this.random = new Random(seed * 31 + shop.getClass().getName().hashCode());
    }

    /** The seed, {@code -Dpenstock.seed}, picks the faults and changes, though not how they fall in time. It closes the shop. */
    static void run(Shop shop, Path folder) throws Exception {
        run(shop, folder, Deployment.FOLDER);
    }

    static void run(Shop shop, Path folder, Deployment deployment) throws Exception {
        long seed = Long.getLong("penstock.seed", 1);
        int faults = Integer.getInteger("penstock.faults", Scratch.size(132, 5));
        try (shop;
                Copies copies = new Copies(shop, folder);
                PipelineProcesses processes = new PipelineProcesses(copies, deployment)) {
            Campaign campaign = new Campaign(shop, copies, processes, deployment, seed);
            for (int left = faults; left > 0; left -= FAULTS_PER_ROUND) {
                campaign.round(Math.min(left, FAULTS_PER_ROUND));
                System.out.println(shop.getClass().getSimpleName() + ", " + deployment + ", seed " + seed + ": "
                        + campaign.figures());
            }
            if (shop.tables().contains(ShopTable.STOCK)) {
                assertThat(3 * campaign.duringCopies).isGreaterThanOrEqualTo(faults);
            }
        }
    }

    private String figures() {
        return "%d faults %s; %d during a copy or repair; %d migrations; frozen at %s; ms from a freeze to the next insert: %s; %d changes; %s; %d starts %s"
                .formatted(
                        struck.size(),
                        struck,
                        duringCopies,
                        rewrites,
                        frozenAt,
                        takeoverMillis.getCount() == 0 ? "none" : takeoverMillis,
                        changes,
                        copies.compared(),
                        processes.starts().size(),
                        processes.starts());
    }

    private void round(int faults) throws Exception {
        Workload workload = new Workload(shop, random.nextLong());
        try (workload) {
            shop.wire().slow(struck.isEmpty());
            processes.restart("for a round");
            for (int turn = 0; turn < faults; turn++) {
                // Some faults strike while the pipeline is still recovering from the last.
                if (turn == 0 || random.nextInt(4) > 0) {
                    int before = proxy.inserts();
                    processes.awaitThat(() -> proxy.inserts() > before);
                }
                workload.hurry();
                Thread.sleep(random.nextInt(600));
                if (turn < faults * SHARE_DURING_COPIES) {
                    ensureCopying();
                } else {
                    awaitStreaming();
                }
                duringCopies += processes.isCopying() ? 1 : 0;
                Fault fault = draw();
                strike(fault);
                struck.add(fault);
                processes.requireRunning();
            }
        }
        changes += workload.changes();
        shop.wire().slow(false);
        processes.catchUp();
        proxy.releaseStalled();
        requireOnlyExpectedRepairs(processes.takeLog());
        copies.assertEqual();
    }

    /** Starts a repair, unless a copy is under way. A slow network makes either last for several flushes. */
    private void ensureCopying() throws InterruptedException {
        if (shop.tables().contains(ShopTable.STOCK) && !processes.isCopying()) {
            shop.wire().slow(true);
            int truncates = shop.truncatesOfStock();
            shop.rewriteStock(random);
            rewrites++;
            // A truncate leaves no old rows to repair.
            processes.awaitThat(() -> processes.isCopying() || shop.truncatesOfStock() > truncates);
        }
    }

    private void awaitStreaming() {
        shop.wire().slow(false);
        processes.awaitThat(() -> !processes.isCopying());
    }

    /** Any other repair could hide a lost or repeated change. One that starts before a checkpoint has it may be logged again. */
    private void requireOnlyExpectedRepairs(String log) {
        assertThat(log.lines().filter(line -> line.contains("is suspended") || line.contains("by a new copy")))
                .as("suspensions and repairs, in the log:%n%s", log)
                .allMatch(EXPECTED_REPAIR.asPredicate());
    }

    /** Every kind comes once before any comes again. */
    private Fault draw() {
        if (deck.isEmpty()) {
            List<Fault> all = new ArrayList<>(KINDS);

            all.remove(deployment == Deployment.FOLDER ? Fault.FREEZE_PENSTOCK : Fault.FULL_DISK);
            all.replaceAll(fault ->
                    fault == Fault.FREEZE_PENSTOCK && deployment != Deployment.STANDBY ? Fault.KILL_PENSTOCK : fault);
            Collections.shuffle(all, random);
            if (deployment == Deployment.STANDBY) {
                all.addAll(0, List.of(Fault.FREEZE_PENSTOCK, Fault.KILL_PENSTOCK, Fault.FREEZE_PENSTOCK));
            }
            deck.addAll(all);
        }
        return deck.remove();
    }

    private void strike(Fault fault) throws Exception {
        switch (fault) {
            case KILL_PENSTOCK -> processes.restart("after a kill");
            case KILL_CLICKHOUSE -> {
                copies.server().kill();
                copies.server().start();
            }
            case KILL_SOURCE -> shop.crash();
            case CUT_SOURCE -> shop.wire().cut();
            case STALL_SOURCE -> shop.wire().stall(Duration.ofMillis(random.nextInt(2000)));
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
            case FREEZE_PENSTOCK -> freezeOwner();
        }
    }

    /** Rows that are only added need no delete, and are not read back. */
    private String anyRequest() {
        return List.of(FaultProxy.INSERT, FaultProxy.INSERT, "DELETE FROM", " FINAL ")
                .get(random.nextInt(shop.tables().contains(ShopTable.ITEMS) ? 4 : 2));
    }

    private void mistreat(FaultProxy.Fault fault, String request) {
        proxy.arm(fault, request);
        // A change of schema is rare, so a fault waits for the next one too.
        if (fault != FaultProxy.Fault.TOO_MANY_PARTS && random.nextInt(3) == 0) {
            proxy.arm(fault, "ALTER TABLE");
        }
        processes.awaitThat(() -> !proxy.isArmedFor(request));
    }

    /** The owner freezes, at best with a change on its way. That arrives, and the owner wakes, once the standby has written more. */
    private void freezeOwner() {
        AtomicReference<Penstock.Running> owner = new AtomicReference<>();
        processes.awaitThat(() -> owner.updateAndGet(none -> processes.owner().orElse(null)) != null);
        CountDownLatch held = new CountDownLatch(1);
        CountDownLatch woken = new CountDownLatch(1);
        String request =
                List.of("ALTER TABLE `merged", "DELETE FROM", FaultProxy.INSERT).get(random.nextInt(3));
        proxy.before(request, () -> {
            held.countDown();
            Uninterruptibles.awaitUninterruptibly(woken);
        });
        boolean isHeld = Uninterruptibles.awaitUninterruptibly(held, Duration.ofSeconds(Scratch.size(8, 2)));
        proxy.before(request, () -> {});
        frozenAt.add(isHeld ? request : "no request");
        if (!owner.get().process().isAlive()) {
            woken.countDown();
            return;
        }
        owner.get().signal("STOP");
        Stopwatch frozen = Stopwatch.createStarted();
        processes.awaitThat(() ->
                processes.owner().filter(next -> !next.equals(owner.get())).isPresent());
        int before = proxy.inserts();
        processes.awaitThat(() -> proxy.inserts() > before);
        takeoverMillis.accept(frozen.elapsed().toMillis());
        processes.awaitThat(() -> proxy.inserts() > before + 20);
        woken.countDown();
        wake(owner.get());
    }

    /** One that froze while it claimed the lease has never run the pipeline, and goes on as a standby. */
    private void wake(Penstock.Running former) {
        int said = former.err().length();
        former.signal("CONT");
        processes.awaitThat(() ->
                !former.process().isAlive() || former.err().substring(said).contains("is its standby"));
        if (former.process().isAlive()) {
            assertThat(former.err()).doesNotContain("Taking shop over", "Streaming");
        } else {
            former.await().assertFailed(1, "has lost its lease");
        }
    }

    /** The next checkpoint goes to a device that is always full. */
    private void fillDisk() throws IOException {
        Path draft = copies.state().resolve("checkpoint.new");
        int earlier = fullDisksLogged();
        processes.awaitThat(() -> {
            try {
                Files.createSymbolicLink(draft, Path.of("/dev/full"));
                return true;
            } catch (FileAlreadyExistsException beingSaved) {
                return false;
            }
        });
        processes.awaitThat(() -> fullDisksLogged() > earlier);
        Files.delete(draft);
    }

    private int fullDisksLogged() {
        return processes.running().err().split("No space left on device", -1).length - 1;
    }
}
