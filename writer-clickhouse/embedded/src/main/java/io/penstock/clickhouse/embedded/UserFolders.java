package io.penstock.clickhouse.embedded;

import java.nio.file.Path;
import java.util.Optional;

/** Where the embedded ClickHouse keeps its files, after the XDG conventions. */
public final class UserFolders {
    private UserFolders() {}

    /** Holds what can be fetched again. */
    public static Path cache() {
        return variable("XDG_CACHE_HOME")
                .orElseGet(() -> home().resolve(".cache"))
                .resolve("penstock");
    }

    /** Holds the tables. */
    public static Path data() {
        return variable("PENSTOCK_DATA_DIR")
                .orElseGet(() -> variable("XDG_DATA_HOME")
                        .orElseGet(() -> home().resolve(".local/share"))
                        .resolve("penstock"))
                .resolve("clickhouse");
    }

    private static Path home() {
        return variable("HOME").orElseGet(() -> Path.of(System.getProperty("user.home")));
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(value -> Path.of(value).toAbsolutePath());
    }
}
