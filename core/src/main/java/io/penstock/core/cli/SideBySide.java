package io.penstock.core.cli;

import com.google.common.base.Throwables;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.pipeline.StopSignal;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Runs the pipelines of one file, each on a thread of its own. The first to fail stops the others. */
final class SideBySide {
    /** The whole run of one pipeline. */
    interface Run {
        void of(PipelineConfig config) throws InterruptedException;
    }

    private SideBySide() {}

    static void run(List<PipelineConfig> configs, StopSignal stop, Run run) throws InterruptedException {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<Thread> threads = configs.stream()
                .map(config -> new Thread(
                        () -> {
                            try {
                                run.of(config);
                            } catch (InterruptedException | RuntimeException | Error e) {
                                failures.add(e);
                                stop.raise();
                            }
                        },
                        "penstock-pipeline"))
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        Throwable first = failures.peek();
        if (first != null) {
            Throwables.throwIfUnchecked(first);
            throw (InterruptedException) first;
        }
    }
}
