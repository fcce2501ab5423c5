package io.penstock.clickhouse.compare;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Collections2;
import io.penstock.clickhouse.client.QueryRunner;
import io.penstock.clickhouse.client.ServerNode;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.encode.ClickHouseText;
import io.penstock.clickhouse.encode.ColumnCodec;
import io.penstock.clickhouse.encode.UnencodableValueException;
import io.penstock.clickhouse.payload.DeleteStatements;
import io.penstock.clickhouse.row.EncodedRow;
import io.penstock.clickhouse.row.RowEncoder;
import io.penstock.clickhouse.row.RowLayout;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.SqlExpressions;
import io.penstock.clickhouse.sql.SqlText;
import io.penstock.clickhouse.table.ClickHouseCatalog;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.ColumnSource;
import io.penstock.clickhouse.table.KeptDeletes;
import io.penstock.clickhouse.table.SyncedReader;
import io.penstock.clickhouse.table.TableClause;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.clickhouse.table.TypeMapping;
import io.penstock.clickhouse.table.ValueRules;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.RowSearch;
import io.penstock.spi.writer.StoredRow;
import io.penstock.spi.writer.StoredTable;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** Compares in RowBinary: the writer's own encoder says what a row should be, and the server says what it is. */
sealed class ComparedTable implements StoredTable permits ComparedHistory {
    private final QueryRunner queries;
    private final TableSchema schema;
    private final ColumnMapping mapping;
    private final Settings settings;
    private final List<String> passedOver;
    private final List<Integer> keyCells;
    private final Coverage coverage;
    private RowLayout layout;
    private RowEncoder encoder;
    private BitSet compared;

    ComparedTable(
            QueryRunner queries,
            TableSchema schema,
            RowLayout layout,
            ColumnMapping mapping,
            Settings settings,
            Coverage coverage) {
        this.coverage = coverage;
        this.queries = queries;
        this.schema = schema;
        this.mapping = mapping;
        this.settings = settings;
        bind(layout);
        BitSet unreadable = (BitSet) encoder.fromRow().clone();
        unreadable.andNot(compared);
        passedOver = layout.columns(unreadable).stream().map(TargetColumn::name).toList();
        keyCells = mapping.key().stream()
                .map(name -> {
                    if (mapping.feeds().get(name) instanceof ColumnSource.Cell cell) {
                        return cell.index();
                    }
                    throw PenstockException.config(
                            "the key column " + name + " of " + layout.name() + " is no column of the source");
                })
                .toList();
    }

    private void bind(RowLayout now) {
        layout = now;
        encoder = new RowEncoder(
                schema,
                now,
                mapping,
                ValueRules.of(now.table(), settings, queries.info().codecs()),
                Optional.empty());
        compared = new BitSet();
        // The server keeps a JSON value in a form of its own, and an EPHEMERAL one not at all.
        encoder.fromRow().stream()
                .filter(slot -> now.stored().get(slot)
                        && !now.slots().get(slot).column().type().holdsJson())
                .forEach(compared::set);
    }

    @Override
    public String name() {
        return layout.name().toString();
    }

    @Override
    public List<String> key() {
        return keyCells.stream().map(cell -> schema.columns().get(cell).name()).toList();
    }

    @Override
    public List<String> columns() {
        return layout.columns(compared).stream().map(TargetColumn::name).toList();
    }

    @Override
    public List<String> passedOver() {
        return passedOver;
    }

    @Override
    public StoredRow encode(Row row) {
        return toRow(encoder.encodeWhatFits(Change.snapshot(row), row));
    }

    private StoredRow toRow(EncodedRow image) {
        BitSet standIns = new BitSet();
        layout.originalsOf(image)
                .keySet()
                .forEach(column -> layout.indexOf(column)
                        .filter(this::mayHaveOlderStandIns)
                        .ifPresent(standIns::set));
        EncodedRow exact = standIns.isEmpty() ? image : image.with(standIns::get, new byte[0]);
        return new StoredRow(
                layout.keyOf(image), compared.stream().mapToObj(exact::bytesOf).toList());
    }

    /** Rows from before a column was widened, or a time gained digits, have the narrower type's nearest value, which is as good. */
    private boolean mayHaveOlderStandIns(int slot) {
        return wasWidened(slot)
                || layout.slots().get(slot).column().type().name().equals("DateTime64");
    }

    private boolean wasWidened(int slot) {
        TargetColumn column = layout.slots().get(slot).column();
        return mapping.feeds().get(column.name()) instanceof ColumnSource.Cell cell
                && !column.type()
                        .base()
                        .equals(TypeMapping.toClickHouse(
                                        schema.columns().get(cell.index()).type(), false)
                                .base());
    }

    /** A value is right if it is stored as the same bytes again. */
    @Override
    public Optional<List<Object>> decode(Bytes key) {
        ByteSource in = new ByteSource(key.toArray());
        Row.Builder row = Row.builder(schema.columns().size());
        List<Object> values = new ArrayList<>();
        try {
            for (int i = 0; i < keyCells.size(); i++) {
                ColumnType stored = layout.table()
                        .definition()
                        .column(layout.keyNames().get(i))
                        .orElseThrow()
                        .type();
                Object value = KeyDecoder.read(
                        in,
                        stored,
                        schema.columns().get(keyCells.get(i)).type(),
                        queries.info().zone());
                values.add(value);
                row.set(keyCells.get(i), value);
            }
            Row keyed = row.build();
            return Optional.of(values)
                    .filter(unused -> layout.keyOf(encoder.encode(Change.snapshot(keyed), keyed))
                            .equals(key));
        } catch (IllegalArgumentException | DateTimeException | UnencodableValueException | PenstockException e) {
            return Optional.empty();
        }
    }

    @Override
    public String describe(Bytes key) {
        ByteSource in = new ByteSource(key.toArray());
        return layout.keyNames().stream()
                .map(name -> name + " = " + text(layout.indexOf(name).orElseThrow(), in))
                .collect(joining(", "));
    }

    @Override
    public String describe(int column, Bytes cell) {
        return cell.length() == 0
                ? "out of range"
                : text(compared.stream().skip(column).findFirst().orElseThrow(), new ByteSource(cell.toArray()));
    }

    /** SQL spells some plain values as calls. Their own text is as exact, and easier to read. */
    private String text(int slot, ByteSource in) {
        ColumnCodec codec = layout.slots().get(slot).codec();
        Object value = codec.read(new ByteSource(in.array(), in.position()));
        String literal = codec.readLiteral(in);
        return value instanceof Number || value instanceof Temporal || value instanceof UUID
                ? ClickHouseText.of(value, 0)
                : literal;
    }

    @Override
    public void scan(Consumer<StoredRow> rows) {
        select("1", "", rows);
    }

    @Override
    public void find(Collection<Bytes> keys, Consumer<StoredRow> rows) {
        for (String condition :
                DeleteStatements.conditions(layout.keyNames(), Collections2.transform(keys, layout::keyLiterals))) {
            select(condition, "", rows);
        }
    }

    @Override
    public Optional<List<Bytes>> keysAfter(Optional<Bytes> after, int count) {
        List<String> key = layout.keyNames();
        List<Optional<String>> sorting = layout.table().definition().clause(TableClause.ORDER_BY).stream()
                .limit(key.size())
                .map(SqlExpressions::asColumn)
                .toList();
        if (key.isEmpty() || !sorting.equals(key.stream().map(Optional::of).toList())) {
            return Optional.empty();
        }
        String condition = after.map(this::above).orElse("1");
        List<Bytes> keys = new ArrayList<>();
        read(
                "SELECT formatRow('RowBinary', " + SqlText.identifiers(key) + ") FROM "
                        + liveRows(condition) + " ORDER BY " + SqlText.identifiers(key) + " LIMIT "
                        + count,
                in -> keys.add(Bytes.wrap(in.array())));
        return Optional.of(keys);
    }

    @Override
    public Optional<RowSearch> search(List<String> columns, Collection<List<Object>> values) {
        if (keyCells.isEmpty() || layout.keyNames().stream().anyMatch(this::mayLoseDigits)) {
            return Optional.empty();
        }
        return columns.isEmpty()
                ? Optional.of(searchBy(List.of("1"), false))
                : new ValueConditions(schema, layout, encoder)
                        .of(mapping, columns, values)
                        .map(conditions ->
                                searchBy(conditions, layout.table().sharding().isEmpty()));
    }

    RowSearch searchBy(List<String> conditions, boolean narrowsKeys) {
        return new ConditionSearch(this, conditions, narrowsKeys);
    }

    RowLayout layout() {
        return layout;
    }

    @Override
    public Coverage coverage() {
        return coverage;
    }

    @Override
    public Optional<BigInteger> keyCeiling() {
        List<TargetColumn> key = layout.columns(layout.keySlots());
        if (key.size() != 1 || key.get(0).type().integerBits() == 0) {
            return Optional.empty();
        }
        List<BigInteger> highest = new ArrayList<>();
        read(
                "SELECT toString(ifNull(max(" + SqlText.identifier(key.get(0).name()) + "), 0)) FROM "
                        + layout.table().id().sql(),
                in -> highest.add(new BigInteger(Bytes.wrap(in.array()).asUtf8())));
        return highest.stream().findFirst();
    }

    private boolean mayLoseDigits(String keyColumn) {
        DataType type = schema.columns()
                .get(keyCells.get(layout.keyNames().indexOf(keyColumn)))
                .type();
        return !type.isInteger()
                && (type.isNumber() || type.precision() > 0)
                && wasWidened(layout.indexOf(keyColumn).orElseThrow());
    }

    /** The index serves a comparison of the first column, but none of tuples. */
    String above(Bytes key) {
        String first = layout.keyNames().get(0);
        String lowest = layout.slots()
                .get(layout.indexOf(first).orElseThrow())
                .codec()
                .readLiteral(new ByteSource(key.toArray()));
        return SqlText.identifier(first) + " >= " + lowest + " AND " + SqlText.columnTuple(layout.keyNames()) + " > "
                + layout.keyLiteral(key);
    }

    void select(String condition, String order, Consumer<StoredRow> rows) {
        selectWith("", liveRows(condition) + order, in -> rows.accept(readRow(in)));
    }

    private String liveRows(String condition) {
        return layout.table()
                .latestRows(condition + " AND "
                        + KeptDeletes.isLive(
                                layout.table().definition(), mapping.deletedAt().isPresent()));
    }

    StoredRow readRow(ByteSource in) {
        return toRow(layout.read(in, compared));
    }

    /** The writer adds and widens columns as values need, with no change at the source, and perhaps for the very rows that are looked at again. */
    void selectWith(String leadingValues, String from, Consumer<ByteSource> rows) {
        if (isAltered()) {
            TargetTable now = new ClickHouseCatalog(queries)
                    .describe(layout.name())
                    .filter(table -> table.definition().storedColumns().containsAll(columns()))
                    .orElseThrow(this::alteredMeanwhile);
            bind(new RowLayout(now, layout.name(), mapping.key(), queries.info().codecs()));
        }
        try {
            read(
                    "SELECT formatRow('RowBinary', " + leadingValues + SqlText.identifiers(columns()) + ") FROM "
                            + from,
                    rows);
        } catch (RuntimeException e) {
            throw isAltered() ? alteredMeanwhile().because(e) : e;
        }
        if (isAltered()) {
            throw alteredMeanwhile();
        }
    }

    private boolean isAltered() {
        return layout.table().isDesignedByPenstock() && !new ClickHouseCatalog(queries).isCurrent(layout.table());
    }

    private PenstockException alteredMeanwhile() {
        return PenstockException.external(layout.name() + " was altered while it was being compared")
                .remedy("Run again.");
    }

    private void read(String query, Consumer<ByteSource> rows) {
        StreamedRowSplitter frames = new StreamedRowSplitter(rows);
        queries.call(node -> new SyncedReader(node, layout.table()).call(latest -> {
            frames.requireUnused();
            node.stream(
                    query + " FORMAT RowBinary",
                    ServerNode.with(latest, DeleteStatements.LONG_LIST_SETTINGS),
                    true,
                    frames);
            return true;
        }));
        frames.requireWhole();
    }

    @Override
    public Optional<String> obstacleToRepair() {
        boolean deletes = layout.table().definition().family().isMergeTree();
        return Optional.of(keyCells.isEmpty() ? "the table has no key" : "its engine cannot delete rows")
                .filter(unused -> keyCells.isEmpty() || !deletes);
    }
}
