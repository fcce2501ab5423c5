package io.penstock.clickhouse.commit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.encode.Codecs;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.row.RowBuffer;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Destination;
import io.penstock.clickhouse.table.Tables;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.reject.BadRecord;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.Sifted;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Takes the rows that break a constraint out of a sealed commit, and seals them again later. Safe to use from several threads. */
public final class Sifter {
    /** An insert's rows, in the table as it is now. */
    private record Unpacked(Insert insert, Layout layout, BitSet shape, List<Image> rows) {
        Insert with(TableId table, List<Image> some) {
            RowBuffer buffer = new RowBuffer();
            some.forEach(buffer::add);
            Bytes packed = Insert.pack(layout.columns(shape), insert.compression(), buffer::drainTo);
            return new Insert(
                    table,
                    insert.columns(),
                    insert.compression(),
                    packed,
                    insert.settings(),
                    insert.clearing(),
                    insert.terms());
        }
    }

    private final Queries queries;
    private final Tables tables;
    private final WatchedTables watched;

    /** The rows that are to be sent again, by their table and columns. For the pipeline thread. */
    private final Map<List<Object>, Unpacked> resent = new LinkedHashMap<>();

    public Sifter(Queries queries, Tables tables, WatchedTables watched) {
        this.watched = watched;
        this.queries = queries;
        this.tables = tables;
    }

    /**
     * Every insert keeps its place and token, so one that landed before another was refused is still recognised. A row may have
     * landed before a constraint was added, so after an attempt with an unknown outcome only the older constraints count.
     */
    public Optional<Sifted> sift(Commit commit, boolean repeat) {
        Work work = Work.load(commit.content());
        List<Step> steps = new ArrayList<>();
        List<BadRecord> refused = new ArrayList<>();
        for (Step step : work.steps()) {
            Optional<Unpacked> rows = step instanceof Insert insert ? unpack(insert) : Optional.empty();
            steps.add(rows.<Step>map(each -> sift(each, repeat, refused::add)).orElse(step));
        }
        if (refused.isEmpty()) {
            return Optional.empty();
        }
        SavedState rest = new Work(work.token(), work.forgottenAt(), steps, work.baseline()).save();
        return Optional.of(new Sifted(
                Commit.of(commit.table(), commit.rows() - refused.size(), rest).inStage(commit.stage()), refused));
    }

    private Insert sift(Unpacked all, boolean repeat, Consumer<BadRecord> refused) {
        Terms terms = all.insert().terms();
        Constraints constraints = Constraints.of(queries, all.layout());
        Map<Integer, PenstockException> broken =
                (repeat ? constraints.among(terms.checks()) : constraints).broken(all.rows());
        List<Image> kept = new ArrayList<>();
        for (int index = 0; index < all.rows().size(); index++) {
            Image row = all.rows().get(index);
            PenstockException failure = broken.get(index);
            if (failure == null || cancels(all.layout(), row)) {
                kept.add(row);
            } else {
                SavedState alone = new Work(Token.NONE, 0, List.of(all.with(terms.home(), List.of(row)))).save();
                refused.accept(BadRecord.of(
                        terms.source(), failure.at("writing to " + terms.home()), show(all.layout(), row), alone));
            }
        }
        return all.with(all.insert().table(), kept);
    }

    /** Without such a row, the one that follows it would stand beside the old one. */
    private static boolean cancels(Layout layout, Image row) {
        return Map.of(Bookkeeping.SIGN, -1L, Bookkeeping.DELETED, 1L).entrySet().stream()
                .anyMatch(mark -> layout.slotOf(mark.getKey())
                        .filter(slot -> row.agrees(slot, layout.stamp(row, mark.getKey(), mark.getValue())))
                        .isPresent());
    }

    private static String show(Layout layout, Image row) {
        return row.shape().stream()
                .mapToObj(slot -> layout.slots().get(slot).column().name() + " = "
                        + layout.slots().get(slot).codec().readLiteral(row.cell(slot)))
                .collect(joining(", "));
    }

    /** Buffers a row that was taken out. */
    public void resend(SavedState content) {
        Insert insert = (Insert) Work.load(content).steps().get(0);
        if (!insert.terms().mayComeLate()) {
            throw PenstockException.data(
                    "The row was refused after it was sealed, and could now overwrite a newer one in "
                            + insert.table());
        }
        Unpacked row = unpack(insert)
                .orElseThrow(
                        () -> PenstockException.data(insert.table() + " is gone, or no longer has the row's columns"));
        Constraints.of(queries, row.layout()).broken(row.rows()).values().stream()
                .findFirst()
                .ifPresent(failure -> {
                    throw failure;
                });
        resent.computeIfAbsent(
                        List.of(insert.table(), insert.columns()),
                        unused -> new Unpacked(row.insert(), row.layout(), row.shape(), new ArrayList<>()))
                .rows()
                .addAll(row.rows());
    }

    /** The databases for which rows are buffered. */
    public Set<String> databases() {
        return resent.values().stream()
                .map(each -> each.insert().table().database())
                .collect(toSet());
    }

    /** Seals the buffered rows, in inserts too small to touch more partitions than the server allows. */
    public List<Commit> seal(Supplier<Token> tokens, StageAllocator stages) {
        List<Commit> commits = new ArrayList<>();
        for (Unpacked all : resent.values()) {
            TableId table = all.insert().table();
            List<Destination> tables = watched.of(
                    table, all.insert().terms(), all.insert().clearing().isPresent());
            for (List<Image> rows : Lists.partition(all.rows(), Sealer.PARTITIONS_PER_INSERT)) {
                Work work = new Work(tokens.get(), 0, List.of(all.with(table, rows)));
                commits.add(
                        Commit.of(table.toString(), rows.size(), work.save()).inStage(stages.take(tables, 0)));
            }
        }
        resent.clear();
        return commits;
    }

    private Optional<Unpacked> unpack(Insert sealed) {
        Codecs codecs = queries.info().codecs();
        return tables.describe(sealed.table()).flatMap(table -> {
            Insert insert = sealed.encodedFor(table.definition(), codecs).orElse(sealed);
            Layout layout = new Layout(table, insert.terms().home(), List.of(), codecs);
            BitSet shape = new BitSet();
            insert.columns().forEach(name -> layout.indexOf(name).ifPresent(shape::set));
            if (!layout.columns(shape).stream().map(TargetColumn::name).toList().equals(insert.columns())) {
                return Optional.empty();
            }
            List<Image> rows = new ArrayList<>();
            for (ByteSource in = insert.decode().rows(); in.hasMore(); ) {
                rows.add(layout.read(in, shape));
            }
            return Optional.of(new Unpacked(insert, layout, shape, rows));
        });
    }
}
