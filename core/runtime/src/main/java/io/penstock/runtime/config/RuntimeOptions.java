package io.penstock.runtime.config;

import io.penstock.runtime.plugin.PluginRole;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TablePattern;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The keys that the runtime itself reads: at the top of a pipeline file, and beside each plugin's own. */
public final class RuntimeOptions {
    /** The target type of a pipeline file that names none. */
    public static final String DEFAULT_TARGET_TYPE = "clickhouse";

    /** The store of a pipeline file that names none. */
    static final String FOLDER_STORE = "folder";

    /** What to do with a record that cannot be read or written. */
    public enum OnError {
        STOP,
        REJECT
    }

    /** What a fault of one table does. */
    public enum OnTableError {
        SUSPEND,
        STOP
    }

    public static final Option<String> NAME = Option.text(
                    "name", "The pipeline's name. By default, the file's name without its extension.")
            .check(name -> !name.isBlank() && !name.contains("/"), "must not be empty or hold a slash");
    public static final Option<Path> STATE_DIR = Option.path(
            "state-dir", "The folder that holds the checkpoint. By default, `state/<name>` beside the file.");
    public static final Option<OnError> ON_ERROR = Option.choice(
                    "on-error",
                    OnError.class,
                    "What to do with a record that cannot be read or written exactly. `stop` leaves its table to `on-table-error`.")
            .withDefault(OnError.STOP);
    public static final Option<OnTableError> ON_TABLE_ERROR = Option.choice(
                    "on-table-error",
                    OnTableError.class,
                    "Whether a table that needs a person is suspended while the others go on, or stops the pipeline.")
            .withDefault(OnTableError.SUSPEND);
    public static final Option<List<TablePattern>> IGNORE_CASCADES = Option.textList(
                    "ignore-cascades",
                    "Source tables that go without the unlogged changes of foreign keys, where those cannot be followed by key.")
            .map(TablePattern::ofAll);
    public static final Option<Long> SPOOL_MAX_SIZE = Option.size(
                    "spool.max-size",
                    "The pipeline stops rather than keep more than this of suspended tables' changes in its state.")
            .withDefault(1L << 30);
    public static final Option<Duration> REJECTS_TTL = Option.duration(
                    "rejects.ttl", "How long the exception store keeps a record.")
            .withDefault(Duration.ofDays(7));
    public static final Option<Long> REJECTS_MAX_SIZE = Option.size(
                    "rejects.max-size",
                    "The pipeline stops rather than let the exception store grow past this. It is also held in memory.")
            .check(size -> size <= 1L << 29, "must be at most 512MiB")
            .withDefault(64L << 20);
    public static final Option<Double> REJECTS_MAX_RATE = Option.number(
                    "rejects.max-rate",
                    "The pipeline stops when more than this share of about 10,000 records in a row is bad.")
            .check(share -> share > 0 && share <= 1, "must be above 0 and at most 1")
            .withDefault(0.1);

    public static final Option<Boolean> AUDIT_ENABLED = Option.flag(
            "audit.enabled",
            "Whether the running pipeline compares its mirrors with their sources. By default, it does for all sources but Oracle and Salesforce.");
    public static final Option<Integer> AUDIT_RATE = Option.integer(
                    "audit.rows-per-second",
                    1,
                    Integer.MAX_VALUE,
                    "The most rows that the audit reads from the source in a second.")
            .withDefault(1000);
    public static final Option<Duration> AUDIT_INTERVAL = Option.duration(
                    "audit.interval", "The least time between two passes over one table.")
            .withDefault(Duration.ofDays(1));
    public static final Option<Boolean> AUDIT_REPAIR = Option.flag(
                    "audit.repair", "Whether the audit repairs the rows that differ, rather than only reports them.")
            .withDefault(false);

    public static final Option<Duration> STUCK_AFTER = Option.duration(
                    "stuck-after", "How long the pipeline may retry or wait without progress before `/health` fails.")
            .withDefault(Duration.ofSeconds(30));
    public static final Option<Integer> HTTP_PORT = Option.integer(
            "http.port",
            0,
            65_535,
            "Serves the status page, `/metrics` and `/health` on this port. 0 takes a free one. By default, nothing listens.");
    public static final Option<String> HTTP_HOST = Option.text(
                    "http.host",
                    "The address to listen on. There is no login, so whoever can reach it can read the page.")
            .check(host -> !host.isBlank(), "must not be empty")
            .withDefault("127.0.0.1");

    public static final Option<Duration> RETRY_INITIAL_DELAY = Option.duration(
                    "retry.initial-delay", "The wait after a first transient failure.")
            .withDefault(Duration.ofMillis(250));
    public static final Option<Double> RETRY_MULTIPLIER = Option.number(
                    "retry.multiplier", "How much longer each wait is than the one before.")
            .check(factor -> factor >= 1, "must be at least 1")
            .withDefault(2.0);
    public static final Option<Duration> RETRY_MAX_DELAY = Option.duration(
                    "retry.max-delay", "The longest wait between attempts.")
            .withDefault(Duration.ofSeconds(10));
    public static final Option<Integer> RETRY_MAX_ATTEMPTS = Option.integer(
            "retry.max-attempts", 1, Integer.MAX_VALUE, "The most attempts at one call. By default, no limit.");
    public static final Option<Duration> RETRY_TIMEOUT = Option.duration(
                    "retry.timeout",
                    "How long to keep trying before the pipeline stops. Unless this or `retry.max-attempts` is set, a stream that has a checkpoint starts again instead.")
            .withDefault(Duration.ofMinutes(10));

    public static final Option<List<TablePattern>> PROCESSOR_TABLES = Option.textList(
                    "tables", "Patterns of the tables to process. Other tables pass by unchanged.")
            .withDefault(List.of("*"))
            .map(TablePattern::ofAll);

    static final Option<String> STATE_STORE = Option.text(
                    "store",
                    "In the `state` block: what keeps the state. `folder` uses `state-dir`. Any other store needs `name`.")
            .withDefault(FOLDER_STORE);
    static final Option<Duration> STATE_LEASE = Option.duration(
                    "lease", "How long the process that runs the pipeline may be silent before a standby takes over.")
            .check(lease -> lease.toSeconds() >= 1, "must be at least 1s")
            .withDefault(Duration.ofSeconds(30));
    static final Option<String> STATE_TARGET =
            Option.text("target", "The target whose server keeps the state, if the file has several.");

    public static final Option<Integer> FLUSH_ROWS = Option.integer(
                    "flush.rows", 1, Integer.MAX_VALUE, "Flush once this many changes are buffered.")
            .withDefault(1_000_000);
    public static final Option<Long> FLUSH_BYTES = Option.size(
                    "flush.bytes", "Flush once the buffers hold this much, or an eighth of the heap if that is less.")
            .withDefault(64L << 20);
    public static final Option<Duration> FLUSH_INTERVAL = Option.duration(
                    "flush.interval",
                    "Flush once the oldest buffered change has waited this long, or longer after a slow flush to many tables.")
            .withDefault(Duration.ofSeconds(1));
    public static final Option<Integer> PARALLELISM = Option.integer(
                    "parallelism", 1, 256, "How many requests may write to the target at once.")
            .withDefault(1);

    public static final List<Option<?>> PIPELINE = List.of(
            NAME,
            STATE_DIR,
            ON_ERROR,
            ON_TABLE_ERROR,
            IGNORE_CASCADES,
            SPOOL_MAX_SIZE,
            REJECTS_TTL,
            REJECTS_MAX_SIZE,
            REJECTS_MAX_RATE,
            AUDIT_ENABLED,
            AUDIT_RATE,
            AUDIT_INTERVAL,
            AUDIT_REPAIR,
            STUCK_AFTER,
            HTTP_PORT,
            HTTP_HOST);

    private static final List<Option<?>> RETRY =
            List.of(RETRY_INITIAL_DELAY, RETRY_MULTIPLIER, RETRY_MAX_DELAY, RETRY_MAX_ATTEMPTS, RETRY_TIMEOUT);

    private RuntimeOptions() {}

    public static boolean takesRejects(Settings pipeline) {
        return pipeline.get(ON_ERROR) == OnError.REJECT;
    }

    /** The options that every factory of a role takes. */
    public static List<Option<?>> of(PluginRole<?> role) {
        if (role.equals(PluginRole.STORE)) {
            return List.of(STATE_STORE, STATE_LEASE, STATE_TARGET);
        }
        List<Option<?>> options = new ArrayList<>();
        if (role.equals(PluginRole.PROCESSOR)) {
            options.add(PROCESSOR_TABLES);
        }
        if (role.equals(PluginRole.TARGET)) {
            options.addAll(List.of(FLUSH_ROWS, FLUSH_BYTES, FLUSH_INTERVAL, PARALLELISM));
        }
        if (!role.equals(PluginRole.FORMAT) && !role.equals(PluginRole.FUNCTION)) {
            options.addAll(RETRY);
        }
        return options;
    }
}
