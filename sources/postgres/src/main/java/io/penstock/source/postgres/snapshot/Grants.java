package io.penstock.source.postgres.snapshot;

import io.penstock.source.postgres.server.Session;
import io.penstock.source.postgres.table.TableDefinition;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import java.sql.SQLException;

/** Whether the user would be given all the rows of a table. */
final class Grants {
    private static final String RIGHTS = """
            SELECT has_schema_privilege(relnamespace, 'USAGE'), has_table_privilege(oid, 'SELECT'), row_security_active(oid)
            FROM pg_class WHERE oid = ?::oid
            """;

    private record Rights(boolean usesSchema, boolean selects, boolean filtered) {}

    private Grants() {}

    static void check(Session session, TableDefinition table, Findings findings) throws SQLException {
        Rights rights = session.first(
                        RIGHTS, row -> new Rights(row.getBoolean(1), row.getBoolean(2), row.getBoolean(3)), table.oid())
                .orElse(new Rights(true, true, false));
        String user = session.user();
        String schema = table.name().namespace();
        if (!rights.usesSchema()) {
            findings.add(Finding.fault("The user " + user + " may not use the schema " + schema)
                    .fix("GRANT USAGE ON SCHEMA " + Session.quote(schema) + " TO " + Session.quote(user)));
        }
        if (!rights.selects()) {
            findings.add(Finding.fault("The user " + user + " may not read " + table.name())
                    .fix("GRANT SELECT ON " + Session.quote(table.name()) + " TO " + Session.quote(user)));
        }
        if (rights.filtered()) {
            findings.add(Finding.fault(table.name() + " has row-level security, which would hide rows from " + user)
                    .fix("ALTER ROLE " + Session.quote(user) + " BYPASSRLS"));
        }
    }
}
