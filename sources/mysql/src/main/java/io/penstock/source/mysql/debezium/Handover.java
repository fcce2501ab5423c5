package io.penstock.source.mysql.debezium;

import static java.util.Objects.requireNonNull;

import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a reader and its engine share. The engine makes its task from a class name, so the task finds this by name. */
final class Handover {
    private static final int BUDGET_BYTES = 24 << 20;
    private static final int BYTES_PER_ENTRY = 512;
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final Map<String, Handover> OPEN = new ConcurrentHashMap<>();

    private final String name = "penstock-mysql-" + NUMBERS.incrementAndGet();
    private final Bookmark from;
    private final Predicate<TableName> wanted;
    private final Semaphore budget = new Semaphore(BUDGET_BYTES);
    private final BlockingQueue<List<LogEntry>> batches = new LinkedBlockingQueue<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private @Nullable Thread producer;
    private volatile boolean closed;

    private Handover(Bookmark from, Predicate<TableName> wanted) {
        this.from = from;
        this.wanted = wanted;
    }

    static Handover open(Bookmark from, Predicate<TableName> wanted) {
        Handover handover = new Handover(from, wanted);
        OPEN.put(handover.name, handover);
        return handover;
    }

    static Handover named(String name) {
        return requireNonNull(OPEN.get(name), "The reader has been closed");
    }

    String name() {
        return name;
    }

    Bookmark from() {
        return from;
    }

    Predicate<TableName> wanted() {
        return wanted;
    }

    /** Names the thread that reads the connection, so that {@link #close} can wake it wherever it waits for room. */
    synchronized void producedBy(Thread thread) {
        producer = thread;
    }

    /** Waits until the entry fits the budget, which covers it all the way to {@link #take}. */
    void reserve(LogEntry entry) throws InterruptedException {
        budget.acquire(cost(entry));
    }

    void deliver(LogTask.Batch batch) {
        batches.add(batch.entries());
    }

    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    /** Whether events are still of use. After a failure, the next one could lie beyond a gap. */
    boolean isOpen() {
        return !closed && failure.get() == null;
    }

    List<LogEntry> take(Duration patience) throws InterruptedException, ExecutionException {
        List<LogEntry> batch = batches.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        if (batch != null) {
            budget.release(batch.stream().mapToInt(Handover::cost).sum());
            return batch;
        }
        if (failure.get() != null) {
            throw new ExecutionException(failure.get());
        }
        return List.of();
    }

    synchronized void close() {
        closed = true;
        OPEN.remove(name);
        if (producer != null) {
            producer.interrupt();
        }
    }

    private static int cost(LogEntry entry) {
        long bytes = entry instanceof LogEntry.Rows rows
                ? rows.weight()
                : entry instanceof LogEntry.Statement logged
                        ? logged.statement().text().length()
                        : 0;
        return (int) Math.min(BUDGET_BYTES, BYTES_PER_ENTRY + bytes);
    }
}
