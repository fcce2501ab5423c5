package io.penstock.core.pipeline;

import io.penstock.spi.source.Poll;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** Carries polls from the reader thread to the pipeline thread. It is bounded in bytes, and blocks the reader. */
final class PollQueue {
    private record Weighed(Poll poll, long bytes) {}

    private final long capacity;
    private final Queue<Weighed> polls = new ArrayDeque<>();
    private long bytes;
    private boolean closed;

    PollQueue(long capacity) {
        this.capacity = capacity;
    }

    /** Waits for room. A poll larger than the whole queue goes in once the queue is empty. */
    void put(Poll poll) throws InterruptedException {
        Weighed weighed = new Weighed(poll, Footprint.of(poll));
        synchronized (this) {
            while (!polls.isEmpty() && bytes + weighed.bytes() > capacity) {
                wait();
            }
            polls.add(weighed);
            bytes += weighed.bytes();
            notifyAll();
        }
    }

    /** The next poll, or empty if none comes in time. */
    synchronized Optional<Poll> take(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (polls.isEmpty() && !closed && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        Weighed next = polls.poll();
        if (next == null) {
            return Optional.empty();
        }
        bytes -= next.bytes();
        notifyAll();
        return Optional.of(next.poll());
    }

    /** Says that no more polls will be put. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    synchronized boolean isDrained() {
        return closed && polls.isEmpty();
    }

    synchronized long bytes() {
        return bytes;
    }
}
