package io.penstock.source.oracle.server;

import io.penstock.spi.PenstockException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Set;
import java.util.regex.Pattern;

/** Explains Oracle's errors, and tells those that may pass from those that will not. */
public final class OracleFailures {
    public static final int NO_SUCH_TABLE = 942;

    /** A lock was not granted in time. */
    static final Set<Integer> BUSY = Set.of(54, 4021, 30006);

    /** The table cannot be read at that SCN: it has been altered since, or the undo is gone. */
    public static final Set<Integer> OUTDATED =
            Set.of(904, NO_SUCH_TABLE, 1410, 1466, 1555, 2149, 8103, 8180, 22924, 30052);

    private static final Set<Integer> REFUSED_LOGIN = Set.of(1005, 1017, 1045, 28000, 28001);
    private static final Set<Integer> NO_PRIVILEGE = Set.of(NO_SUCH_TABLE, 1031, 1435, 1950, 6550, 41900);

    /** The server is starting, stopping, restricted, full or out of reach, or a log was switched while it was being mined. */
    private static final Set<Integer> PASSING = Set.of(
            18, 20, 28, 257, 310, 334, 604, 1001, 1013, 1033, 1034, 1035, 1089, 1090, 1092, 1109, 1284, 1289, 1291,
            1327, 1333, 1343, 1368, 1371, 2396, 3113, 3114, 3135, 4030, 4036, 12170, 12505, 12514, 12516, 12518, 12519,
            12520, 12526, 12527, 12528, 12537, 12541, 12543, 17002, 17008, 17410);

    private static final int INTERNAL_ERROR = 600;

    /** The internal errors of LogMiner that a new session gets past. */
    private static final Pattern MINER_STUMBLED = Pattern.compile("krvrd(GetUID|ccs[13]0)");

    private OracleFailures() {}

    public static PenstockException explain(OracleEndpoint endpoint, SQLException failure) {
        int code = failure.getErrorCode();
        String said = String.valueOf(failure.getMessage())
                .replaceAll("https://docs\\.oracle\\S+|\\(CONNECTION_ID=\\S+", "")
                .replaceAll("\\s+", " ")
                .strip();
        if (REFUSED_LOGIN.contains(code)) {
            return PenstockException.external(
                            "Oracle at " + endpoint + " refused the user " + endpoint.user() + ": " + said)
                    .remedy("Check the user and the password.")
                    .because(failure);
        }
        if (PASSING.contains(code)
                || (code == INTERNAL_ERROR && MINER_STUMBLED.matcher(said).find())
                || failure instanceof SQLRecoverableException
                || failure instanceof SQLTransientException) {
            return PenstockException.transientFailure("Cannot use Oracle at " + endpoint + " now: " + said)
                    .remedy("Check that the database is open, and the host, port and service in url.")
                    .because(failure);
        }
        PenstockException refusal = PenstockException.external("Oracle at " + endpoint + " refused: " + said)
                .because(failure);
        return NO_PRIVILEGE.contains(code)
                ? refusal.remedy("docs/oracle.md lists the privileges that " + endpoint.user() + " needs.")
                : refusal;
    }
}
