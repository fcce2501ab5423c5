package io.penstock.it.scale;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The benchmark's table, in Markdown. */
final class Results {
    private final List<String> lines = new ArrayList<>(List.of(
            "| Work | Rows a second | Baseline | Its rate | Ratio | CPU time | Peak resident |",
            "|---|---|---|---|---|---|---|"));
    private final List<String> remarks = new ArrayList<>();

    /** One side of a comparison. */
    record Rate(String name, long rows, Cost cost) {
        static Rate of(String name, long rows, List<Cost> runs) {
            return new Rate(name, rows, Cost.median(runs));
        }

        double perSecond() {
            return rows / cost.seconds();
        }
    }

    void add(Rate ours, Rate baseline) {
        String line = String.format(
                Locale.ROOT,
                "| %s, %,d rows | %,.0f | %s | %,.0f | %.2f | %.1f s | %d MB |",
                ours.name(),
                ours.rows(),
                ours.perSecond(),
                baseline.name(),
                baseline.perSecond(),
                ours.perSecond() / baseline.perSecond(),
                ours.cost().cpuSeconds(),
                ours.cost().peakBytes() / 1_000_000);
        lines.add(line);
        System.out.println(line);
    }

    void remark(String format, Object... figures) {
        remarks.add(String.format(Locale.ROOT, format, figures));
    }

    @Override
    public String toString() {
        return String.join("\n", lines) + "\n\n" + String.join("\n", remarks) + "\n";
    }
}
