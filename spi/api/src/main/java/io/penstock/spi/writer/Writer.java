package io.penstock.spi.writer;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.reject.RowKeys;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Writes to one target in two phases, so that a crash at any point neither loses nor repeats a change.
 *
 * <ol>
 *   <li>On the pipeline thread, {@link #write} buffers events and {@link #prepare} seals them into commits. These may
 *       read the target and create what it lacks, but must change none of its rows.
 *   <li>The runtime saves the commits in a checkpoint, with the source's position and the result of {@link #save}.
 *   <li>On commit threads, {@link #commit} applies them, while the pipeline thread buffers the next ones.
 * </ol>
 *
 * <p>After a crash a new writer is handed the unfinished commits of the last checkpoint, before any event. It never
 * gets a commit again once a later stage or checkpoint has begun.
 */
public interface Writer extends AutoCloseable {
    /** Answers {@link SourceContext#targetColumns}. Called on the reader thread, beside any other call. */
    Optional<List<Column>> targetColumns(TableName table);

    /**
     * Those of the {@linkplain #targetColumns target's columns} whose types a user chose. The writers that {@linkplain Sharing share} a
     * table choose and widen the others.
     */
    default Optional<List<Column>> givenColumns(TableName table) {
        return targetColumns(table);
    }

    /**
     * Buffers an event. A barrier comes only when all earlier commits have been applied, and {@link #prepare} follows
     * it at once. After a failure the writer is closed, and what it buffered is read again at the next start.
     */
    void write(Event event);

    /**
     * Buffers a batch up to its first bad change, for the exception store. That change leaves no trace, and the writer goes on.
     * A writer that cannot promise this keeps the default, and a bad change then stops the pipeline.
     */
    default Optional<Refusal> offer(ChangeBatch batch) {
        write(batch);
        return Optional.empty();
    }

    /**
     * Names the stored rows that a change would replace or remove, the same in every run. There are none where it only adds a
     * row. It is how the runtime knows that a rejected change has been overtaken.
     */
    default Set<String> keysOf(TableSchema schema, Change change) {
        return RowKeys.of(schema, change);
    }

    /** By what a change takes the place of a stored row. It must agree with {@link #keysOf}. */
    default Identity identityOf(TableSchema schema) {
        return schema.key().isEmpty() ? Identity.NONE : Identity.SCHEMA_KEY;
    }

    /** Whether the target may hold a row that a change would replace. It is asked only when all earlier commits are applied. */
    default boolean mayHold(TableSchema schema, Change change) {
        return true;
    }

    /** Says that a change to a table was left out, so that the target may not be as later changes say. */
    default void noteGap(TableName table) {}

    /**
     * Takes the bad rows out of a commit that failed with a data error, on a commit thread. Empty unless it is sure that they
     * are not in the target.
     *
     * @param repeat whether an attempt before the one that failed may have reached the target
     */
    default Optional<Sifted> sift(Commit commit, boolean repeat) {
        return Optional.empty();
    }

    /** Buffers a row that {@link #sift} took out. If it is still bad, or could overwrite a newer one, this fails with a data error. */
    default void resend(SavedState content) {
        throw PenstockException.data("This target cannot send the row again");
    }

    /**
     * Buffers, for {@code verify --repair}, the removal of every row with one of some keys, and then some rows in their place. It is
     * called as a barrier is written, and only for a table that its factory {@linkplain WriterFactory#openTables can compare}.
     *
     * @param keys rows of the batch's schema, with all but the {@linkplain StoredTable#key key's} cells absent
     */
    default void repair(ChangeBatch rows, List<Row> keys) {
        throw PenstockException.bug("This target compares tables, but cannot repair them");
    }

    /** Whether a saved commit serves only source tables that are about to be replaced, so that it may be dropped. */
    default boolean isSuperseded(Commit commit, Predicate<TableName> replaced) {
        return false;
    }

    /** The memory that buffered events hold, for the flush policy. */
    long bufferedBytes();

    /**
     * Seals all that is buffered.
     *
     * @param checkpoint a name that no other checkpoint of any pipeline or target has, for deduplication tokens
     */
    List<Commit> prepare(String checkpoint);

    /** The state to keep with the commits just prepared, such as a version counter. Empty if there is none. */
    Optional<SavedState> save();

    /**
     * Returns the commits of one stage, in their order, with whatever the writer needs to note of the target before their first
     * attempt. It is called on the checkpoint thread, once all earlier stages are applied. The result is saved before any of it is
     * applied. A transient failure is retried.
     */
    default List<Commit> beginStage(List<Commit> stage) {
        return stage;
    }

    /**
     * Applies a commit, and returns once the target has it. Applying it again must change nothing. The commits of one
     * {@linkplain Commit#stage stage} come in any order, and side by side. A transient failure is retried.
     *
     * @param repeat whether an earlier attempt, by this process or another, may have reached the target
     */
    void commit(Commit commit, boolean repeat);

    /** Finishes a commit that failed with an {@link UncertainOutcomeException}, as a person has decided for the rows in doubt. */
    default void settle(Commit commit, UncertainOutcomeException.Decision decision) {
        throw PenstockException.bug("This target reports uncertain commits, but cannot settle them");
    }

    @Override
    void close();
}
