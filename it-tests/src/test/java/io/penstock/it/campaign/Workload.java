package io.penstock.it.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Changes a shop from a thread of its own, until it is closed. */
final class Workload implements AutoCloseable {
    private static final int BURST = 20;

    private final Shop shop;
    private final CompletableFuture<Integer> made;
    private final Semaphore hurry = new Semaphore(BURST);
    private volatile boolean wanted = true;

    Workload(Shop shop, long seed) {
        this.shop = shop;
        made = CompletableFuture.supplyAsync(() -> work(new Random(seed)), task -> new Thread(task).start());
    }

    /** Makes the next changes come quickly. At that pace all the time, a pipeline that is so often down would never catch up. */
    void hurry() {
        hurry.release(BURST - hurry.availablePermits());
    }

    private int work(Random random) {
        int count = 0;
        while (wanted) {
            try {
                shop.change(random);
                count++;
            } catch (Exception serverIsDown) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(hurry.tryAcquire() ? 20 : 700));
        }
        return count;
    }

    /** How many changes succeeded, once it is closed. */
    int changes() {
        return made.join();
    }

    @Override
    public void close() {
        wanted = false;
        assertThat(changes()).as("the changes made").isPositive();
        shop.settle();
    }
}
