package io.penstock.core.terminal;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.penstock.core.status.Printable;
import io.penstock.core.status.Status;
import io.penstock.core.status.Words;
import io.penstock.spi.source.Amount;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the {@code status} command prints. */
public final class StatusText {
    private static final int LABEL_WIDTH = 14;

    private final List<String> lines = new ArrayList<>();
    private final Instant now;

    private StatusText(Instant now) {
        this.now = now;
    }

    public static List<String> of(Status status, Instant now) {
        StatusText text = new StatusText(now);
        text.describe(status);
        return text.lines.stream().map(Printable::of).toList();
    }

    private void describe(Status status) {
        Status.Run run = status.run();
        boolean live = status.state().isLive();
        lines.add(status.name() + " " + headline(status, run));
        if (status.state() == Status.State.NEVER_RUN) {
            return;
        }
        add("Reason", status.reason());
        add("Position", requireNonNullElse(status.position(), "none yet"));
        add("Rows written", Words.number(status.rowsWritten()));
        if (run != null) {
            describe(run, live);
        }
        Status.Problem error = status.lastError();
        if (error != null) {
            add("Last error", (error.place() == null ? "" : error.place() + ": ") + error.message());
            add("", error.remedy());
            add("", "At " + time(error.time()));
        }
    }

    private static String headline(Status status, Status.@Nullable Run run) {
        Status.Phase phase = run == null ? Status.Phase.STARTING : run.phase();
        return switch (status.state()) {
            case NEVER_RUN -> "has never run";
            case RUNNING -> "is running: " + Words.of(phase);
            case RETRYING, STUCK -> "is " + Words.of(status.state());
            case STOPPED -> phase == Status.Phase.FINISHED ? "is stopped: its source has no more" : "is stopped";
            case FAILED -> "has failed";
            case KILLED -> "was killed. The next run goes on from its last checkpoint";
        };
    }

    private void describe(Status.Run run, boolean live) {
        add(
                live ? "This run" : "Last run",
                Words.number(run.rowsRead()) + " read, " + Words.number(run.rowsWritten()) + " written, "
                        + Words.number(run.rowsRejected()) + " rejected, " + Words.number(run.retries()) + " retried");
        add("Started", time(run.startedAt()));
        if (live) {
            Amount backlog = run.backlog();
            Status.Snapshot snapshot = run.snapshot();
            add(
                    "Rate",
                    Words.number(Math.round(run.readPerSecond())) + "/s read, "
                            + Words.number(Math.round(run.writtenPerSecond())) + "/s written");
            add("Lag", Words.seconds(run.lagSeconds()));
            add("Backlog", backlog == null ? null : Words.amount(backlog.value(), backlog.unit()));
            add("Snapshot", snapshot == null ? null : ProgressText.snapshot(snapshot));
        } else {
            add("Last seen", time(run.updatedAt()));
        }
        add("Checkpoint", run.checkpointAt() == null ? null : time(run.checkpointAt()));
        add("Rejects held", run.rejectsHeld() == 0 ? null : Words.number(run.rejectsHeld()));
    }

    private String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS) + " ("
                + Words.duration(Duration.between(time, now).abs()) + " ago)";
    }

    private void add(String label, @Nullable String value) {
        if (value != null) {
            lines.add("  " + Strings.padEnd(label, LABEL_WIDTH, ' ') + value);
        }
    }
}
