package io.penstock.clickhouse.commit;

import io.penstock.clickhouse.config.DeleteStrategy;
import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.evidence.Baseline;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableName;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The content of one commit: steps that run in order, and that are safe to run again from the first.
 *
 * @param forgottenAt the epoch second from which the table may no longer recognise the inserts; 0 for never
 * @param baseline what the tables held before the first attempt, where a repeat may have to find out whether it landed
 */
public record Work(Token token, long forgottenAt, List<Step> steps, Baseline baseline) {
    private static final int VERSION = 2;

    Work(Token token, long forgottenAt, List<Step> steps) {
        this(token, forgottenAt, steps, Baseline.NONE);
    }

    Work withBaseline(Baseline taken) {
        return new Work(token, forgottenAt, steps, taken);
    }

    /** The rows of all inserts come last, so that they are copied only once on the way in, and once on the way out. */
    public SavedState save() {
        byte[] head = head();
        List<Bytes> rows = steps.stream()
                .filter(Insert.class::isInstance)
                .map(step -> ((Insert) step).rows())
                .toList();
        ByteBuffer whole = ByteBuffer.allocate(Integer.BYTES
                + head.length
                + rows.stream().mapToInt(Bytes::length).sum());
        whole.putInt(head.length).put(head);
        rows.forEach(each -> whole.put(each.asBuffer()));
        return new SavedState(VERSION, Bytes.wrap(whole.array()));
    }

    private byte[] head() {
        ByteSink out = new ByteSink(1 << 10);
        out.writeString(token.checkpoint());
        out.writeVarLong(token.number());
        out.writeVarLong(token.lane());
        out.writeVarLong(token.sealedAt());
        out.writeVarLong(forgottenAt);
        out.writeList(steps, step -> {
            out.writeBoolean(step instanceof Insert);
            if (step instanceof Insert insert) {
                write(insert, out);
            } else {
                write((Statement) step, out);
            }
        });
        baseline.write(out);
        return out.toArray();
    }

    public static Work load(SavedState saved) {
        ByteBuffer whole = saved.readableUpTo(VERSION).asBuffer();
        ByteSource in = new ByteSource(take(whole, whole.getInt()));
        return new Work(
                new Token(in.readString(), in.readLength(), in.readLength(), in.readVarLong()),
                in.readVarLong(),
                in.readList(() -> in.readBoolean() ? readInsert(in, whole, saved.version()) : readStatement(in)),
                saved.version() > 1 ? Baseline.read(in) : Baseline.NONE);
    }

    private static byte[] take(ByteBuffer from, int length) {
        byte[] bytes = new byte[length];
        from.get(bytes);
        return bytes;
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
        out.writeVarLong(insert.rows().length());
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
        out.writeBoolean(terms.mayLandTwice());
        out.writeList(terms.key(), out::writeString);
        out.writeList(terms.horizon().stream().toList(), horizon -> {
            out.writeString(horizon.query());
            out.writeVarLong(horizon.limit());
        });
    }

    private static Insert readInsert(ByteSource in, ByteBuffer rows, int version) {
        return new Insert(
                new TableId(in.readString(), in.readString()),
                in.readList(in::readString),
                Compression.valueOf(in.readString()),
                Bytes.wrap(take(rows, in.readLength())),
                in.readMap(),
                in.readList(() -> readDeleter(in)).stream().findFirst(),
                new Terms(
                        new TableName(in.readString(), in.readString()),
                        new TableId(in.readString(), in.readString()),
                        in.readList(in::readString),
                        in.readBoolean(),
                        in.readBoolean(),
                        version > 1 ? in.readList(in::readString) : List.of(),
                        in.readList(() -> new Horizon(in.readString(), in.readVarLong())).stream()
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
