package io.penstock.clickhouse.row;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.penstock.clickhouse.config.BookkeepingColumn;
import io.penstock.clickhouse.config.MappingExpression;
import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ColumnCodec;
import io.penstock.clickhouse.encode.ColumnCodecs;
import io.penstock.clickhouse.encode.JsonValues;
import io.penstock.clickhouse.encode.UnencodableValueException;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.table.AlterationNeededException;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.ColumnSource;
import io.penstock.clickhouse.table.OriginalValues;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.ValuePreserver;
import io.penstock.clickhouse.table.ValueRules;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ColumnarChanges;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of one version of a source table for one target table. Names are resolved here, once. */
public final class RowEncoder {

    private static final int SCRATCH_BYTES = 256;

    private final TableSchema schema;
    private final RowLayout layout;
    private final ValueRules rules;

    /** The slot for the text of values that do not fit; -1 if there is none, or the source feeds it. */
    private final int originals;

    private final SlotFiller[] fillers;
    private final BitSet shape;
    private final BitSet fromRow;
    private final List<Integer> keyCells;

    /** Null where the server or the source gives the versions. */
    private final @Nullable Supplier<Object> versions;

    private final ByteSink scratch = new ByteSink(SCRATCH_BYTES);

    /**
     * Binds the feeds. A bookkeeping column with no feed gets what it should hold in a live row.
     *
     * @param rules those for all columns but the key's, which are always exact: a clamped key could merge two rows
     * @param versions gives each next version; empty to leave the version column to the server
     */
    public RowEncoder(
            TableSchema schema,
            RowLayout layout,
            ColumnMapping mapping,
            ValueRules rules,
            Optional<Supplier<Object>> versions) {
        this.schema = schema;
        this.layout = layout;
        this.rules = rules;
        this.shape = new BitSet();
        this.fromRow = new BitSet();
        this.keyCells = new ArrayList<>();
        this.versions = versions.orElse(null);
        SortedMap<Integer, SlotFiller> bySlot = new TreeMap<>();
        mapping.feeds().forEach((name, feed) -> {
            int slot = layout.indexOf(name).orElseThrow(() -> layout.unsupported(name));

            boolean inKey = mapping.key().contains(name);
            bySlot.put(slot, filler(slot, feed, mapping));
            fromRow.set(
                    slot,
                    inKey
                            || !(feed instanceof ColumnSource.Computed computed)
                            || computed.expression() instanceof MappingExpression.Literal);
            if (inKey && feed instanceof ColumnSource.Cell cell) {
                keyCells.add(cell.index());
            }
        });
        BiConsumer<BookkeepingColumn, Supplier<Object>> keep = (role, value) -> layout.slotOf(role)
                .ifPresent(slot -> bySlot.putIfAbsent(
                        slot,
                        SlotFiller.ofSupplied(slot, layout.slots().get(slot).codec(), value)));
        versions.ifPresent(next -> keep.accept(BookkeepingColumn.VERSION, next));
        keep.accept(BookkeepingColumn.DELETED, () -> 0L);
        keep.accept(BookkeepingColumn.SIGN, () -> 1L);
        fillers = bySlot.values().toArray(SlotFiller[]::new);
        bySlot.keySet().forEach(shape::set);
        originals = layout.originals().filter(slot -> !shape.get(slot)).orElse(-1);
        if (originals >= 0) {
            shape.set(originals);
            fromRow.set(originals);
        }
    }

    private RowEncoder(RowEncoder model, Iterator<Object> drawn) {
        schema = model.schema;
        layout = model.layout;
        rules = model.rules;
        originals = model.originals;
        shape = model.shape;
        fromRow = model.fromRow;
        keyCells = model.keyCells;
        versions = drawn::next;
        int counted = layout.slotOf(BookkeepingColumn.VERSION).orElseThrow();
        fillers = Arrays.stream(model.fillers)
                .map(filler ->
                        filler.slot() == counted ? SlotFiller.ofSupplied(counted, filler.codec(), drawn::next) : filler)
                .toArray(SlotFiller[]::new);
    }

    /** An encoder with which another thread can {@link #write} so many rows. Their versions are drawn now. */
    RowEncoder forRun(int rows) {
        return versions == null
                ? this
                : new RowEncoder(
                        this, Stream.generate(versions).limit(rows).toList().iterator());
    }

    /** Empty if a slot's value takes a whole change to work out. */
    public Optional<VectorEncoder> forVectors(ColumnarChanges changes) {
        List<VectorEncoder.SlotBinding> slots = new ArrayList<>();
        for (SlotFiller filler : fillers) {
            VectorEncoder.SlotBinding slot = filler.fromVectors();
            if (slot == null) {
                return Optional.empty();
            }
            slots.add(slot);
        }
        if (originals >= 0) {
            slots.add(columns -> (index, out) -> {
                writeOriginals(Map.of(), out);
                return true;
            });
        }
        int[] sources = new int[slots.size()];
        Arrays.setAll(sources, bound -> bound < fillers.length ? fillers[bound].cell() : -1);
        return Optional.of(new VectorEncoder(shape, layout.slots().size(), slots, sources, changes));
    }

    private SlotFiller filler(int slot, ColumnSource feed, ColumnMapping mapping) {
        TargetColumn column = layout.slots().get(slot).column();
        boolean inKey = mapping.key().contains(column.name());
        ColumnType type = column.type();
        ColumnCodecs codecs = inKey ? rules.codecsOf(column.name()).exact() : rules.codecsOf(column.name());
        if (feed instanceof ColumnSource.Cell cell) {
            Column source = schema.columns().get(cell.index());
            int fractionDigits = source.type().kind() == DataType.Kind.DECIMAL
                    ? 0
                    : source.type().precision();
            ValuePreserver preserver =
                    inKey ? null : rules.preserverOf(column, source).orElse(null);
            ColumnCodecs chosen = preserver == null ? codecs : rules.preservingCodecs();
            return SlotFiller.ofCell(slot, chosen.withFractionDigits(fractionDigits), type, cell.index(), preserver);
        }
        ColumnCodec codec = codecs.of(type).orElseThrow();
        if (feed instanceof ColumnSource.DeletedAt) {
            return SlotFiller.ofNull(slot, codec);
        }
        if (feed instanceof ColumnSource.RowHash) {
            BagKeys keys = new BagKeys(schema, mapping);
            return SlotFiller.ofComputed(slot, codec, -1, (change, row) -> keys.hashOf(row));
        }
        if (feed instanceof ColumnSource.RowNumber) {
            return SlotFiller.ofComputed(slot, codec, -1, (change, row) -> BagKeys.nextNumber());
        }
        if (feed instanceof ColumnSource.Field field) {
            Set<String> siblings =
                    nestedFields(schema.columns().get(field.index()).name());
            return SlotFiller.ofComputed(
                    slot,
                    codec,
                    field.index(),
                    (change, row) -> JsonValues.fieldOfEach(row.get(field.index()), field.name(), siblings));
        }
        return SlotFiller.ofComputed(
                slot,
                codec,
                -1,
                (change, row) -> ((ColumnSource.Computed) feed).expression().evaluate(schema.name(), change));
    }

    private Set<String> nestedFields(String column) {
        return layout.slots().stream()
                .map(slot -> slot.column().name())
                .filter(name -> name.startsWith(column + "."))
                .map(name -> name.substring(column.length() + 1))
                .collect(toSet());
    }

    /** The slots that a row with no absent cell fills. Do not change the result. */
    public BitSet shape() {
        return shape;
    }

    /** The slots for which a before image tells what the stored row holds. Do not change the result. */
    public BitSet fromRow() {
        return fromRow;
    }

    /** Appends a row with no absent cell to a buffer of this encoder's {@link #shape}. */
    public void write(Change change, Row row, RowBuffer buffer) {
        ByteSink out = buffer.nextRow();
        int start = out.size();
        try {
            count(write(change, row, out));
        } catch (PenstockException e) {
            buffer.dropRow(out, start);
            throw e;
        }
    }

    /** Returns the row's entries in {@code _original}, which are yet to be counted. */
    Map<String, String> write(Change change, Row row, ByteSink out) {
        Map<String, String> entries = Map.of();
        for (SlotFiller filler : fillers) {
            entries = fill(filler, change, row, out, entries);
        }
        if (originals >= 0) {
            writeOriginals(entries, out);
        }
        return entries;
    }

    private void count(Map<String, String> entries) {
        if (!entries.isEmpty()) {
            entries.keySet().forEach(rules::count);
        }
    }

    private static void writeOriginals(Map<String, String> entries, ByteSink out) {
        if (entries.isEmpty()) {
            out.writeVarLong(0);
        } else {
            out.writeMap(entries);
        }
    }

    /** The values that a row gives some slots, before they are encoded. A slot that it leaves to the server gives none. */
    public List<@Nullable Object> values(Change change, Row row, BitSet slots) {
        List<@Nullable Object> values = new ArrayList<>();
        for (SlotFiller filler : fillers) {
            if (slots.get(filler.slot()) && fromRow.get(filler.slot())) {
                if (filler.cell() >= 0 && row.isAbsent(filler.cell())) {
                    return List.of();
                }
                values.add(filler.value(change, row));
            }
        }
        return values;
    }

    /** Encodes a row of which cells may be absent. */
    public EncodedRow encode(Change change, Row row) {
        return encode(change, row, shape);
    }

    /** As {@link #encode(Change, Row)}, for only some slots. */
    EncodedRow encode(Change change, Row row, BitSet slots) {
        return encode(change, row, slots, false);
    }

    /** As {@link #encode}, but a cell that the table must first be altered for is left out. */
    public EncodedRow encodeWhatFits(Change change, Row row) {
        return encode(change, row, shape, true);
    }

    private EncodedRow encode(Change change, Row row, BitSet slots, boolean onlyWhatFits) {
        Map<String, String> entries = Map.of();
        int[] ends = new int[layout.slots().size()];
        int next = 0;
        scratch.truncate(0);
        for (SlotFiller filler : fillers) {
            Arrays.fill(ends, next, filler.slot(), scratch.size());
            if (slots.get(filler.slot()) && (filler.cell() < 0 || !row.isAbsent(filler.cell()))) {
                int start = scratch.size();
                try {
                    entries = fill(filler, change, row, scratch, entries);
                } catch (PenstockException e) {
                    if (!onlyWhatFits || AlterationNeededException.cureFor(e).isEmpty()) {
                        throw e;
                    }
                    scratch.truncate(start);
                }
            }
            next = filler.slot();
        }
        if (originals >= 0 && slots.get(originals)) {
            Arrays.fill(ends, next, originals, scratch.size());
            writeOriginals(entries, scratch);
            next = originals;
        }
        Arrays.fill(ends, next, ends.length, scratch.size());
        return new EncodedRow(scratch.toArray(), ends);
    }

    /** Encodes a change's after image to be written, with each absent cell taken from its before image where that has it. */
    public EncodedRow encodeAfter(Change change) {
        EncodedRow row = encode(change, change.filledAfter());
        if (originals >= 0) {
            count(layout.originalsOf(row));
        }
        return row;
    }

    /** The same update or delete, saying nothing of the stored row but its key. */
    public Change withKeyAlone(Change change) {
        Row.Builder key = Row.builder(change.before().size());
        keyCells.forEach(cell -> key.copy(cell, change.before(), cell));
        return (change.hasAfter() ? Change.update(key.build(), change.filledAfter()) : Change.delete(key.build()))
                .derivedFrom(change);
    }

    /** Returns the row's entries in {@code _original} so far. */
    private Map<String, String> fill(
            SlotFiller filler, Change change, Row row, ByteSink out, Map<String, String> entries) {
        int start = out.size();
        Object value = null;
        try {
            value = filler.value(change, row);
            filler.codec().write(value, out);
            return entries;
        } catch (UnencodableValueException fault) {
            out.truncate(start);
            Object given = filler.cell() < 0 ? value : row.get(filler.cell());
            return preserve(
                    new UnfitValue(
                            layout,
                            rules,
                            filler.slot(),
                            schema,
                            filler.cell(),
                            given,
                            fault,
                            () -> place(change, row)),
                    filler,
                    out,
                    entries);
        }
    }

    private Map<String, String> preserve(
            UnfitValue misfit, SlotFiller filler, ByteSink out, Map<String, String> entries) {
        out.write(misfit.standIn(filler.preserver(), originals >= 0));
        Map<String, String> more = new HashMap<>(entries);
        more.put(misfit.column().name(), OriginalValues.textOf(misfit.value()));
        return more;
    }

    /** Where a change was read, and its key, for a message. */
    public String place(Change change, Row row) {
        String key = keyCells.stream()
                .filter(cell -> !row.isAbsent(cell))
                .map(cell -> schema.columns().get(cell).name() + " = " + UnfitValue.show(row.get(cell)))
                .collect(joining(", "));
        return change.location().orElse(schema.name().toString()) + (key.isEmpty() ? "" : ", key " + key);
    }
}
