package io.penstock.source.mongodb.state;

import io.penstock.source.mongodb.document.Shape;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far one collection has been read.
 *
 * @param uuid tells it from others that had or will have its name; null if it was never copied and has had no event
 * @param shape under which it was last sent; null if it never was
 */
public record Track(
        TableName name,
        @Nullable UUID uuid,
        Stage stage,
        @Nullable Shape shape,
        Coverage coverage) {
    /** What is to be done next. Saved state holds these names. */
    public enum Stage {
        TO_COPY,
        TO_REPLACE,
        /** A copy is under way, and must begin again as a replacement. */
        TO_RESTART,
        COPYING,
        REPLACING,
        LOADED,
        /** It was dropped in a part of the log that is not going to be read. */
        TO_DROP
    }

    public static Track of(TableName name, @Nullable UUID uuid, Stage stage) {
        return new Track(name, uuid, stage, null, Coverage.NONE);
    }

    public Track with(Stage next) {
        return new Track(name, uuid, next, shape, coverage);
    }

    public Track with(Shape next) {
        return new Track(name, uuid, stage, next, coverage);
    }

    public Track with(Coverage next) {
        return new Track(name, uuid, stage, shape, next);
    }

    public Track identified(TableName newName, UUID newUuid) {
        return new Track(newName, newUuid, stage, shape, coverage);
    }

    /** The collection that now has this name is to take the place of what was sent. */
    public Track toReplace(UUID now) {
        boolean underWay = stage == Stage.COPYING || stage == Stage.REPLACING || stage == Stage.TO_RESTART;
        return new Track(name, now, underWay ? Stage.TO_RESTART : Stage.TO_REPLACE, shape, Coverage.NONE);
    }

    /** The schema under which it was last sent. */
    public Optional<TableSchema> schema() {
        return Optional.ofNullable(shape).map(sent -> sent.schema(name));
    }

    void write(StateOutput out) {
        out.text(name.namespace())
                .text(name.name())
                .value(uuid)
                .text(stage.name())
                .flag(shape != null);
        if (shape != null) {
            shape.write(out);
        }
        coverage.write(out);
    }

    static Track read(StateInput in) {
        return new Track(
                new TableName(in.text(), in.text()),
                (UUID) in.value(),
                Stage.valueOf(in.text()),
                in.flag() ? Shape.read(in) : null,
                Coverage.read(in));
    }
}
