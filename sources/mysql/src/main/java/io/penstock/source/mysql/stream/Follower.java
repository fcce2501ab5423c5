package io.penstock.source.mysql.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.jdbc.state.Advance;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.stream.Batches;
import io.penstock.source.mysql.ddl.Step;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.Gtids;
import io.penstock.source.mysql.log.LogEntry;
import io.penstock.source.mysql.log.LogFailures;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.log.LogReader;
import io.penstock.source.mysql.log.Place;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Operation;
import io.penstock.spi.type.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Follows the log. A call gives either changes or one barrier, and stops where a table needs a copy. */
public final class Follower implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMillis(100);
    private static final int MOST_CHANGES = 1024;
    private static final int MOST_WEIGHT = 2 << 20;

    private final LogReader reader;
    private final StatementReader statements;
    private final RowDecoder.Style style;
    private final Deque<LogEntry> entries = new ArrayDeque<>();
    private final Map<TableName, TableChanges> decoders = new HashMap<>();
    /** The transactions before the place that was last given. */
    private final Gtids gtids;

    public Follower(LogReader reader, Place from, StatementReader statements, RowDecoder.Style style) {
        gtids = Gtids.parse(from.gtids());
        this.reader = reader;
        this.statements = statements;
        this.style = style;
    }

    public Advance<TableDefinition, LogPosition, Place> advance(
            DatabasePosition<TableDefinition, LogPosition, Place> position) throws InterruptedException {
        if (entries.isEmpty()) {
            entries.addAll(reader.read(PATIENCE));
        }
        LogEntry next = entries.peek();
        if (next instanceof LogEntry.Statement statement) {
            return apply(statement, position);
        }
        if (next instanceof LogEntry.Obstacle obstacle) {
            pass(obstacle, position.inventory());
            entries.remove();
            return Advance.to(position.at(
                    requireNonNull(position.bookmark()).at(obstacle.bookmark().afterEvent())));
        }
        return next == null ? Advance.to(position) : changes(position);
    }

    private static void pass(LogEntry.Obstacle obstacle, Inventory<TableDefinition, LogPosition> inventory) {
        List<TableName> tables = obstacle.tables().stream()
                .filter(table -> inventory.concerns(table, obstacle.position()::isBefore))
                .toList();
        boolean concernsAny = inventory.tables().stream()
                .anyMatch(table -> inventory.concerns(table.name(), obstacle.position()::isBefore));
        if (!tables.isEmpty() || (obstacle.tables().isEmpty() && concernsAny)) {
            throw LogFailures.obstacle(obstacle.position(), tables, obstacle.problem(), obstacle.advice());
        }
    }

    /** Applies the statement's next step. */
    private Advance<TableDefinition, LogPosition, Place> apply(
            LogEntry.Statement statement, DatabasePosition<TableDefinition, LogPosition, Place> position) {
        Place place = requireNonNull(position.bookmark());
        Bookmark bookmark = statement.bookmark();
        List<Step> steps = statements.steps(statement.statement());
        entries.remove();
        if (bookmark.steps() >= steps.size()) {
            return Advance.to(position.at(place.at(bookmark.afterEvent())));
        }
        SchemaTracker.Outcome outcome;
        try {
            outcome = new SchemaTracker(position.inventory(), place, statement.position(), style)
                    .apply(steps.get(bookmark.steps()));
        } catch (PenstockException e) {
            throw e.at(e.place().orElse(statement.position().toString()));
        }
        Bookmark next = outcome.finished() ? bookmark.afterStep() : bookmark;
        entries.push(new LogEntry.Statement(next, statement.position(), statement.statement()));
        decoders.clear();
        return new Advance<>(
                outcome.event().stream().toList(),
                position.at(outcome.place().at(next)).with(outcome.inventory()));
    }

    private Advance<TableDefinition, LogPosition, Place> changes(
            DatabasePosition<TableDefinition, LogPosition, Place> position) {
        Inventory<TableDefinition, LogPosition> inventory = position.inventory();
        Place place = requireNonNull(position.bookmark());
        Bookmark bookmark = place.bookmark();
        Batches<TableDefinition, LogPosition> batches = new Batches<>(inventory);
        long weight = 0;
        while (batches.changes() < MOST_CHANGES && weight < MOST_WEIGHT) {
            LogEntry entry = entries.peek();
            if (entry instanceof LogEntry.Boundary boundary) {
                bookmark = boundary.bookmark();
                boundary.gtids().forEach(gtids::add);
            } else if (!(entry instanceof LogEntry.Rows rows)) {
                break;
            } else {
                TableName name = rows.table().name();
                Optional<TableDefinition> table = inventory.followed(name, rows.position()::isBefore);
                if (table.isPresent()) {
                    weight += decode(rows, table.get(), batches);
                } else if (inventory.concerns(name, rows.position()::isBefore)) {
                    batches.discover(name);
                    break;
                }
                bookmark = rows.bookmark().afterEvent();
            }
            entries.remove();
        }
        return batches.to(position.at(place.at(bookmark, gtids.toString())));
    }

    /** Returns the weight of the changes. */
    private long decode(LogEntry.Rows rows, TableDefinition table, Batches<TableDefinition, LogPosition> batches) {
        TableChanges decoder = decoders.get(table.name());
        if (decoder == null || !decoder.suits(table, rows.table())) {
            decoder = new TableChanges(table, rows, style, statements.isMariaDb());
            decoders.put(table.name(), decoder);
        }
        List<Change> changes = decoder.decode(rows);
        batches.addAll(decoder.schema(), changes, rows.position()::isBefore);
        return rows.weight(changes.size() * (rows.operation() == Operation.UPDATE ? 2 : 1));
    }

    public Duration silence() {
        return reader.silence();
    }

    @Override
    public void close() {
        reader.close();
    }
}
