package io.penstock.source.oracle.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.debezium.EngineReader;
import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.TableState;
import io.penstock.jdbc.stream.Batches;
import io.penstock.jdbc.stream.Log;
import io.penstock.source.oracle.log.Bookmark;
import io.penstock.source.oracle.log.Entry;
import io.penstock.source.oracle.mine.Mining;
import io.penstock.source.oracle.redo.Values;
import io.penstock.source.oracle.server.Grants;
import io.penstock.source.oracle.server.OracleDatabase;
import io.penstock.source.oracle.server.RedoLog;
import io.penstock.source.oracle.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.check.Finding;
import io.penstock.spi.check.Findings;
import io.penstock.spi.source.Amount;
import io.penstock.spi.type.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The redo log, as LogMiner gives it. */
public final class OracleLog implements Log<TableDefinition, Long, Bookmark> {
    private static final Duration PATIENCE = Duration.ofMillis(100);
    private static final int MOST_CHANGES = 1024;
    private static final int MOST_BYTES = 2 << 20;

    private final OracleDatabase database;
    private final Mining.Plan plan;
    private final Optional<StartPosition> start;
    private final Follower follower;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private @Nullable EngineReader<Entry> reader;
    private boolean readsLargeColumns;
    private long mark;

    public OracleLog(OracleDatabase database, Mining.Plan plan, Optional<StartPosition> start, Untracked untracked) {
        this.database = database;
        this.plan = plan;
        this.start = start;
        follower = new Follower(
                database, new Values(plan.facts().charset(), plan.facts().nationalCharset()), untracked);
    }

    @Override
    public boolean checkServer(Connection connection, List<TableName> tables, Findings findings) throws SQLException {
        plan.facts().shortcomings().forEach(findings::add);
        if (findings.isThorough()) {
            new Grants(connection, plan.endpoint().user(), findings).checkMining();
            RedoLog.checkRetention(connection).ifPresent(findings::add);
        }
        if (start.isPresent()
                && (start.get().after() > RedoLog.now(connection)
                        || start.get().from() < RedoLog.keptSince(connection))) {
            findings.add(
                    Finding.fault(PenstockException.config("start-position is not in the log, which reaches from SCN "
                            + RedoLog.keptSince(connection) + " to " + RedoLog.now(connection))));
        }
        return true;
    }

    @Override
    public Bookmark start(boolean afterGap) throws SQLException {
        String identity = plan.facts().identity();
        if (!afterGap && start.isPresent()) {
            return Bookmark.after(identity, start.get().from() - 1, start.get().after());
        }
        try (Connection connection = database.connect()) {
            long from = RedoLog.beforeOpenTransactions(connection);
            return Bookmark.after(identity, from, RedoLog.now(connection));
        }
    }

    @Override
    public Optional<PenstockException> gap(Bookmark saved) throws SQLException {
        if (!saved.database().equals(plan.facts().identity())) {
            return Optional.of(
                    Mining.gap(saved, "url leads to another database, or this one was opened with RESETLOGS"));
        }
        try (Connection connection = database.connect()) {
            long now = RedoLog.now(connection);
            if (saved.scn() > now + 1) {
                return Optional.of(Mining.gap(
                        saved, "the database has only come to SCN " + now + ", so it was restored from a backup"));
            }
            long kept = RedoLog.keptSince(connection);
            return saved.from() + 1 < kept
                    ? Optional.of(Mining.gap(saved, "the archived log is whole only from SCN " + kept))
                    : Optional.empty();
        }
    }

    @Override
    public void mark() throws SQLException {
        try (Connection connection = database.connect()) {
            mark = RedoLog.now(connection);
        }
    }

    @Override
    public Amount backlog(Connection connection, Bookmark bookmark) throws SQLException {
        return new Amount(Math.max(0, RedoLog.now(connection) + 1 - bookmark.scn()), Amount.Unit.SEQUENCE_NUMBERS);
    }

    @Override
    public boolean hasReachedMark(Bookmark bookmark) {
        return isPast(bookmark, mark);
    }

    @Override
    public boolean isPast(Bookmark bookmark, Long cut) {
        return bookmark.scn() > cut;
    }

    @Override
    public Advance<TableDefinition, Long, Bookmark> advance(DatabasePosition<TableDefinition, Long, Bookmark> position)
            throws InterruptedException {
        if (reader == null) {
            readsLargeColumns = hasLargeColumns(position);
            reader = Mining.start(plan, requireNonNull(position.bookmark()), readsLargeColumns);
        }
        Advance<TableDefinition, Long, Bookmark> advance = read(reader, position);
        // LogMiner's session is not kept waiting through a copy, and must be told beforehand to give the writes to
        // LOBs.
        if (advance.position().inventory().nextCopy().isPresent()
                || (!readsLargeColumns
                        && advance.position().inventory() != position.inventory()
                        && hasLargeColumns(advance.position()))) {
            close();
        }
        return advance;
    }

    private static boolean hasLargeColumns(DatabasePosition<TableDefinition, Long, Bookmark> position) {
        return position.inventory().tables().stream()
                .map(TableState::definition)
                .anyMatch(definition -> definition != null && definition.hasLargeColumns());
    }

    private Advance<TableDefinition, Long, Bookmark> read(
            EngineReader<Entry> from, DatabasePosition<TableDefinition, Long, Bookmark> position)
            throws InterruptedException {
        Entry next = peek(from, PATIENCE);
        if (next instanceof Entry.Definition definition) {
            entries.remove();
            return follower.define(definition, position);
        }
        if (next instanceof Entry.Loss loss) {
            entries.remove();
            return Advance.to(
                    position.with(follower.lose(loss, position.inventory())).at(loss.after()));
        }
        Batches<TableDefinition, Long> batches = new Batches<>(position.inventory());
        DatabasePosition<TableDefinition, Long, Bookmark> reached = position;
        long bytes = 0;
        while (next instanceof Entry.Changes || next instanceof Entry.Boundary) {
            entries.remove();
            bytes += next instanceof Entry.Changes changes ? follower.add(changes, batches) : 0;
            reached = position.at(next.after());
            boolean full = batches.changes() >= MOST_CHANGES
                    || bytes >= MOST_BYTES
                    || batches.inventory().nextCopy().isPresent();
            next = full ? null : peek(from, Duration.ZERO);
        }
        return batches.to(reached);
    }

    private @Nullable Entry peek(EngineReader<Entry> from, Duration patience) throws InterruptedException {
        if (entries.isEmpty()) {
            entries.addAll(from.read(patience));
        }
        return entries.peek();
    }

    @Override
    public Duration silence() {
        return reader == null ? Duration.ZERO : reader.silence();
    }

    /** A later call of {@link #advance} connects anew. */
    @Override
    public void close() {
        follower.close();
        entries.clear();
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
