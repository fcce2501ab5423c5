package io.penstock.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;

/** A large CSV file whose every value follows from its row's number, so that ClickHouse can check each by itself. */
record AuditedCsv(int size) {
    Path writeTo(Path folder) throws IOException {
        Path file = folder.resolve("orders.csv");
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            out.write("id,note,amount,day\n");
            for (int id = 0; id < size; id++) {
                out.write(id + "," + (id % 7 == 0 ? "" : "\"é, \"\"" + id + "\"\"\n\"") + ","
                        + BigDecimal.valueOf(id * 37L, 2) + "," + LocalDate.ofEpochDay(id % 20_000) + "\n");
            }
        }
        return file;
    }

    /** The query of how many rows a table has, how many different ones, the last id, and how many rows are right. */
    static String audit(String table) {
        return "SELECT count(), uniqExact(id), max(id), countIf(if(id % 7 = 0, note IS NULL, note = concat('\\xC3\\xA9, \"', toString(id), '\"\\n'))"
                + " AND amount * 100 = id * 37 AND day = toDate32('1970-01-01') + id % 20000) FROM " + table;
    }

    /** What {@link #audit} gives for a table that holds each row once. */
    String cleanAudit() {
        return size + "\t" + size + "\t" + (size - 1) + "\t" + size + "\n";
    }

    void assertLoadedInto(Workspace workspace) {
        assertThat(workspace.server().text(audit(workspace.table("orders")))).isEqualTo(cleanAudit());
    }
}
