package io.penstock.clickhouse.commit;

import com.google.common.collect.Maps;
import io.penstock.clickhouse.connect.ErrorCode;
import io.penstock.clickhouse.connect.Node;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.connect.Session;
import io.penstock.clickhouse.evidence.InsertRecovery;
import io.penstock.clickhouse.evidence.InsertTarget;
import io.penstock.clickhouse.evidence.SavedRows;
import io.penstock.clickhouse.evidence.Shards;
import io.penstock.clickhouse.evidence.TokenTrust;
import io.penstock.clickhouse.sql.Sql;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Tables;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sends one insert, in one attempt's sessions, so that its rows land once. */
final class InsertSender implements SavedRows {
    private static final String UNLIMITED = Integer.toString(Integer.MAX_VALUE);

    /** Far below what servers and proxies take in a URL, even once it is escaped. */
    private static final int MOST_CHARACTERS_OF_NAMES = 2000;

    /** Everything that exactness depends on, whatever the server's or the user's defaults are. */
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            Map.entry("async_insert", "0"),
            Map.entry("deduplicate_blocks_in_dependent_materialized_views", "1"),
            Map.entry("materialized_views_ignore_errors", "0"),
            Map.entry("distributed_foreground_insert", "1"),
            // One block: each partition's rows land whole or not at all, and have the same deduplication id each time.
            Map.entry("max_insert_block_size", UNLIMITED),
            Map.entry("min_insert_block_size_rows", UNLIMITED),
            Map.entry("min_insert_block_size_bytes", "0"),
            Map.entry("min_insert_block_size_rows_for_materialized_views", "0"),
            Map.entry("min_insert_block_size_bytes_for_materialized_views", "0"),
            Map.entry("input_format_with_names_use_header", "1"),
            Map.entry("input_format_with_types_use_header", "1"),
            Map.entry("input_format_defaults_for_omitted_fields", "1"),
            Map.entry("input_format_skip_unknown_fields", "0"),
            Map.entry("input_format_null_as_default", "0"),
            Map.entry("input_format_allow_errors_num", "0"),
            Map.entry("input_format_allow_errors_ratio", "0"));

    private static final String SHARD = "insert_shard_id";

    /** What all inserts of one writer share. */
    record Services(Server server, Tables tables, Deduplication deduplication) {}

    private final Services services;
    private final Work work;
    private final Insert insert;
    private final String token;
    private final Node connected;
    private final Session session;
    private final Shards shards;

    InsertSender(Services services, Work work, int step, Node connected, Function<Node, Session> sessionOn) {
        this.services = services;
        this.work = work;
        this.insert = (Insert) work.steps().get(step);
        this.token = work.token().ofStep(step);
        this.connected = connected;
        this.session = sessionOn.apply(connected);
        this.shards = new Shards(services.server(), connected, sessionOn, settings());
    }

    private Map<String, String> settings() {
        return Node.with(SETTINGS, services.server().info().deduplicationSettings());
    }

    /** For an insert that no table has had yet, or that each is sure to recognise. */
    void send() {
        send(
                session,
                insert.table(),
                insert,
                Node.with(insert.settings(), Map.of("insert_deduplication_token", token)));
    }

    /**
     * For an insert that may have landed, in all of its tables or in some.
     *
     * @param target its tables as they are now
     * @param mayRepeat whether the user would have rows twice rather than have the pipeline stop
     */
    void sendAgain(InsertTarget target, boolean mayRepeat, Optional<UncertainOutcomeException.Decision> decision) {
        TokenTrust trust = new TokenTrust(
                target,
                work.baseline(),
                services.deduplication(),
                shards,
                work.token().ageInSeconds());
        // Checked once the session is open: a task that takes over after this shuts the insert out.
        boolean remembered = trust.isRemembered()
                && insert.terms()
                        .horizon()
                        .filter(horizon -> horizon.isPassed(connected))
                        .isEmpty();
        boolean harmless = target.sensitive().isEmpty()
                && target.destinations().hiddenViews().isEmpty();
        if (((remembered && trust.hasSameWindows()) || mayRepeat) && trust.provesLanding()) {
            send();
        } else if (harmless || mayRepeat) {
            resend();
        } else {
            recover(target, remembered, decision);
        }
    }

    private void recover(
            InsertTarget target, boolean remembered, Optional<UncertainOutcomeException.Decision> decision) {
        try {
            new InsertRecovery(target, work.baseline(), this, shards, decision).run();
        } catch (PenstockException e) {
            // An insert that release 0.1.0 saved has no baseline, and its token is then the best evidence left.
            if (!(e.getCause() instanceof UncertainOutcomeException
                    && remembered
                    && work.baseline().isEmpty())) {
                throw e;
            }
            send();
        }
    }

    @Override
    public String name() {
        return token;
    }

    @Override
    public long ageInSeconds() {
        return work.token().ageInSeconds();
    }

    @Override
    public List<String> columns() {
        return insert.columns();
    }

    @Override
    public Optional<Integer> shard() {
        return Optional.ofNullable(insert.settings().get(SHARD)).map(Integer::valueOf);
    }

    @Override
    public void copyTo(Session on, TableId table, Map<String, String> more) {
        Map<String, String> own = Maps.filterKeys(insert.settings(), name -> !name.equals(SHARD));
        send(on, table, insert, Node.with(Node.with(own, more), newToken()));
    }

    @Override
    public void resend() {
        send(session, insert.table(), insert, Node.with(insert.settings(), newToken()));
    }

    static Map<String, String> newToken() {
        return Map.of("insert_deduplication_token", UUID.randomUUID().toString());
    }

    /** A column may have been altered since the rows were sealed. The token still tells whether they landed before that. */
    private void send(Session on, TableId table, Insert rows, Map<String, String> own) {
        try {
            List<String> columns = columnList();
            on.call((node, inside) -> {
                node.insert(
                        table, columns, rows.compression(), rows.rows(), Node.with(Node.with(settings(), own), inside));
                return true;
            });
        } catch (PenstockException e) {
            if (!ErrorCode.INCORRECT_DATA.caused(e)) {
                throw e;
            }
            Insert converted = services.tables()
                    .describe(insert.table())
                    .flatMap(now -> rows.encodedFor(
                            now.definition(), services.server().info().codecs()))
                    .orElseThrow(() -> e);
            send(on, table, converted, own);
        }
    }

    /** The rows name their columns too. So where a list would be too long, it need name only those that a star leaves out. */
    private List<String> columnList() {
        List<String> names = insert.columns();
        if (names.stream().mapToInt(name -> name.length() + 4).sum() <= MOST_CHARACTERS_OF_NAMES) {
            return names.stream().map(Sql::identifier).toList();
        }
        Stream<String> special = Queries.rows(
                        "SELECT name FROM system.columns WHERE "
                                + insert.table().condition("table")
                                + " AND default_kind IN ('EPHEMERAL', 'MATERIALIZED')",
                        sql -> connected.query(sql, Map.of()))
                .stream()
                .map(row -> row.get(0));
        return Stream.concat(Stream.of("*"), special.filter(names::contains).map(Sql::identifier))
                .toList();
    }
}
