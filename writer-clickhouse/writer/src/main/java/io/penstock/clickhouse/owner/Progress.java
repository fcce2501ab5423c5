package io.penstock.clickhouse.owner;

/**
 * How far a pipeline has got.
 *
 * @param number counts the checkpoints that have had something to write
 * @param checkpoint the name of the last of those, which tells two copies of one state apart once they have both gone on
 * @param stage the last of its stages that has begun
 */
public record Progress(long number, String checkpoint, int stage) {
    public static final Progress START = new Progress(0, "", 0);

    /** Recorded for a pipeline that was reset. No state of it can be further. */
    static final Progress RESET = new Progress(Long.MAX_VALUE, "reset", 0);

    public Progress next(String name) {
        return new Progress(number + 1, name, 0);
    }

    Progress atStage(int begun) {
        return new Progress(number, checkpoint, begun);
    }

    /** Whether a state that has got this far knows of all that the target has recorded. */
    boolean covers(Progress recorded) {
        return recorded.number < number || (recorded.atStage(stage).equals(this) && recorded.stage <= stage);
    }
}
