package io.penstock.clickhouse.owner;

import static java.util.stream.Collectors.toSet;

import io.penstock.clickhouse.config.Routing;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.PluginContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Ends a pipeline's claims, for {@code reset}. If its state was lost, they are those of its name on the tables that it would write. */
public final class ClaimRelease {
    private final Queries queries;
    private final Routing routing;
    private final PipelineIdentity identity;
    private final OwnerRecord self;

    public ClaimRelease(Queries queries, Routing routing, PluginContext context) {
        this.queries = queries;
        this.routing = routing;
        this.identity = Ownership.identityOf(context);
        this.self = OwnerRecord.of(identity, context.pipeline());
    }

    /** Says what was released. */
    public List<String> run() {
        List<String> released = new ArrayList<>();
        for (String database : OwnerTable.databases(queries)) {
            OwnerTable table = new OwnerTable(queries, database);
            List<OwnerRecord> rows = rowsToEnd(new DatabaseOwners(self, identity, table.id(), table.readAll()));
            if (!rows.isEmpty()) {
                checkStopped(rows);
                table.write(rows.stream()
                        .map(row -> row.with(Progress.RESET, Optional.empty()))
                        .distinct()
                        .toList());
                released.add("its tables in " + database);
            }
        }
        return released;
    }

    private List<OwnerRecord> rowsToEnd(DatabaseOwners owners) {
        Set<String> ids = owners.claims()
                .filter(record -> record.id().equals(self.id())
                        || isNamesake(record, owners.where().database()))
                .map(OwnerRecord::id)
                .collect(toSet());
        return owners.records().stream()
                .filter(record -> ids.contains(record.id()))
                .toList();
    }

    private boolean isNamesake(OwnerRecord record, String database) {
        TableClaim claim = record.claim().orElseThrow();
        TableId table = new TableId(database, claim.table());
        return record.pipeline().equals(self.pipeline())
                && routing.route(claim.source()).fixedTarget().orElse(table).equals(table);
    }

    private void checkStopped(List<OwnerRecord> rows) {
        rows.stream()
                .map(OwnerRecord::location)
                .distinct()
                .filter(identity.isRunningAt())
                .findFirst()
                .ifPresent(location -> {
                    throw PenstockException.external(self.pipeline() + " is running, with the state at " + location)
                            .remedy("Stop it first. If this is another pipeline, give it another name.");
                });
    }
}
