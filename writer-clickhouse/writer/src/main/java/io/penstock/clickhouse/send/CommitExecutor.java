package io.penstock.clickhouse.send;

import io.penstock.clickhouse.client.ClickHouseClient;
import io.penstock.clickhouse.client.HttpSession;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerNode;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.config.TableRouting;
import io.penstock.clickhouse.evidence.ShardConnections;
import io.penstock.clickhouse.history.HistoryKeeper;
import io.penstock.clickhouse.payload.CommitPayload;
import io.penstock.clickhouse.payload.CommitStep;
import io.penstock.clickhouse.payload.CommitToken;
import io.penstock.clickhouse.payload.DeleteStatements;
import io.penstock.clickhouse.payload.DifferenceStep;
import io.penstock.clickhouse.payload.HistoryCatchUpStep;
import io.penstock.clickhouse.payload.InsertStep;
import io.penstock.clickhouse.payload.RemovedRowsCount;
import io.penstock.clickhouse.payload.RollupStep;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.payload.VersionsStep;
import io.penstock.clickhouse.payload.ViewStep;
import io.penstock.clickhouse.rollup.RollupKeeper;
import io.penstock.clickhouse.share.SharingPolicy;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.ReceivingTables;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.view.CurrentViews;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the steps of saved commits on the server. Safe to use from several threads. */
public final class CommitExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(CommitExecutor.class);
    private final Deduplication deduplication;
    private final ClickHouseClient server;
    private final PluginContext context;
    private final ClickHouseCatalog tables;
    private final TableRouting routing;
    private final SharingPolicy sharing;
    private final DifferenceSender differences;
    private final CurrentViews views;
    private final CommitSessions sessions;
    private final RollupKeeper rollups;
    private final HistoryKeeper histories;

    /** The commits whose attempts have all failed before they sent anything, as when the server was down. */
    private final Set<CommitToken> unsent = ConcurrentHashMap.newKeySet();

    public CommitExecutor(
            ClickHouseClient server,
            QueryRunner queries,
            ClickHouseCatalog tables,
            TableRouting routing,
            SharingPolicy sharing,
            RollupKeeper rollups,
            boolean aside) {
        this.rollups = rollups;
        this.histories = new HistoryKeeper(queries);
        this.sessions = new CommitSessions(aside);
        this.deduplication = new Deduplication(queries);
        this.context = queries.context();
        this.views = new CurrentViews(queries);
        this.routing = routing;
        this.sharing = sharing;
        this.server = server;
        this.tables = tables;
        this.differences = new DifferenceSender(server, tables);
    }

    /** A commit, with what a repeat must know of its table's differences. Only a commit with no saved rows has those. */
    public Commit begin(Commit commit) {
        if (commit.rows() > 0) {
            return commit;
        }
        CommitPayload payload = CommitPayload.load(commit.content());
        return payload.difference()
                .map(step -> new CommitPayload(payload.token(), 0, List.of(differences.begin(step))))
                .map(begun -> Commit.of(commit.table(), 0, begun.save()).inStage(commit.stage()))
                .orElse(commit);
    }

    /** The decision is a person's, for rows of which it cannot be told whether they landed. */
    public void apply(
            Commit commit,
            CommitPayload payload,
            boolean repeat,
            Optional<UncertainOutcomeException.Decision> decision) {
        if (!repeat) {
            unsent.add(payload.token());
        }
        if (!unsent.contains(payload.token())
                && payload.forgottenAt() != 0
                && Instant.now().getEpochSecond() >= payload.forgottenAt()) {
            checkStillRemembered(commit, payload);
        }
        try {
            server.call(node -> {
                sessions.run(
                        payload.token(),
                        commit.stage(),
                        repeat,
                        sessionOn -> new Attempt(node, sessionOn, payload, commit, decision).run());
                return true;
            });
        } catch (PenstockException e) {
            throw sharing.explain(e, commit);
        }
    }

    /** The limit may have been raised since, which is how an operator says that the replay is safe. */
    private void checkStillRemembered(Commit commit, CommitPayload payload) {
        TableId id = ((InsertStep) payload.steps().get(0)).table();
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
        private final ServerNode connected;
        private final CommitPayload payload;
        private final String table;
        private final long rows;
        private final Optional<UncertainOutcomeException.Decision> decision;
        private final boolean repeat;
        private final Function<ServerNode, HttpSession> sessionOn;

        Attempt(
                ServerNode connected,
                Function<ServerNode, HttpSession> sessionOn,
                CommitPayload payload,
                Commit commit,
                Optional<UncertainOutcomeException.Decision> decision) {
            this.sessionOn = sessionOn;
            this.table = commit.table();
            this.rows = commit.rows();
            this.decision = decision;
            this.connected = connected;
            this.payload = payload;
            session(connected);
            this.repeat = !unsent.remove(payload.token());
        }

        void run() {
            if (repeat && decision.isEmpty()) {
                TakeoverGuard.requireSafe(
                        context, payload, table, () -> server.reach().extent(connected));
            }
            if (repeat && payload.copiesThroughViews() && decideOnCopy() == UncertainOutcomeException.Decision.SKIP) {
                return;
            }
            for (int index = 0; index < payload.steps().size(); index++) {
                CommitStep step = payload.steps().get(index);
                if (step instanceof InsertStep insert) {
                    insert(insert, new InsertSender(server, tables, payload, index, connected, session(connected)));
                } else if (step instanceof DifferenceStep difference) {
                    differences.send(
                            difference,
                            session(connected),
                            repeat,
                            decision.isPresent() || !difference.isExactlyOnce());
                } else if (step instanceof RemovedRowsCount count) {
                    if (!findsRemovedRows(count)) {
                        return;
                    }
                } else if (step instanceof ViewStep view) {
                    views.statementFor(view).map(StatementStep::of).ifPresent(this::send);
                } else if (step instanceof RollupStep rollup) {
                    rollups.run(rollup, payload.token(), new CommitStepSession(session(connected)));
                } else if (step instanceof VersionsStep versions) {
                    histories.run(versions, new CommitStepSession(session(connected)));
                } else if (step instanceof HistoryCatchUpStep catchUp) {
                    histories.run(catchUp, new CommitStepSession(session(connected)));
                } else {
                    execute((StatementStep) step);
                }
            }
        }

        private boolean findsRemovedRows(RemovedRowsCount count) {
            long removed = count.queries().stream()
                    .map(sql -> session(connected).query(sql, TargetTable.LATEST_SETTINGS, true))
                    .mapToLong(answer -> ByteBuffer.wrap(answer)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getLong())
                    .sum();
            if (removed > 0) {
                LOG.warn(
                        "The new copy of {} lacks {} of its rows, or cannot hold their values. They are kept in {}",
                        count.table(),
                        removed,
                        count.keptIn());
            }
            return removed > 0;
        }

        private UncertainOutcomeException.Decision decideOnCopy() {
            return decision.orElseThrow(() -> PenstockException.external(
                            "A staged load was being copied into " + table
                                    + " and had no answer, and it cannot be told which of its rows the table's materialized views got")
                    .because(new UncertainOutcomeException()));
        }

        private HttpSession session(ServerNode node) {
            return sessionOn.apply(node);
        }

        /** On a cluster, an earlier attempt at a swap may still have been in the queue, and the two then undo each other. */
        private void execute(StatementStep statement) {
            if (repeat && isDone(statement)) {
                return;
            }
            send(statement);
            if (repeat && statement.kind() == StatementStep.Kind.SWAP && !isDone(statement)) {
                send(statement);
            }
        }

        private boolean isDone(StatementStep statement) {
            return !statement.doneQuery().isEmpty()
                    && session(connected).query(statement.doneQuery(), Map.of(), false).length > 0;
        }

        private void send(StatementStep statement) {
            Map<String, String> settings = statement.kind().copiesRows()
                    ? ServerNode.with(statement.settings(), Deduplication.newToken())
                    : statement.settings();
            StatementStep.Nodes nodes = statement.nodes();
            LOG.debug(
                    "Running {}",
                    statement.sql().substring(0, Math.min(statement.sql().length(), 1 << 9)));
            for (ServerNode each : nodes.cluster().isEmpty()
                    ? List.of(connected)
                    : server.nodesOf(nodes.cluster(), nodes.everyReplica(), connected)) {
                session(each).query(statement.sql(), settings, statement.kind() != StatementStep.Kind.BOUNDED);
            }
        }

        private void insert(InsertStep insert, InsertSender sender) {
            Optional<ReceivingTables> receiving = repeat || sharing.mayHaveBeenSent(payload.token())
                    ? tables.describe(insert.table()).map(table -> ReceivingTables.of(table, tables))
                    : Optional.empty();
            if (receiving.isEmpty()) {
                sender.send();
                return;
            }
            boolean mayRepeat = !TableOptions.isExactlyOnce(
                    routing.route(insert.properties().source()).settings());
            ShardConnections shards = new ShardConnections(server, connected, sessionOn, InsertSettings.ALL);
            insert.properties()
                    .targetOfRepeat(receiving.get(), insert.clearing().isPresent(), rows)
                    .ifPresentOrElse(
                            target -> new InsertRetry(sender, payload, deduplication, shards, connected)
                                    .run(insert, target, mayRepeat, decision),
                            () -> clearAndResend(insert, sender));
        }

        private void clearAndResend(InsertStep insert, InsertSender sender) {
            DeleteStatements deletes = insert.clearing().orElseThrow();
            deletes.byKey(insert.keyLiterals(deletes.key(), server.info().codecs()), "")
                    .forEach(this::execute);
            // The table remembers the first token, even though its rows are now gone.
            sender.resend();
        }
    }
}
