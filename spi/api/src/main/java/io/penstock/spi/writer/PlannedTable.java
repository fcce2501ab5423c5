package io.penstock.spi.writer;

import io.penstock.spi.event.Change;
import java.util.List;

/** A target table as it is or would be created, beside the schema whose rows would go to it. */
public interface PlannedTable {
    String name();

    boolean exists();

    /** The columns that the rows feed. */
    List<String> columns();

    /** The target's own type for each of {@link #columns}. */
    List<String> types();

    /** For each of {@link #columns}, the text of what would be stored of a change's after image. It fails if a value does not fit. */
    List<String> cells(Change change);
}
