package io.penstock.runtime.run;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineRunnerTest {
    private PipelineRig rig;
    private boolean isTakenOver;

    /** Learns of its loss only when it is asked to. */
    private final class UnwatchedLease implements Lease {
        private boolean isLost;

        @Override
        public long term() {
            return 1;
        }

        @Override
        public void confirm() {
            isLost = isTakenOver;
            if (isLost) {
                throw PenstockException.external("lost");
            }
        }

        @Override
        public boolean isLost() {
            return isLost;
        }

        @Override
        public void onLoss(Runnable listener) {}
    }

    @BeforeEach
    void holdALease(@TempDir Path folder) throws Exception {
        rig = new PipelineRig(folder);
        rig.lease = Optional.of(new UnwatchedLease());
    }

    private void failToOpen(boolean afterTakeover) {
        rig.onStep = step -> {
            if (step.startsWith("open")) {
                isTakenOver = afterTakeover;
                throw PenstockException.external("The target has newer changes");
            }
        };
    }

    @Test
    void aFormerOwnerBlamesItsLeaseForWhatItsSuccessorHasDone() {
        failToOpen(true);

        assertThatThrownBy(() -> rig.run("target {}")).hasMessage("lost");
    }

    @Test
    void anOwnerReportsItsOwnFailure() {
        failToOpen(false);

        assertThatThrownBy(() -> rig.run("target {}")).hasMessage("The target has newer changes");
    }
}
