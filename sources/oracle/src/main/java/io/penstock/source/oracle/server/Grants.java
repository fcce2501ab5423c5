package io.penstock.source.oracle.server;

import static java.util.stream.Collectors.joining;

import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Whether the user has the privileges that the docs list. A start does not ask: it is for the server to say which it needs. */
public record Grants(Connection connection, String user, Findings findings) {
    private static final List<String> FOR_MINING = List.of("LOGMINING", "SELECT ANY TRANSACTION", "CREATE TABLE");
    private static final Set<Integer> DENIED = Set.of(ServerFailures.NO_SUCH_TABLE, 1031, 41900);

    public void checkMining() throws SQLException {
        List<String> held = Sql.list(connection, "SELECT privilege FROM session_privs", row -> row.getString(1));
        String lacking = FOR_MINING.stream()
                .filter(privilege -> !held.contains(privilege))
                .collect(joining(", "));
        if (!lacking.isEmpty()) {
            findings.add(Finding.fault("The user " + user + " lacks " + lacking)
                    .fix("GRANT " + lacking + " TO " + grantee()
                            + (grantee().startsWith("\"C##") ? " CONTAINER = ALL" : "")));
        }
    }

    void checkCopying(TableName table) throws SQLException {
        try {
            Sql.execute(
                    connection,
                    "SELECT 1 FROM " + Sql.table(table) + " AS OF SCN " + RedoLog.now(connection)
                            + " WHERE ROWNUM = 1");
        } catch (SQLException e) {
            if (DENIED.contains(e.getErrorCode())) {
                findings.add(Finding.fault("The user " + user + " may not read " + table + " as of an SCN")
                        .fix("GRANT SELECT, FLASHBACK ON " + Sql.table(table) + " TO " + grantee()));
            } else if (!ServerFailures.OUTDATED.contains(e.getErrorCode())) {
                throw e;
            }
        }
    }

    /** As at a login, only a name in double quotes keeps its letter case. */
    private String grantee() {
        return Sql.identifier(user.startsWith("\"") ? user.replace("\"", "") : user.toUpperCase(Locale.ROOT));
    }
}
