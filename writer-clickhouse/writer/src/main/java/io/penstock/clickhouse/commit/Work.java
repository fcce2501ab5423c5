package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.config.DeleteStrategy;
import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.stream.Stream;

/**
 * The content of one commit: steps that run in order, and that are safe to run again from the first.
 *
 * @param token names this commit alone, in deduplication tokens and sessions
 * @param forgottenAt the epoch second from which the table may no longer recognise the inserts; 0 for never
 */
public record Work(String token, long forgottenAt, List<Step> steps) {
    private static final int VERSION = 1;
    private static final int ROOM_FOR_TEXT = 4 << 10;

    public SavedState save() {
        int rowBytes = steps.stream()
                .mapToInt(step -> step instanceof Insert insert ? insert.rows().length() : 0)
                .sum();
        ByteSink out = new ByteSink(rowBytes + ROOM_FOR_TEXT);
        out.writeString(token);
        out.writeVarLong(forgottenAt);
        out.writeList(steps, step -> {
            out.writeBoolean(step instanceof Insert);
            if (step instanceof Insert insert) {
                write(insert, out);
            } else {
                write((Statement) step, out);
            }
        });
        return new SavedState(VERSION, Bytes.wrap(out.toArray()));
    }

    static Work load(SavedState saved) {
        ByteSource in = new ByteSource(saved.readableUpTo(VERSION).toArray());
        return new Work(
                in.readString(),
                in.readVarLong(),
                in.readList(() -> in.readBoolean() ? readInsert(in) : readStatement(in)));
    }

    private static void write(Statement statement, ByteSink out) {
        out.writeString(statement.sql());
        out.writeMap(statement.settings());
        out.writeString(statement.kind().name());
        write(statement.nodes(), out);
        out.writeString(statement.doneQuery());
    }

    private static Statement readStatement(ByteSource in) {
        return new Statement(
                in.readString(), in.readMap(), Statement.Kind.valueOf(in.readString()), readNodes(in), in.readString());
    }

    private static void write(Insert insert, ByteSink out) {
        out.writeString(insert.table().database());
        out.writeString(insert.table().name());
        out.writeList(insert.columns(), out::writeString);
        out.writeString(insert.compression().name());
        out.writeString(insert.rows());
        out.writeMap(insert.settings());
        out.writeList(insert.clearing().stream().toList(), deleter -> {
            out.writeString(deleter.site().table());
            write(deleter.site().nodes(), out);
            out.writeString(deleter.strategy().name());
            out.writeList(deleter.key(), out::writeString);
        });
        Terms terms = insert.terms();
        Stream.of(
                        terms.source().namespace(),
                        terms.source().name(),
                        terms.home().database(),
                        terms.home().name())
                .forEach(out::writeString);
        out.writeList(terms.checks(), out::writeString);
        out.writeBoolean(terms.mayComeLate());
        out.writeList(terms.horizon().stream().toList(), horizon -> {
            out.writeString(horizon.query());
            out.writeVarLong(horizon.limit());
            out.writeVarLong(horizon.sealedAt());
        });
    }

    private static Insert readInsert(ByteSource in) {
        return new Insert(
                new TableId(in.readString(), in.readString()),
                in.readList(in::readString),
                Compression.valueOf(in.readString()),
                Bytes.wrap(in.readBytes(in.readLength())),
                in.readMap(),
                in.readList(() -> readDeleter(in)).stream().findFirst(),
                new Terms(
                        new TableName(in.readString(), in.readString()),
                        new TableId(in.readString(), in.readString()),
                        in.readList(in::readString),
                        in.readBoolean(),
                        in.readList(() -> new Horizon(in.readString(), in.readVarLong(), in.readVarLong())).stream()
                                .findFirst()));
    }

    private static Deleter readDeleter(ByteSource in) {
        return new Deleter(
                new Site(in.readString(), readNodes(in)),
                DeleteStrategy.valueOf(in.readString()),
                in.readList(in::readString));
    }

    private static void write(Statement.Nodes nodes, ByteSink out) {
        out.writeString(nodes.cluster());
        out.writeBoolean(nodes.everyReplica());
    }

    private static Statement.Nodes readNodes(ByteSource in) {
        return new Statement.Nodes(in.readString(), in.readBoolean());
    }
}
