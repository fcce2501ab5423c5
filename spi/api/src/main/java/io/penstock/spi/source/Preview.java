package io.penstock.spi.source;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Takes the first rows of a source's tables, for {@code penstock preview}. */
public interface Preview {
    /** Whether more rows of a table are wanted. It is false from the start for one that the user did not ask for. */
    boolean wants(TableName table);

    /** Takes a table's next changes. A batch with none shows the columns of an empty table. */
    void add(ChangeBatch batch);

    /** Says why a table, or the rest of it, cannot be read. The other tables are still wanted. */
    void fail(TableName table, PenstockException failure);

    /** Scans a table for as long as it is wanted, and then breaks the scan off by an exception from its consumer. */
    default void scan(SourceTables tables, TableSchema table) throws InterruptedException {
        CancellationException enough = new CancellationException("The preview has enough rows");
        try {
            add(ChangeBatch.of(table, List.of()));
            tables.scan(table, rows -> {
                add(ChangeBatch.of(table, rows.stream().map(Change::snapshot).toList()));
                if (!wants(table.name())) {
                    throw enough;
                }
            });
        } catch (CancellationException e) {
            if (!e.equals(enough)) {
                throw e;
            }
        } catch (PenstockException e) {
            fail(table.name(), e);
        }
    }
}
