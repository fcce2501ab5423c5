package io.penstock.core.pipeline;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.reject.RowKeys;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Writer;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What lies behind a {@link Gate}: a processor and all that follows it, or a writer. */
interface Stage {
    /** Takes an event of the stream, and fails at a bad change. */
    void write(Event event);

    /** Takes changes up to the first bad one. */
    Optional<Refusal> offer(ChangeBatch batch, Turn turn);

    /** The rows that a change replaces or removes here. */
    Set<String> keysOf(TableSchema schema, Change change);

    /** By what the rows of a table are replaced in the targets that it reaches from here. */
    Set<Identity> identitiesOf(TableSchema schema);

    /** Tells the writers that a change to a table will not reach them. */
    void noteGap(TableName table);

    /** Says that a barrier comes next, so that what is held back can go before it. */
    default void announce(Event barrier) {}

    /**
     * A processor.
     *
     * @param next the gates for what goes to a target, or to all
     */
    record Processing(ProcessorStep step, Function<Optional<String>, List<Gate>> next) implements Stage {
        @Override
        public void write(Event event) {
            handOn(step.apply(event), Turn.LIVE);
        }

        void handOn(List<Routed> outputs, Turn turn) {
            outputs.forEach(output -> next.apply(output.target()).forEach(gate -> gate.write(output.event(), turn)));
        }

        @Override
        public void announce(Event barrier) {
            handOn(step.releaseBefore(barrier), Turn.LIVE);
            step.apply(barrier)
                    .forEach(output -> next.apply(output.target()).forEach(gate -> gate.announce(output.event())));
        }

        @Override
        public Optional<Refusal> offer(ChangeBatch batch, Turn turn) {
            if (!turn.isLive() && step.selects(batch.schema().name()) && step.keepsState()) {
                return Optional.of(new Refusal(
                        0,
                        PenstockException.data(
                                "It cannot be replayed through " + step.id() + ", whose state has moved on")));
            }
            List<Routed> outputs;
            try {
                outputs = step.apply(batch);
            } catch (PenstockException e) {
                if (!step.processor().failsCleanly()) {
                    throw e;
                }
                Refusal first = Refusal.of(0, e);
                return batch.changes().size() == 1 ? Optional.of(first) : offerEach(batch, turn);
            }
            handOn(outputs, turn);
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
        public Set<Identity> identitiesOf(TableSchema schema) {
            Set<Identity> identities = EnumSet.noneOf(Identity.class);
            for (Binding.Output output : step.bind(schema).outputs()) {
                boolean keepsKey = output.schema().key().equals(schema.key());
                next.apply(output.target())
                        .forEach(gate -> gate.identitiesOf(output.schema())
                                .forEach(identity -> identities.add(
                                        identity == Identity.SCHEMA_KEY && !keepsKey ? Identity.OTHER : identity)));
            }
            return identities;
        }

        @Override
        public void noteGap(TableName table) {
            next.apply(Optional.empty()).forEach(gate -> step.outputNames(table).forEach(gate::noteGap));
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
                        PenstockException.data("Its row in the target was not known when it was rejected, and "
                                + (schema.isChanging()
                                        ? "may have changed since"
                                        : "is there now, and may be newer"))));
            }
            return writer.offer(batch);
        }

        @Override
        public Set<String> keysOf(TableSchema schema, Change change) {
            return writer.keysOf(schema, change);
        }

        @Override
        public Set<Identity> identitiesOf(TableSchema schema) {
            return Set.of(writer.identityOf(schema));
        }

        @Override
        public void noteGap(TableName table) {
            writer.noteGap(table);
        }
    }
}
