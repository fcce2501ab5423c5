package io.penstock.clickhouse.open;

import io.penstock.clickhouse.commit.WatchedTables;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.table.Tables;

/** What the parts of one writer share. */
public record WriterServices(
        Queries queries,
        Tables tables,
        Ledger ledger,
        Ownership ownership,
        UnrecordedTables unrecorded,
        WatchedTables watched) {}
