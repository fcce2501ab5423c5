package io.penstock.runtime.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.source.Load;
import io.penstock.spi.type.TableName;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TruthfulFiguresTest {
    private final Watched pipeline = new Watched();

    @ParameterizedTest
    @CsvSource({"1, 100, 100", "15, 1500, 100", "3, 1, 0.3", "60, 60, 1"})
    void rowsThatComeInStepsHaveASteadyRateUntilTheyEnd(int seconds, int rows, double rate) {
        for (int second = 1; second <= 4 * seconds; second++) {
            if (second % seconds == 0) {
                pipeline.copy("t", rows);
            }
            pipeline.pass(1);
            assertThat(pipeline.run().readPerSecond()).isEqualTo(second < seconds ? 0 : rate);
        }
        pipeline.pass(2L * seconds + 1);

        assertThat(pipeline.run().readPerSecond()).isZero();
    }

    @Test
    void aSnapshotGoesOnAfterARestartWithItsFinishedTables() {
        pipeline.monitor.measuredLoads(Map.of(TableName.of("a"), Load.ofRows(10), TableName.of("b"), Load.ofRows(30)));
        pipeline.cross("a", SnapshotBoundary.Phase.STARTED);
        pipeline.copy("a", 10);
        pipeline.cross("a", SnapshotBoundary.Phase.FINISHED);
        pipeline.cross("b", SnapshotBoundary.Phase.STARTED);
        pipeline.copy("b", 5);

        Watched next = new Watched();
        next.monitor.follows(pipeline.run());
        next.monitor.measuredLoads(Map.of(TableName.of("b"), Load.ofRows(30)));

        assertThat(next.run().snapshot()).isEqualTo(pipeline.run().snapshot());
        assertThat(next.run().snapshot().progress().done()).isEqualTo(15);
    }

    @Test
    void aStreamIsBehindOnceItsFlushesDoNotExplainItsLag() {
        pipeline.insert("t", Origin.UNKNOWN.withTime(pipeline.instant().minusSeconds(6)));
        assertThat(pipeline.monitor.isBehind()).isFalse();

        pipeline.pass(2);
        assertThat(pipeline.monitor.isBehind()).isTrue();
    }

    @Test
    void ofAnAttemptThatFailedOnlyTheSavedRowsCountAsCommitted() {
        pipeline.copy("t", 2);
        pipeline.monitor.checkpointBegun();
        pipeline.monitor.checkpointSaved();
        pipeline.copy("t", 5);

        pipeline.monitor.attemptBegun();
        pipeline.copy("t", 1);
        pipeline.monitor.checkpointBegun();
        pipeline.apply("t", 1);

        assertThat(pipeline.run().tables().get(0).rowsCommitted()).isEqualTo(3);
    }

    @Test
    void aSuspendedRollupDegradesThePipelineWithItsCauseUntilItIsGone() {
        TableHealth health = pipeline.monitor.health();
        PenstockException cause = PenstockException.config("It lacks total").remedy("Add the column.");
        health.rollupsOf("hot", Map.of("shop.revenue", Optional.of(cause), "shop.visits", Optional.empty()));

        assertThat(pipeline.monitor.status().state()).isEqualTo(PipelineStatus.State.DEGRADED);
        assertThat(pipeline.monitor.status().reason())
                .isEqualTo("the rollup shop.revenue is suspended (It lacks total)");
        assertThat(health.problems())
                .containsExactly("the rollup shop.revenue is suspended: It lacks total. Add the column.");
        assertThat(health.rollups()).isEqualTo(Map.of("shop.revenue", true, "shop.visits", false));

        health.rollupsOf("hot", Map.of("shop.visits", Optional.empty()));

        assertThat(pipeline.monitor.status().state()).isEqualTo(PipelineStatus.State.RUNNING);
        assertThat(health.rollups()).isEqualTo(Map.of("shop.visits", false));
    }
}
