package io.penstock.clickhouse.send;

import io.penstock.clickhouse.client.ServerReach;
import io.penstock.clickhouse.payload.CommitPayload;
import io.penstock.clickhouse.payload.CommitStep;
import io.penstock.clickhouse.payload.DifferenceStep;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.writer.UncertainOutcomeException;
import java.util.function.Supplier;

/**
 * Which commits of a former owner may be finished with nobody's word. That process may only be frozen, with a request about to leave. One
 * server refuses such a request, but another replica does not know to. A late insert is dropped there by its token. A late statement is not.
 */
public final class TakeoverGuard {
    private TakeoverGuard() {}

    /** The name of a new checkpoint, which shows in which term it was made. */
    public static String checkpointName(PluginContext context, String name) {
        return prefix(context) + name;
    }

    private static String prefix(PluginContext context) {
        return context.lease().map(lease -> "term" + lease.term() + "-").orElse("");
    }

    /** Fails unless a commit that may have been begun is this process's own, or no late copy of it could do harm. */
    static void requireSafe(
            PluginContext context, CommitPayload payload, String table, Supplier<ServerReach.Extent> reach) {
        boolean isInherited = !payload.token().checkpoint().startsWith(prefix(context));
        if (isInherited
                && payload.steps().stream().anyMatch(TakeoverGuard::harmsIfLate)
                && reach.get() != ServerReach.Extent.ONE_SERVER) {
            throw PenstockException.external("The pipeline's last owner left a statement on " + table
                            + " unfinished. If that process is only frozen, it can still send it to another replica and undo newer changes."
                            + " Make sure that it has ended. Either command then finishes the statement")
                    .because(new UncertainOutcomeException());
        }
    }

    private static boolean harmsIfLate(CommitStep step) {
        return step instanceof DifferenceStep || (step instanceof StatementStep statement && statement.changesServer());
    }
}
