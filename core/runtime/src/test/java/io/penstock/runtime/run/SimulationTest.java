package io.penstock.runtime.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Plays {@linkplain FaultSchedule schedules} of faults. {@code -Dpenstock.seed=N} begins at that seed, and {@code -Dpenstock.schedules} plays more. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("penstock.seed", 0);
    private static final int SCHEDULES =
            Integer.getInteger("penstock.schedules", Boolean.getBoolean("penstock.full") ? 1000 : 300);

    @TempDir
    private Path folder;

    private int playAll(FaultSchedule.Plant plant) throws IOException {
        int faults = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) {
            Path own = folder.resolve(Long.toString(seed));
            try {
                faults += FaultSchedule.inFolder(seed, plant, own).play();
            } catch (Exception | AssertionError e) {
                throw new AssertionError("The schedule of seed " + seed + " failed: " + e, e);
            }
            MoreFiles.deleteRecursively(own, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return faults;
    }

    @Test
    void everyRowAndRejectIsThereOnceWhateverFailsWhen() throws IOException {
        assertThat(playAll(FaultSchedule.Plant.NONE))
                .as("the faults that struck")
                .isGreaterThan(SCHEDULES);
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void aPlantedBugIsCaughtWithItsSeed(FaultSchedule.Plant plant) {
        assertThatThrownBy(() -> playAll(plant)).hasMessageMatching("(?s)The schedule of seed \\d+ failed.*");
    }
}
