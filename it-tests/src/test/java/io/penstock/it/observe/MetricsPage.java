package io.penstock.it.observe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The page of the docs that lists the metrics. */
final class MetricsPage {
    private MetricsPage() {}

    static String text() throws IOException {
        return Files.readString(Path.of(System.getProperty("penstock.root"), "docs/metrics.md"));
    }

    static List<String> names() throws IOException {
        return Pattern.compile("(?m)^\\| `(penstock_\\w+)`")
                .matcher(text())
                .results()
                .map(row -> row.group(1))
                .toList();
    }
}
