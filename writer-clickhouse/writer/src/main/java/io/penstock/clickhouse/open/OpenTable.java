package io.penstock.clickhouse.open;

import static java.util.Objects.requireNonNull;

import io.penstock.clickhouse.commit.Sealer;
import io.penstock.clickhouse.commit.StageAllocator;
import io.penstock.clickhouse.commit.Token;
import io.penstock.clickhouse.engine.Buffer;
import io.penstock.clickhouse.engine.Plan;
import io.penstock.clickhouse.engine.Writes;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.row.ParallelEncoder;
import io.penstock.clickhouse.row.RowEncoder;
import io.penstock.clickhouse.row.Run;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Operation;
import io.penstock.spi.event.Row;
import io.penstock.spi.reject.Identity;
import io.penstock.spi.reject.Refusal;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A target table that is being written: its buffer, and an encoder for each source schema that feeds it. */
public final class OpenTable {
    /** One version of one source table, bound to this table. */
    record Feeder(RowEncoder encoder, ParallelEncoder inParallel, boolean keyIsTheSources) {}

    private final TargetTable table;
    private final TableRecord record;
    private final Plan plan;
    private final Layout layout;
    private final Buffer buffer;
    private final Sealer sealer;
    private final Buffer.StoredRows stored;
    private final Screen screen;
    private final Map<TableSchema, Feeder> feeders = new HashMap<>();
    private final List<Image> doomed = new ArrayList<>();

    /** The layout is that of the table which gets the rows: the target itself, or the one in which a load is staged. */
    OpenTable(
            TargetTable table,
            TableRecord record,
            Plan plan,
            Layout layout,
            Buffer buffer,
            Sealer sealer,
            Buffer.StoredRows stored,
            Screen screen) {
        this.screen = screen;
        this.table = table;
        this.record = record;
        this.plan = plan;
        this.layout = layout;
        this.buffer = buffer;
        this.sealer = sealer;
        this.stored = stored;
    }

    public TargetTable table() {
        return table;
    }

    public TableRecord record() {
        return record;
    }

    public Plan plan() {
        return plan;
    }

    public Layout layout() {
        return layout;
    }

    /** The columns that a source schema fills. */
    public List<String> fedColumns(TableSchema schema) {
        return layout.columns(encoderOf(schema).shape()).stream()
                .map(TargetColumn::name)
                .toList();
    }

    Map<TableSchema, Feeder> feeders() {
        return feeders;
    }

    /** Buffers changes up to the first that cannot be encoded. */
    Optional<Refusal> add(TableSchema schema, List<Change> changes, boolean hasGaps) {
        Feeder feeder = requireNonNull(feeders.get(schema));
        // A source's own key is unique among its live rows. Only in a table of just those is an inserted key sure to be
        // new.
        boolean onlyOwnRows = record.load()
                .map(TableRecord.Load::alone)
                .orElse(record.rows() != TableRecord.Rows.UNKNOWN
                        && record.sources().size() == 1
                        && !hasGaps);
        boolean keysAreUnique = onlyOwnRows && feeder.keyIsTheSources() && !schema.isUpserting();
        Predicate<Change> isNew =
                change -> keysAreUnique && (schema.isChanging() || change.operation() == Operation.SNAPSHOT);
        List<Run> runs = buffer.takesRuns(changes.stream().allMatch(isNew))
                ? feeder.inParallel().encode(changes)
                : List.of();
        runs.forEach(buffer::add);
        for (int index = 0; runs.isEmpty() && index < changes.size(); index++) {
            Change change = changes.get(index);
            try {
                buffer.add(change, feeder.encoder(), isNew.test(change));
            } catch (PenstockException e) {
                return Optional.of(Refusal.of(index, e));
            }
        }
        return Optional.empty();
    }

    /** As {@link #add}, but it also stops at a change that the server would refuse. */
    Optional<Refusal> offer(TableSchema schema, List<Change> changes, boolean hasGaps) {
        Optional<Refusal> refused =
                screen.firstRefused(changes, encoderOf(schema), record.load().isPresent());
        return add(schema, changes.subList(0, refused.map(Refusal::index).orElse(changes.size())), hasGaps)
                .or(() -> refused);
    }

    Set<String> keysOf(TableSchema schema, Change change) {
        return screen.keysOf(change, encoderOf(schema));
    }

    Identity identityOf(TableSchema schema) {
        if (screen.keepsEveryRow()) {
            return Identity.NONE;
        }
        return requireNonNull(feeders.get(schema)).keyIsTheSources() ? Identity.SCHEMA_KEY : Identity.OTHER;
    }

    boolean mayHold(TableSchema schema, Change change) {
        return screen.mayHold(change, encoderOf(schema));
    }

    private RowEncoder encoderOf(TableSchema schema) {
        return requireNonNull(feeders.get(schema)).encoder();
    }

    /** Deletes every version and sign of each key, whatever made them wrong, so that the rows that follow start afresh. */
    void repair(ChangeBatch rows, List<Row> keys) {
        RowEncoder encoder = encoderOf(rows.schema());
        keys.forEach(key -> doomed.add(encoder.encode(Change.delete(key), key).only(layout.keySlots())));
        rows.changes().forEach(change -> buffer.add(change, encoder, true));
    }

    /**
     * Raises the version counter to the time in microseconds. Each writer of a shared table has its own counter, and should a key pass
     * from one to another, the row that came later still wins. The counter never falls, whatever the clock does.
     */
    void countFromNow() {
        if (table.definition()
                .versionColumn()
                .filter(column -> column.type().integerBits() >= Long.SIZE)
                .isPresent()) {
            record.countAbove(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
        }
    }

    long footprint() {
        return buffer.footprint();
    }

    List<Commit> seal(Supplier<Token> tokens, StageAllocator stages) {
        Writes writes = buffer.drain(stored);
        doomed.forEach(writes::delete);
        doomed.clear();
        return sealer.seal(writes, tokens, stages);
    }
}
