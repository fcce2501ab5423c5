package io.penstock.core.pipeline;

import java.util.concurrent.CountDownLatch;

/** Asks a pipeline to read no more, commit what it holds, and end. Any thread may raise it. */
public final class StopSignal {
    private final CountDownLatch raised = new CountDownLatch(1);

    public void raise() {
        raised.countDown();
    }

    public boolean isRaised() {
        return raised.getCount() == 0;
    }

    public void await() throws InterruptedException {
        raised.await();
    }
}
