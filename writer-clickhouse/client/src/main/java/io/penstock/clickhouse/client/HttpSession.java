package io.penstock.clickhouse.client;

import io.penstock.spi.PenstockException;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * An HTTP session on one node. Requests in it run on that very server, one at a time, and only while it is open.
 *
 * <p>That is how a request whose outcome is unknown is kept from landing late, after newer work. The attempts at some
 * commits use the sessions {@code name-0}, {@code name-1} and so on. A repeat first makes each of those
 * read-only, which the server allows only once no request is using it. From then on, an earlier request that
 * was stuck on the way can write nothing.
 */
public final class HttpSession {
    /** Long enough to outlast any request that is stuck on the way. Servers allow up to an hour by default. */
    private static final String TIMEOUT_SECONDS = "1800";

    /** A load balancer may send a request to a server that has not seen the session yet. */
    private static final int MOST_OPENINGS = 12;

    private static final int MOST_MISSES = 100;

    private final ServerNode node;
    private final int number;
    private final Map<String, String> opening;
    private final Map<String, String> inside;

    private HttpSession(ServerNode node, String name, int number) {
        this.node = node;
        this.number = number;
        this.opening = Map.of("session_id", name + "-" + number, "session_timeout", TIMEOUT_SECONDS);
        this.inside = ServerNode.with(opening, Map.of("session_check", "1"));
    }

    /**
     * Opens a session for a first attempt, or for a repeat once every earlier attempt is shut out.
     *
     * @param spent how many sessions of this name are known to have been used; 0 for a first attempt. They are never opened for
     *     writing again, even on a server that has restarted and forgotten them
     */
    public static HttpSession open(ServerNode node, String name, int spent) {
        if (spent > 0) {
            // A former owner would otherwise shut its successor out.
            node.confirmLease();
        }
        HttpSession session = new HttpSession(node, name, 0);
        while (spent > 0 && session.shutOut(session.number < spent ? session.opening : session.inside)) {
            session = new HttpSession(node, name, session.number + 1);
        }
        node.openSession(session.opening);
        return session;
    }

    /** Makes the first session of a name read-only, if the server has it. */
    static void shutOutIfOpen(ServerNode node, String name) {
        HttpSession session = new HttpSession(node, name, 0);
        session.shutOut(session.inside);
    }

    public int number() {
        return number;
    }

    /** Whether the session exists. If a request still holds it, this fails with a transient error. */
    private boolean shutOut(Map<String, String> way) {
        try {
            node.query("SET readonly = 1", way);
            return true;
        } catch (PenstockException e) {
            if (ErrorCode.SESSION_NOT_FOUND.caused(e) || ErrorCode.READONLY.caused(e)) {
                return ErrorCode.READONLY.caused(e);
            }
            throw e;
        }
    }

    /** Makes a request, which must pass on the settings that it is given. */
    public <T> T call(BiFunction<ServerNode, Map<String, String>, T> request) {
        for (int opened = 1; ; opened++) {
            try {
                return send(request);
            } catch (PenstockException e) {
                if (!ErrorCode.SESSION_NOT_FOUND.caused(e) || opened == MOST_OPENINGS) {
                    throw e;
                }
                // More each time: a balancer that takes strict turns would pass a single opening to the same server for
                // ever.
                IntStream.rangeClosed(0, opened).forEach(unused -> node.openSession(opening));
            }
        }
    }

    /** As {@link #call}, on the one server where the session was opened, however often a load balancer sends it to others first. */
    public <T> T callWhereOpened(BiFunction<ServerNode, Map<String, String>, T> request) {
        for (int misses = 0; ; misses++) {
            try {
                return send(request);
            } catch (PenstockException e) {
                if (!ErrorCode.SESSION_NOT_FOUND.caused(e) || misses == MOST_MISSES) {
                    throw e;
                }
            }
        }
    }

    /** A session that turns out to be read-only may have been shut out by the next owner, which is no fault of the table. */
    private <T> T send(BiFunction<ServerNode, Map<String, String>, T> request) {
        try {
            return request.apply(node, inside);
        } catch (PenstockException e) {
            if (ErrorCode.READONLY.caused(e)) {
                node.confirmLease();
            }
            throw e;
        }
    }

    /** Runs a statement there, so that it sees what the last one has done. A patient one has no time limit. */
    public byte[] query(String sql, Map<String, String> settings, boolean patient) {
        return callWhereOpened((on, session) -> on.query(sql, ServerNode.with(settings, session), patient));
    }

    /** Ends a session whose work is done. If that fails, it ends by its timeout. */
    public void end() {
        try {
            // The short timeout serves servers that keep a closed session in memory until its time is up.
            node.query("SELECT 1", ServerNode.with(inside, Map.of("close_session", "1", "session_timeout", "1")));
        } catch (PenstockException e) {
            LoggerFactory.getLogger(HttpSession.class).debug("A session was left to time out: {}", e.getMessage());
        }
    }
}
