package io.penstock.source.mysql.server;

import static java.util.Objects.requireNonNullElse;

import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;

/** Says what an error of the server or the driver means, by its code. */
public final class MySqlFailures {
    public static final int NO_SUCH_DATABASE = 1049;
    public static final int NO_SUCH_COLUMN = 1054;
    public static final int TABLE_DENIED = 1142;
    public static final int NO_SUCH_TABLE = 1146;
    public static final int LOCK_TIMEOUT = 1205;
    public static final int DEADLOCK = 1213;
    public static final int READ_ONLY = 1290;
    public static final int DEFINITION_CHANGED = 1412;

    private static final Set<Integer> LOGIN_REFUSED = Set.of(1045, 1130, 1698, 1862, 3118);
    private static final Set<Integer> PRIVILEGE_MISSING = Set.of(1044, TABLE_DENIED, 1143, 1227);
    /** Too many connections or prepared statements, a shutdown or offline mode, a killed or timed-out query or session, and a clash with another session. */
    private static final Set<Integer> PASSING = Set.of(
            1040,
            1053,
            1203,
            1226,
            1317,
            1461,
            1927,
            1969,
            3024,
            3032,
            3169,
            4031,
            LOCK_TIMEOUT,
            DEADLOCK,
            DEFINITION_CHANGED);

    private MySqlFailures() {}

    public static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_TABLE || failure.getErrorCode() == NO_SUCH_DATABASE;
    }

    public static boolean isDenial(SQLException failure) {
        return PRIVILEGE_MISSING.contains(failure.getErrorCode());
    }

    public static PenstockException explain(MySqlEndpoint endpoint, SQLException failure) {
        int code = failure.getErrorCode();
        String refusal = "MySQL at " + endpoint + " refused: " + failure.getMessage();
        if (LOGIN_REFUSED.contains(code)) {
            return PenstockException.external(refusal)
                    .remedy("Check the user in url, and the password.")
                    .because(failure);
        }
        if (PRIVILEGE_MISSING.contains(code)) {
            return PenstockException.external(refusal)
                    .remedy("Grant " + endpoint.user() + " SELECT on the tables. To follow their changes, also grant"
                            + " LOCK TABLES on their databases, and REPLICATION SLAVE and REPLICATION CLIENT on *.*.")
                    .because(failure);
        }
        if (PASSING.contains(code)) {
            return PenstockException.transientFailure(refusal).because(failure);
        }
        if (String.valueOf(failure.getSQLState()).startsWith("08") || failure.getCause() instanceof IOException) {
            return lostConnection(endpoint, failure);
        }
        return PenstockException.external(refusal).because(failure);
    }

    public static PenstockException lostConnection(MySqlEndpoint endpoint, Throwable failure) {
        Throwable root = failure;
        boolean tls = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            tls |= cause instanceof SSLHandshakeException;
            root = cause;
        }
        return PenstockException.transientFailure("No connection to MySQL at " + endpoint + ": "
                        + requireNonNullElse(root.getMessage(), "it ended early"))
                .remedy(
                        tls
                                ? "Check the ssl-mode in url, and set tls.ca to the authority of the server's certificate."
                                : "Check the host and port in url, and that the server is running.")
                .because(failure);
    }
}
