package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.ErrorCode;
import io.penstock.clickhouse.connect.Node;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.connect.Server;
import io.penstock.clickhouse.connect.Session;
import io.penstock.clickhouse.share.SharingLimits;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Destinations;
import io.penstock.clickhouse.table.Tables;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends sealed work to the server. Safe to use from several threads. */
public final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);
    private final InsertSender.Services services;
    private final Server server;
    private final Tables tables;
    private final Routing routing;
    private final boolean isShared;
    private final Sessions sessions = new Sessions();

    /** The commits whose attempts have all failed before they sent anything, as when the server was down. */
    private final Set<Token> unsent = ConcurrentHashMap.newKeySet();

    public Applier(Server server, Queries queries, Tables tables, Routing routing, boolean isShared) {
        this.services = new InsertSender.Services(server, tables, new Deduplication(queries));
        this.routing = routing;
        this.isShared = isShared;
        this.server = server;
        this.tables = tables;
    }

    /** The decision is a person's, for rows of which it cannot be told whether they landed. */
    public void apply(Commit commit, Work work, boolean repeat, Optional<UncertainOutcomeException.Decision> decision) {
        if (!repeat) {
            unsent.add(work.token());
        }
        if (repeat && work.forgottenAt() != 0 && Instant.now().getEpochSecond() >= work.forgottenAt()) {
            checkStillRemembered(commit, work);
        }
        try {
            server.call(node -> {
                sessions.run(
                        work.token(),
                        commit.stage(),
                        repeat,
                        sessionOn -> new Attempt(node, sessionOn, work, commit.rows(), decision).run());
                return true;
            });
        } catch (PenstockException e) {
            if (isShared && ErrorCode.READONLY.caused(e)) {
                // A task that has been replaced may repeat the commit too, and shuts this attempt out when it does.
                throw PenstockException.transientFailure(e.getMessage()).because(e);
            }
            if (e.getCause() instanceof UncertainOutcomeException) {
                throw isShared ? e.remedy(SharingLimits.UNCERTAIN_INSERT) : e;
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
        private final long rows;
        private final Optional<UncertainOutcomeException.Decision> decision;
        private final boolean repeat;
        private final Function<Node, Session> sessionOn;

        Attempt(
                Node connected,
                Function<Node, Session> sessionOn,
                Work work,
                long rows,
                Optional<UncertainOutcomeException.Decision> decision) {
            this.sessionOn = sessionOn;
            this.rows = rows;
            this.decision = decision;
            this.connected = connected;
            this.work = work;
            session(connected);
            this.repeat = !unsent.remove(work.token());
        }

        void run() {
            for (int index = 0; index < work.steps().size(); index++) {
                if (work.steps().get(index) instanceof Insert insert) {
                    insert(insert, new InsertSender(services, work, index, connected, sessionOn));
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
                    ? Node.with(statement.settings(), InsertSender.newToken())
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

        private void insert(Insert insert, InsertSender sender) {
            // A task that was frozen for a while may have been replaced, and its successor may have sent the insert.
            boolean mayHaveLanded = repeat || (isShared && !work.token().isFresh());
            Optional<Destinations> destinations = mayHaveLanded
                    ? tables.describe(insert.table()).map(table -> Destinations.of(table, tables))
                    : Optional.empty();
            if (destinations.isEmpty()) {
                sender.send();
            } else if (insert.clearing().isPresent() && !destinations.get().hasViews()) {
                Deleter deleter = insert.clearing().get();
                deleter.byKey(insert.keyLiterals(deleter.key(), server.info().codecs()), "")
                        .forEach(this::execute);
                // The table remembers the first token, even though its rows are now gone.
                sender.resend();
            } else {
                boolean mayRepeat = !TableOptions.isExactlyOnce(
                        routing.route(insert.terms().source()).settings());
                sender.sendAgain(insert.terms().target(destinations.get(), rows), mayRepeat, decision);
            }
        }
    }
}
