package io.penstock.runtime.run;

import static io.penstock.runtime.run.PipelineRig.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.penstock.runtime.status.PipelineStatus;
import io.penstock.spi.PenstockException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class OutageWaiterTest {
    private static final String TARGET = "target { retry.initial-delay = 1ms }\n";

    private final AtomicInteger failures = new AtomicInteger();
    private final List<Optional<String>> health = new ArrayList<>();
    private PipelineRig rig;

    @BeforeEach
    void leaveAStreamMidway(@TempDir Path folder) throws Exception {
        rig = new PipelineRig(folder);
        rig.isEndless = true;
        rig.stream.add(rows(1, 2));
        rig.run(TARGET);
        rig.stream.add(rows(3));
    }

    private void failAt(String verb, int times) {
        rig.onStep = step -> {
            if (step.startsWith(verb) && failures.get() < times) {
                failures.incrementAndGet();
                health.add(rig.monitor.whyStuck());
                throw PenstockException.transientFailure("down");
            }
        };
    }

    @Test
    void aSourceThatIsDownAtTheStartIsWaitedForWithHealthFailing() throws Exception {
        failAt("open 1", 4);

        assertThat(rig.run(TARGET).complete()).isTrue();

        assertThat(rig.rowsOf("t")).containsExactly(1L, 2L, 3L);
        assertThat(health.subList(1, 4))
                .allSatisfy(reason -> assertThat(reason).get().asString().endsWith(": down"));
        assertThat(rig.monitor.whyStuck()).isEmpty();
    }

    @Test
    void aCheckpointThatCannotBeSavedIsReadAgain() throws Exception {
        failAt("save", 3);

        rig.run(TARGET);

        assertThat(failures).hasValue(3);
        assertThat(rig.rowsOf("t")).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aFirstRunFailsAtOnce() {
        rig.saved = null;
        failAt("open 0", 2);

        assertThatThrownBy(() -> rig.run(TARGET)).hasMessage("down");
    }

    @Test
    void aFirstRunIsWaitedOutOnceItHasSavedACheckpoint(@TempDir Path folder) throws Exception {
        rig = new PipelineRig(folder);
        rig.isEndless = true;
        rig.stream.add(rows(1, 2));
        rig.onStep = step -> {
            if (step.startsWith("save") && rig.saved != null && failures.compareAndSet(0, 1)) {
                throw PenstockException.transientFailure("full");
            }
        };

        rig.run(TARGET);

        assertThat(failures).hasValue(1);
        assertThat(rig.rowsOf("t")).containsExactly(1L, 2L);
    }

    @Test
    void aRunThatIsToEndFailsAtOnce() {
        failAt("open 1", 3);

        assertThatThrownBy(() -> rig.run(TARGET, Pipeline.Until.CAUGHT_UP)).hasMessage("down");
        rig.isEndless = false;
        assertThatThrownBy(() -> rig.run(TARGET)).hasMessage("down");
    }

    @Test
    void aLimitInTheFileEndsTheWaitAtTheStart() {
        failAt("open 1", 9);

        assertThatThrownBy(() -> rig.run(TARGET + "target.retry.max-attempts = 3"))
                .hasMessage("down");
        assertThat(failures).hasValue(3);
    }

    @Test
    void aLimitInTheFileEndsTheRunLaterToo() {
        failAt("poll", 9);

        assertThatThrownBy(() -> rig.run(TARGET + "source.retry.max-attempts = 3"))
                .hasMessage("down");
        assertThat(failures).hasValue(3);
    }

    @Test
    void aSourceThatOpensWellButCannotReadUsesUpItsRetries() {
        rig.announcesPosition = true;
        failAt("poll", 9);

        assertThatThrownBy(() -> rig.run(TARGET + "source.retry.max-attempts = 3", Pipeline.Until.CAUGHT_UP))
                .hasMessage("down");
        assertThat(failures).hasValue(3);
    }

    @Test
    void aRowThatIsReadAgainCountsAsCommittedOnce() throws Exception {
        failAt("save", 3);

        rig.run(TARGET);

        assertThat(rig.monitor.status().run().tables())
                .extracting(PipelineStatus.Table::rowsRead, PipelineStatus.Table::rowsCommitted)
                .containsExactly(tuple(4L, 1L));
    }

    @Test
    void aStopEndsTheWaitWithNoFailure() throws Exception {
        failAt("open 1", 9);
        Consumer<String> failing = rig.onStep;
        rig.onStep = step -> {
            if (failures.get() == 2) {
                rig.stop.raise();
            }
            failing.accept(step);
        };

        assertThat(rig.run(TARGET).complete()).isFalse();
        assertThat(rig.rowsOf("t")).containsExactly(1L, 2L);
    }
}
