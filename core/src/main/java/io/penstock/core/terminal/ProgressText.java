package io.penstock.core.terminal;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.penstock.core.status.Printable;
import io.penstock.core.status.Status;
import io.penstock.core.status.Words;
import io.penstock.spi.source.Amount;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.text.WordUtils;

/** Puts a run's progress in words: as bars for a terminal, as a line for a log, and as a closing summary. */
public final class ProgressText {
    private static final int NAME_WIDTH = 18;
    private static final int BAR_WIDTH = 20;
    private static final int MOST_BARS = 4;

    private ProgressText() {}

    /** A bar for each table that is being copied, one for all if there are more, and a line of totals. */
    public static List<String> bars(Status status) {
        Status.Run run = requireNonNull(status.run());
        List<String> lines = new ArrayList<>();
        for (Status.Table table : run.tables()) {
            Status.TableLoad load = table.load();
            if (load != null && load.stage() == Status.Stage.COPYING && lines.size() < MOST_BARS) {
                lines.add(bar(table.name(), load.progress()));
            }
        }
        Status.Snapshot snapshot = run.snapshot();
        if (snapshot != null && snapshot.tables() > 1 && snapshot.tablesDone() < snapshot.tables()) {
            lines.add(
                    bar(snapshot.tablesDone() + " of " + Words.count(snapshot.tables(), "table"), snapshot.progress()));
        }
        lines.add(activity(status, run) + ": " + totals(run));
        if (status.reason() != null) {
            lines.add(status.reason());
        }
        return lines;
    }

    private static String bar(String name, Status.Progress progress) {
        String label = name.length() > NAME_WIDTH ? "…" + name.substring(name.length() - NAME_WIDTH + 1) : name;
        String figures = progress.total() == null
                ? Words.amount(progress.done(), progress.unit())
                : "█".repeat(filled(progress)) + "░".repeat(BAR_WIDTH - filled(progress)) + " " + percent(progress);
        return Strings.padEnd(label, NAME_WIDTH, ' ') + " " + figures + "  " + pace(progress);
    }

    private static int filled(Status.Progress progress) {
        return (int) (progress.ratio() * BAR_WIDTH);
    }

    private static String percent(Status.Progress progress) {
        return (int) (progress.ratio() * 100) + "%";
    }

    private static String pace(Status.Progress progress) {
        Long left = progress.secondsLeft();
        return Words.amount(Math.round(progress.perSecond()), progress.unit()) + "/s"
                + (left == null ? "" : ", " + Words.duration(Duration.ofSeconds(left)) + " left");
    }

    /** All of it on one line. */
    public static String line(Status status) {
        Status.Run run = requireNonNull(status.run());
        Status.Snapshot snapshot = run.snapshot();
        return Printable.of(activity(status, run) + ": " + totals(run)
                + (snapshot == null || run.phase() != Status.Phase.SNAPSHOT ? "" : "; " + snapshot(snapshot))
                + (status.reason() == null ? "" : ". " + status.reason()));
    }

    static String snapshot(Status.Snapshot snapshot) {
        Status.Progress progress = snapshot.progress();
        String tables = snapshot.tablesDone() + " of " + Words.count(snapshot.tables(), "table") + " done";
        if (snapshot.tablesDone() == snapshot.tables()) {
            return tables;
        }
        return tables + ", "
                + (progress.total() == null ? Words.amount(progress.done(), progress.unit()) : percent(progress))
                + " at " + pace(progress);
    }

    private static String activity(Status status, Status.Run run) {
        return WordUtils.capitalize(
                Words.of(status.state() == Status.State.RUNNING ? run.phase() : status.state()), '.');
    }

    private static String totals(Status.Run run) {
        Amount backlog = run.backlog();
        return Words.count(run.rowsWritten(), "row") + " written, " + Words.number(Math.round(run.writtenPerSecond()))
                + "/s"
                + (run.rowsRejected() == 0 ? "" : ", " + Words.number(run.rowsRejected()) + " rejected")
                + (run.phase() == Status.Phase.SNAPSHOT
                        ? ""
                        : ", lag " + Words.seconds(run.lagSeconds())
                                + (backlog == null
                                        ? ""
                                        : ", backlog " + Words.amount(backlog.value(), backlog.unit())));
    }

    /** What a run that has ended did. */
    public static String summary(Status status) {
        Status.Run run = requireNonNull(status.run());
        double seconds =
                Math.max(1, Duration.between(run.startedAt(), run.updatedAt()).toMillis()) / 1e3;
        long tables =
                run.tables().stream().filter(table -> table.rowsRead() > 0).count();
        long bytes =
                run.targets().stream().mapToLong(Status.Target::bytesWritten).sum();
        StringBuilder text =
                new StringBuilder("Wrote " + Words.count(run.rowsWritten(), "row") + " in " + Words.seconds(seconds));
        if (run.rowsWritten() > 0) {
            text.append(" (" + Words.number(Math.round(run.rowsWritten() / seconds)) + "/s, " + Words.bytes(bytes)
                    + " compressed)");
        }
        if (run.rowsRead() > 0) {
            text.append(". Read " + Words.count(run.rowsRead(), "change") + " of " + Words.count(tables, "table"));
        }
        if (run.rowsRejected() > 0) {
            text.append(". Rejected " + Words.count(run.rowsRejected(), "record"));
        }
        if (run.retries() > 0) {
            text.append(". Retried " + Words.count(run.retries(), "call"));
        }
        return text.toString();
    }
}
