package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.ErrorCode;
import io.penstock.clickhouse.connect.Node;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.connect.Session;
import io.penstock.clickhouse.encode.Codecs;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Tables;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.Commit;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends sealed work to the server. Safe to use from several threads. */
public final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);
    private static final String UNLIMITED = Integer.toString(Integer.MAX_VALUE);

    /** Everything that exactness depends on, whatever the server's or the user's defaults are. */
    private static final Map<String, String> INSERT_SETTINGS = Map.ofEntries(
            Map.entry("async_insert", "0"),
            Map.entry("insert_deduplicate", "1"),
            Map.entry("deduplicate_blocks_in_dependent_materialized_views", "1"),
            Map.entry("materialized_views_ignore_errors", "0"),
            Map.entry("distributed_foreground_insert", "1"),
            // One block: it lands whole or not at all, and has the same deduplication ids each time.
            Map.entry("max_insert_block_size", UNLIMITED),
            Map.entry("min_insert_block_size_rows", UNLIMITED),
            Map.entry("min_insert_block_size_bytes", "0"),
            Map.entry("input_format_with_names_use_header", "1"),
            Map.entry("input_format_with_types_use_header", "1"),
            Map.entry("input_format_skip_unknown_fields", "0"),
            Map.entry("input_format_null_as_default", "0"),
            Map.entry("input_format_allow_errors_num", "0"),
            Map.entry("input_format_allow_errors_ratio", "0"));

    private final Server server;
    private final Tables tables;
    private final Routing routing;
    private final boolean isShared;
    private final Sessions sessions = new Sessions();

    public Applier(Server server, Tables tables, Routing routing, boolean isShared) {
        this.routing = routing;
        this.isShared = isShared;
        this.server = server;
        this.tables = tables;
    }

    public void apply(Commit commit, boolean repeat) {
        Work work = Work.load(commit.content());
        if (repeat && work.forgottenAt() != 0 && Instant.now().getEpochSecond() >= work.forgottenAt()) {
            checkStillRemembered(commit, work);
        }
        try {
            server.call(node -> {
                sessions.run(
                        work.token(),
                        commit.stage(),
                        repeat,
                        sessionOn -> new Attempt(node, sessionOn, work, repeat).run());
                return true;
            });
        } catch (PenstockException e) {
            if (isShared && ErrorCode.READONLY.caused(e)) {
                // A task that has been replaced may repeat the commit too, and shuts this attempt out when it does.
                throw PenstockException.transientFailure(e.getMessage()).because(e);
            }
            String saved = "The unfinished work is saved, and is tried again at the next start.";
            throw e.at("writing to " + commit.table()).addToRemedy(saved);
        }
    }

    /** The limit may have been raised since, which is how an operator says that the replay is safe. */
    private void checkStillRemembered(Commit commit, Work work) {
        TableId id = ((Insert) work.steps().get(0)).table();
        boolean neverForgets = tables.describe(id)
                .map(table -> Deduplication.remembersForGood(table.definition()))
                .orElse(true);
        if (!neverForgets) {
            throw PenstockException.external("An unfinished insert of " + commit.rows()
                            + " rows is older than the deduplication window of " + id
                            + ", so sending it again could repeat them")
                    .remedy(
                            "The table forgets an insert only when newer ones arrive. If nothing else writes to it, or you accept the risk, run:"
                                    + " ALTER TABLE " + id.sql() + " MODIFY SETTING " + Deduplication.FOR_GOOD);
        }
    }

    /** One try at a commit, in a session on each node that it writes to. */
    private final class Attempt {
        private final Node connected;
        private final Work work;
        private final boolean repeat;
        private final Function<Node, Session> sessionOn;

        Attempt(Node connected, Function<Node, Session> sessionOn, Work work, boolean repeat) {
            this.sessionOn = sessionOn;
            this.connected = connected;
            this.work = work;
            this.repeat = repeat;
        }

        void run() {
            session(connected);
            for (int index = 0; index < work.steps().size(); index++) {
                if (work.steps().get(index) instanceof Insert insert) {
                    insert(insert, work.token().ofStep(index));
                } else {
                    execute((Statement) work.steps().get(index));
                }
            }
        }

        private Session session(Node node) {
            return sessionOn.apply(node);
        }

        private void execute(Statement statement) {
            if (repeat
                    && !statement.doneQuery().isEmpty()
                    && session(connected).query(statement.doneQuery(), Map.of()).length > 0) {
                return;
            }
            Map<String, String> settings = statement.kind() == Statement.Kind.COPY
                    ? Node.with(statement.settings(), token(UUID.randomUUID().toString()))
                    : statement.settings();
            Statement.Nodes nodes = statement.nodes();
            LOG.debug(
                    "Running {}",
                    statement.sql().substring(0, Math.min(statement.sql().length(), 1 << 9)));
            for (Node each : nodes.cluster().isEmpty()
                    ? List.of(connected)
                    : server.nodesOf(nodes.cluster(), nodes.everyReplica(), connected)) {
                session(each)
                        .call((node, session) -> node.query(
                                statement.sql(),
                                Node.with(settings, session),
                                statement.kind() != Statement.Kind.BOUNDED));
            }
        }

        private void insert(Insert insert, String firstToken) {
            Codecs codecs = server.info().codecs();
            String token = firstToken;
            if (repeat && insert.clearing().isPresent()) {
                Deleter deleter = insert.clearing().get();
                deleter.byKey(insert.keyLiterals(deleter.key(), codecs), "").forEach(this::execute);
                // The table remembers the first token, even though its rows are now gone.
                token = UUID.randomUUID().toString();
            } else if (repeat && insert.terms().mayLandTwice() && needsNewToken(insert)) {
                token = UUID.randomUUID().toString();
            }
            sendAsAltered(insert, token);
        }

        /** A table with no Keeper records a token before it adds the part, and its server may have died between the two. */
        private boolean needsNewToken(Insert insert) {
            // A view would get the rows twice, and may be younger than the commit.
            return serverHasRestarted()
                    && tables.describe(insert.table())
                            .filter(table -> table.views().isEmpty()
                                    && !table.definition().engineName().usesKeeper())
                            .isPresent();
        }

        private boolean serverHasRestarted() {
            return session(connected)
                            .query("SELECT 1 WHERE uptime() <= " + (work.token().ageInSeconds() + 1), Map.of())
                            .length
                    > 0;
        }

        /** A column may have been altered since the rows were sealed. The token still tells whether they landed before that. */
        private void sendAsAltered(Insert insert, String token) {
            try {
                send(insert, token);
            } catch (PenstockException e) {
                if (!ErrorCode.INCORRECT_DATA.caused(e)) {
                    throw e;
                }
                sendAsAltered(
                        tables.describe(insert.table())
                                .flatMap(table -> insert.encodedFor(
                                        table.definition(), server.info().codecs()))
                                .orElseThrow(() -> e),
                        token);
            }
        }

        private void send(Insert insert, String token) {
            Map<String, String> settings = Node.with(Node.with(INSERT_SETTINGS, insert.settings()), token(token));

            session(connected).call((node, session) -> {
                // Checked once the session is open: a task that takes over after this shuts the insert out.
                insert.terms()
                        .horizon()
                        .filter(horizon -> (repeat || !Horizon.isFresh(work.token())) && isExact(insert))
                        .ifPresent(horizon -> horizon.check(node, insert.table()));
                node.insert(
                        insert.table(),
                        insert.columns(),
                        insert.compression(),
                        insert.rows(),
                        Node.with(settings, session));
                return true;
            });
        }

        private boolean isExact(Insert insert) {
            return routing.route(insert.terms().source()).settings().get(TableOptions.DELIVERY)
                    == TableOptions.Delivery.EXACTLY_ONCE;
        }

        private static Map<String, String> token(String token) {
            return Map.of("insert_deduplication_token", token);
        }
    }
}
