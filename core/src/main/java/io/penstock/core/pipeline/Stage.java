package io.penstock.core.pipeline;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.reject.RowKeys;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Writer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What lies behind a {@link Gate}: a processor and all that follows it, or a writer. */
interface Stage {
    /** Takes an event of the stream, and fails at a bad change. */
    void write(Event event);

    /** Takes changes up to the first bad one. */
    Optional<Refusal> offer(ChangeBatch batch, Turn turn);

    /** The rows that a change replaces or removes here. */
    Set<String> keysOf(TableSchema schema, Change change);

    /** Tells the writers that a change to a table will not reach them. */
    void noteGap(TableName table);

    /** A processor, which hands its output to some gates. */
    record Processing(ProcessorStep step, List<Gate> next) implements Stage {
        @Override
        public void write(Event event) {
            step.apply(event).ifPresent(output -> next.forEach(gate -> gate.write(output, Turn.LIVE)));
        }

        @Override
        public Optional<Refusal> offer(ChangeBatch batch, Turn turn) {
            Optional<Event> output;
            try {
                output = step.apply(batch);
            } catch (PenstockException e) {
                // What it made of the changes before the bad one is in its state, and cannot be taken out.
                if (step.keepsState()) {
                    throw e;
                }
                Refusal first = Refusal.of(0, e);
                return batch.changes().size() == 1 ? Optional.of(first) : offerEach(batch, turn);
            }
            output.ifPresent(event -> next.forEach(gate -> gate.write(event, turn)));
            return Optional.empty();
        }

        private Optional<Refusal> offerEach(ChangeBatch batch, Turn turn) {
            for (int index = 0; index < batch.changes().size(); index++) {
                Optional<Refusal> refusal = offer(
                        ChangeBatch.of(batch.schema(), List.of(batch.changes().get(index))), turn);
                if (refusal.isPresent()) {
                    return Optional.of(new Refusal(index, refusal.get().reason()));
                }
            }
            return Optional.empty();
        }

        @Override
        public Set<String> keysOf(TableSchema schema, Change change) {
            return RowKeys.of(schema, change);
        }

        @Override
        public void noteGap(TableName table) {
            next.forEach(gate -> gate.noteGap(step.outputName(table)));
        }
    }

    /** A target's writer. */
    record Writing(Writer writer) implements Stage {
        @Override
        public void write(Event event) {
            writer.write(event);
        }

        /** Where only rows are added, a key that the target lacks has had no later change. */
        @Override
        public Optional<Refusal> offer(ChangeBatch batch, Turn turn) {
            TableSchema schema = batch.schema();
            if (!turn.isWatched()
                    && batch.changes().stream()
                            .anyMatch(change -> !keysOf(schema, change).isEmpty()
                                    && (schema.isChanging() || writer.mayHold(schema, change)))) {
                return Optional.of(new Refusal(
                        0,
                        PenstockException.data("Its key was not known when it was rejected, and "
                                + (schema.isChanging()
                                        ? "its row may have changed since"
                                        : "the target has a row with that key, which may be newer"))));
            }
            return writer.offer(batch);
        }

        @Override
        public Set<String> keysOf(TableSchema schema, Change change) {
            return writer.keysOf(schema, change);
        }

        @Override
        public void noteGap(TableName table) {
            writer.noteGap(table);
        }
    }
}
