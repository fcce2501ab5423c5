package io.penstock.spi.source;

import io.penstock.spi.PluginContext;
import io.penstock.spi.check.Findings;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Optional;

/** The runtime's services to a source. */
public interface SourceContext extends PluginContext {
    /**
     * The columns of the existing target table that a source table would be written to, for sources whose records
     * carry no types. They are named as the source would name them. Empty when there is no such table yet, or when a
     * processor stands between. This asks the target's server, so call it once per table.
     */
    Optional<List<Column>> targetColumns(TableName table);

    /**
     * Whether the user asked, by {@code resync}, for a new copy of a table. The source then sends it as a {@linkplain
     * io.penstock.spi.event.SnapshotBoundary.Scope#REPLACEMENT replacement}, before any more of its changes. Every
     * position that it gives must remember that, since the next instance is not asked again. If the log no longer
     * reaches the saved position and all the tables are asked for, the source goes on from the log's end.
     */
    boolean mustReload(TableName table);

    /** The installed record formats. Create one from the source's own settings. */
    List<FormatFactory> formats();

    /**
     * Whether a record that cannot be read should be {@linkplain Poll#badRecord handed over}, rather than end the run. A source
     * that does so also {@linkplain SourceFactory#openRereader reads such records again}.
     */
    default boolean takesBadRecords() {
        return false;
    }

    /**
     * Fails with every fault among a source's findings at {@linkplain Findings.Occasion#START start} and, at a run's first open, with those that the
     * processors and targets find in the tables expected. Call it from {@link SourceFactory#open}, before anything is created.
     */
    default void vet(Findings findings) {
        findings.enforce();
    }
}
