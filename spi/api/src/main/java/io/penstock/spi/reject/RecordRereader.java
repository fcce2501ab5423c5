package io.penstock.spi.reject;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.type.TableName;

/** Reads a source's bad records again, for {@code rejects replay}. Calls never overlap. */
public interface RecordRereader {
    /**
     * The changes of a record, in the columns that its table has now.
     *
     * @throws io.penstock.spi.PenstockException of kind {@code DATA} or {@code CONFIG} if it still cannot be read
     */
    ChangeBatch read(TableName table, SavedState content);
}
