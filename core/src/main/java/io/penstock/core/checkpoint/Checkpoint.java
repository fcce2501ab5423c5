package io.penstock.core.checkpoint;

import io.penstock.spi.SavedState;
import io.penstock.spi.writer.Commit;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that a pipeline needs to go on after a crash.
 *
 * @param sourceType the source that the position belongs to
 * @param targets the names of the targets that have had the whole stream
 * @param position the source's position in words, for people
 * @param states what the source, each processor and each writer saved, by the part's place in the pipeline
 * @param rowsWritten the rows of all the commits known to be applied since the state folder was new
 * @param pending the commits that lead up to the position, and may not have been applied yet
 */
public record Checkpoint(
        String sourceType,
        Set<String> targets,
        String position,
        Map<String, SavedState> states,
        long rowsWritten,
        List<Pending> pending) {
    /** A commit, and the target that it is for. */
    public record Pending(String target, Commit commit) {}

    public Checkpoint {
        targets = Set.copyOf(targets);
        states = Map.copyOf(states);
        pending = List.copyOf(pending);
    }

    /** The commits to apply next: those of the lowest stage. */
    public List<Pending> nextStage() {
        int lowest = lowestStage();
        return pending.stream().filter(each -> each.commit().stage() == lowest).toList();
    }

    /** This checkpoint once its next stage is applied. */
    public Checkpoint withoutNextStage() {
        int lowest = lowestStage();
        long rows = nextStage().stream().mapToLong(each -> each.commit().rows()).sum();
        return withRowsWritten(rowsWritten + rows)
                .withPending(pending.stream()
                        .filter(each -> each.commit().stage() != lowest)
                        .toList());
    }

    public Checkpoint withRowsWritten(long rows) {
        return new Checkpoint(sourceType, targets, position, states, rows, pending);
    }

    public Checkpoint withPending(List<Pending> others) {
        return new Checkpoint(sourceType, targets, position, states, rowsWritten, others);
    }

    private int lowestStage() {
        return pending.stream().mapToInt(each -> each.commit().stage()).min().orElse(0);
    }
}
