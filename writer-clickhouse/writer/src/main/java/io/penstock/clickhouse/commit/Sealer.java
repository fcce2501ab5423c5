package io.penstock.clickhouse.commit;

import static java.util.Objects.requireNonNull;

import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.engine.Writes;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.row.ParallelEncoder;
import io.penstock.clickhouse.row.RowBuffer;
import io.penstock.clickhouse.row.Rows;
import io.penstock.clickhouse.share.SharingLimits;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.writer.Commit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Seals one table's writes into commits that the server takes whole, and still recognises when they are repeated. */
public final class Sealer {
    /** The server's default limit. */
    static final int PARTITIONS_PER_INSERT = 100;

    /** Beyond this many, one statement over the whole table costs less than one for each partition. */
    private static final int PARTITIONS_WORTH_NAMING = 4;

    /** Rows for one insert, and how many parts they make at most. */
    private record Piece(BitSet shape, RowBuffer rows, int parts) {}

    /** The inserts of one commit, yet to be compressed. */
    private record Batch(Token token, int stage, List<Piece> pieces) {}

    private final Queries queries;
    private final Layout layout;
    private final Partitions partitions;
    private final Deleter deleter;
    private final RepeatPolicy repeats;
    private final Deduplication.Window window;
    private final Compression compression;
    private final Terms terms;

    /** The window counts parts. Half of it is left for whatever else inserts meanwhile. */
    private final long partsPerStage;

    public Sealer(
            Queries queries,
            Layout layout,
            Deleter deleter,
            RepeatPolicy repeats,
            Compression compression,
            Terms terms) {
        this.terms = terms;

        this.queries = queries;
        this.layout = layout;
        this.partitions = new Partitions(queries, layout);
        this.deleter = deleter;
        this.repeats = repeats;
        this.window = repeats.window();
        this.compression = compression;
        this.partsPerStage = window.parts() == 0 ? Long.MAX_VALUE : Math.max(1, window.parts() / 2);
    }

    /** Deletes are a stage of their own: a token outlives a delete of its rows, so no insert may be replayed after one. */
    public List<Commit> seal(Writes writes, Supplier<Token> tokens, StageAllocator stages) {
        List<Commit> commits = new ArrayList<>();
        if (!writes.deletes().isEmpty()) {
            if (repeats.isShared()) {
                throw SharingLimits.needsDeletes(layout.name());
            }
            commits.add(Commit.of(
                    layout.table().id().toString(), 0, new Work(tokens.get(), 0, deletes(writes.deletes())).save()));
        }
        List<Batch> batches = repeats.watched().isEmpty()
                ? batches(writes.lanes(), commits.size(), tokens)
                : oneAtATime(writes.lanes(), commits.size(), tokens, stages);
        Terms sealed = repeats.isShared()
                        && layout.table().definition().engineName().usesKeeper()
                        && window.parts() > 0
                        && !batches.isEmpty()
                ? terms.until(Horizon.of(queries, layout.table(), window.parts()))
                : terms;
        commits.addAll((ParallelEncoder.THREADS > 1 ? batches.parallelStream() : batches.stream())
                .map(batch -> commit(batch, sealed))
                .toList());
        return commits;
    }

    private List<Batch> batches(List<Rows> lanes, int firstStage, Supplier<Token> tokens) {
        List<Batch> batches = new ArrayList<>();
        int stage = firstStage;
        long parts = 0;
        for (Rows lane : lanes) {
            Batch batch = null;
            for (Piece piece : pieces(lane)) {
                if (parts + piece.parts() > partsPerStage) {
                    stage++;
                    parts = 0;
                }
                if (batch == null || batch.stage() != stage) {
                    batch = new Batch(tokens.get(), stage, new ArrayList<>());
                    batches.add(batch);
                }
                batch.pieces().add(piece);
                parts += piece.parts();
            }
        }
        return batches;
    }

    private List<Batch> oneAtATime(List<Rows> lanes, int firstStage, Supplier<Token> tokens, StageAllocator stages) {
        return lanes.stream()
                .flatMap(lane -> pieces(lane).stream())
                .map(piece -> new Batch(tokens.get(), stages.take(repeats.watched(), firstStage), List.of(piece)))
                .toList();
    }

    private List<Piece> pieces(Rows lane) {
        return lane.groups().stream()
                .flatMap(group -> split(group.shape(), group.rows()).stream())
                .toList();
    }

    private List<Step> deletes(List<Image> rows) {
        List<String> keys =
                rows.stream().map(row -> layout.keyLiterals(layout.keyOf(row))).toList();
        BitSet inputs = partitions.inputs();
        if (!inputs.isEmpty()
                && queries.info().deletesInPartitions()
                && rows.stream().allMatch(row -> row.hasAll(inputs))) {
            Iterator<String> ids = partitions.idsOf(inputs, rows::forEach).iterator();
            Map<String, List<String>> byPartition = new TreeMap<>();
            keys.forEach(key -> byPartition
                    .computeIfAbsent(ids.next(), id -> new ArrayList<>())
                    .add(key));
            if (byPartition.size() <= PARTITIONS_WORTH_NAMING) {
                return byPartition.entrySet().stream()
                        .<Step>flatMap(entry -> deleter.byKey(entry.getValue(), entry.getKey()).stream())
                        .toList();
            }
        }
        return List.copyOf(deleter.byKey(keys, ""));
    }

    private List<Piece> split(BitSet shape, RowBuffer rows) {
        int limit = (int) Math.min(PARTITIONS_PER_INSERT, partsPerStage);
        if (!partitions.isPartitioned() || rows.rows() <= limit) {
            return List.of(new Piece(shape, rows, partitions.isPartitioned() ? rows.rows() : 1));
        }
        List<String> ids = partitions.idsOf(shape, action -> rows.forEach(layout, shape, action));
        Map<String, Integer> ranks = new HashMap<>();
        ids.forEach(id -> ranks.putIfAbsent(id, ranks.size()));
        if (ranks.size() <= limit) {
            return List.of(new Piece(shape, rows, ranks.size()));
        }
        List<Piece> pieces = new ArrayList<>();
        for (int first = 0; first < ranks.size(); first += limit) {
            pieces.add(new Piece(shape, new RowBuffer(), Math.min(limit, ranks.size() - first)));
        }
        Iterator<String> id = ids.iterator();
        rows.forEach(
                layout,
                shape,
                row -> pieces.get(requireNonNull(ranks.get(id.next())) / limit)
                        .rows()
                        .add(row));
        return pieces;
    }

    private Commit commit(Batch batch, Terms sealed) {
        Token token = batch.token();
        long rows =
                batch.pieces().stream().mapToLong(piece -> piece.rows().rows()).sum();
        Work work = new Work(
                token,
                window.seconds() == 0 ? 0 : token.sealedAt() + window.seconds(),
                batch.pieces().stream()
                        .<Step>map(piece -> insert(piece, token, sealed))
                        .toList());
        return Commit.of(layout.name().toString(), rows, work.save()).inStage(batch.stage());
    }

    private Insert insert(Piece piece, Token token, Terms sealed) {
        List<TargetColumn> columns = layout.columns(piece.shape());
        Map<String, String> settings = new HashMap<>();
        if (columns.stream().anyMatch(column -> !column.isInsertable())) {
            settings.put("insert_allow_materialized_columns", "1");
        }
        if (columns.stream().anyMatch(column -> column.type().holdsJson())) {
            settings.put("input_format_binary_read_json_as_string", "1");
        }
        // Under a random sharding key, a repeat would deal the rows anew, and shards would drop rows that they never
        // had.
        layout.table()
                .sharding()
                .filter(TargetTable.Sharding::isRandom)
                .ifPresent(sharding -> settings.put(
                        "insert_shard_id", Integer.toString(Math.floorMod(token.hashCode(), sharding.shards()) + 1)));
        return new Insert(
                layout.table().id(),
                columns.stream().map(TargetColumn::name).toList(),
                compression,
                Insert.pack(columns, compression, piece.rows()::drainTo),
                settings,
                Optional.of(deleter).filter(unused -> repeats.clearsBeforeRepeat()),
                sealed);
    }
}
