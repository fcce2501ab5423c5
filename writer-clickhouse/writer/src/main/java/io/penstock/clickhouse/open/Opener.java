package io.penstock.clickhouse.open;

import io.penstock.clickhouse.commit.Deleter;
import io.penstock.clickhouse.commit.RepeatPolicy;
import io.penstock.clickhouse.commit.Sealer;
import io.penstock.clickhouse.commit.Site;
import io.penstock.clickhouse.commit.Terms;
import io.penstock.clickhouse.commit.WatchedTables;
import io.penstock.clickhouse.config.Route;
import io.penstock.clickhouse.config.Strategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.encode.Codecs;
import io.penstock.clickhouse.encode.OutOfRange;
import io.penstock.clickhouse.engine.Buffer;
import io.penstock.clickhouse.engine.Plan;
import io.penstock.clickhouse.owner.Ownership;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.row.ParallelEncoder;
import io.penstock.clickhouse.row.RowEncoder;
import io.penstock.clickhouse.share.SharedTables;
import io.penstock.clickhouse.share.SharingLimits;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ColumnMapping;
import io.penstock.clickhouse.table.Deduplication;
import io.penstock.clickhouse.table.Fitness;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.check.Finding;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.WriterContext;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets a table up for writing, and makes every check that can be made before a row is. */
final class Opener {
    private static final Logger LOG = LoggerFactory.getLogger(Opener.class);

    private final Queries queries;
    private final Ledger ledger;
    private final WriterContext context;
    private final Compression compression;
    private final boolean isShared;
    private final Ownership ownership;
    private final WatchedTables watched;
    private final Admission admission;
    private final Fitness fitness;
    private final Deduplication deduplication;
    private final Set<String> said = new HashSet<>();

    Opener(
            WriterServices services,
            Survey survey,
            WriterContext context,
            Compression compression,
            Optional<SharedTables> shared) {
        this.queries = services.queries();
        this.ledger = services.ledger();
        this.ownership = services.ownership();
        this.watched = services.watched();
        this.context = context;
        this.compression = compression;
        this.admission = new Admission(services, survey, shared);
        this.isShared = shared.isPresent();
        this.fitness = new Fitness(queries);
        this.deduplication = new Deduplication(queries);
    }

    Admission admission() {
        return admission;
    }

    TargetTable admit(TableSchema schema, Route route, TableId id) {
        Settings settings = route.settings();
        boolean onlyAppends = !schema.isChanging()
                && !TableOptions.hasMode(settings, TableOptions.Mode.MERGE)
                && settings.find(TableOptions.STRATEGY).orElse(Strategy.APPEND) == Strategy.APPEND;
        context.claim(id + " at " + queries.address(), !onlyAppends);
        return admission.admit(schema, route, id, planned -> {
            ColumnMapping mapping = ColumnMapping.of(schema, planned, settings, Map.of());
            plan(schema, new Layout(planned, id, mapping.key(), queries.info().codecs()), mapping, settings);
        });
    }

    private Plan plan(TableSchema schema, Layout layout, ColumnMapping mapping, Settings settings) {
        Plan plan = Plan.of(schema, layout, mapping, settings);
        if (isShared) {
            SharingLimits.check(context.sharing(), schema, layout, mapping, plan);
        }
        return plan;
    }

    OpenTable open(TableSchema schema, Route route, TableId id) {
        Settings settings = route.settings();
        TargetTable table = admit(schema, route, id);
        fitness.check(table, settings);
        TableRecord record = ledger.find(id).orElseThrow();
        TargetTable written = record.load()
                .filter(TableRecord.Load::staged)
                .map(load -> admission.staging(table, load, settings))
                .orElse(table);
        ColumnMapping mapping =
                ColumnMapping.of(schema, withColumnsOf(written, table), settings, record.ignoredChanges());
        Layout layout = new Layout(written, id, mapping.key(), queries.info().codecs());
        Plan plan = plan(schema, layout, mapping, settings);
        record.keepByKey(plan.folds());
        ownership.check(table, record.claim(id));
        if (plan.folds()) {
            fitness.checkDeletes(table, settings, this::heed);
        }

        Deleter deleter =
                new Deleter(Site.of(written, settings), settings.get(TableOptions.DELETE_STRATEGY), plan.key());
        Screen screen = new Screen(queries, layout, plan, settings);
        Deduplication.Harm ofRepeats = isShared ? SharingLimits.harmOfRepeats(plan) : plan.harmOfRepeats(written);
        Terms terms = screen.terms(ledger.routedName(schema.name()), ofRepeats);
        RepeatPolicy repeats = new RepeatPolicy(
                plan.clearsBeforeRepeat(),
                deduplication.check(watched.describe(written), ofRepeats, settings, this::heed),
                watched.of(written.id(), terms, plan.clearsBeforeRepeat()),
                isShared);
        Sealer sealer = new Sealer(queries, layout, deleter, repeats, compression, terms);
        Buffer buffer = plan.newBuffer(
                layout,
                repeats.watched().isEmpty() ? context.parallelism() : 1,
                versions(plan, record),
                () -> record.rows() == TableRecord.Rows.MIRRORED && !schema.isUpserting(),
                () -> ledger.hasGaps(record));
        return new OpenTable(
                table,
                record,
                plan,
                layout,
                buffer,
                sealer,
                new StoredRowReader(queries, layout, context::awaitCommitted, isShared),
                screen);
    }

    /** The table that gets the rows, under the name that users know. */
    private static TargetTable withColumnsOf(TargetTable written, TargetTable table) {
        return written.equals(table) ? table : written.copyAs(table.id());
    }

    /** Binds one more source schema to an open table. */
    OpenTable.Feeder bind(TableSchema schema, Route route, OpenTable open) {
        Settings settings = route.settings();
        TableId id = open.table().id();
        new Claims(ledger).checkSharing(open.record(), schema, route, id);
        ColumnMapping mapping = ColumnMapping.of(
                schema,
                withColumnsOf(open.layout().table(), open.table()),
                settings,
                open.record().ignoredChanges());
        Claims.checkSamePlan(plan(schema, open.layout(), mapping, settings), open.plan(), schema, id);
        open.record().sources().add(ledger.routedName(schema.name()));
        new Advice(open.table(), open.layout(), open.plan(), settings)
                .on(schema, mapping, open.record())
                .forEach(this::heed);
        Function<TargetColumn, Codecs> codecs = column -> codecs(id, column, settings.get(TableOptions.OUT_OF_RANGE));
        RowEncoder encoder =
                new RowEncoder(schema, open.layout(), mapping, codecs, versions(open.plan(), open.record()));
        boolean countsChangedValues = settings.get(TableOptions.OUT_OF_RANGE) != OutOfRange.FAIL;
        return new OpenTable.Feeder(
                encoder,
                new ParallelEncoder(encoder, countsChangedValues ? 1 : ParallelEncoder.THREADS),
                mapping.keyIsTheSources());
    }

    private static Optional<Supplier<Object>> versions(Plan plan, TableRecord record) {
        return plan.countsVersions() ? Optional.of(record::drawVersion) : Optional.empty();
    }

    private Codecs codecs(TableId table, TargetColumn column, OutOfRange policy) {
        if (policy == OutOfRange.FAIL) {
            return queries.info().codecs();
        }
        context.metrics()
                .describe(
                        "values_out_of_range", "Values that ClickHouse could not hold, and that out-of-range changed.");
        LongConsumer counter =
                context.metrics().counter("values_out_of_range", "table", table.toString(), "column", column.name());
        String warning = "Values that do not fit " + table + "." + column.name()
                + " are being changed, as out-of-range = " + Option.spell(policy) + " asks";
        return queries.info().codecs().withPolicy(policy, () -> {
            counter.accept(1);
            warnOnce(warning);
        });
    }

    private void heed(Finding finding) {
        if (finding.severity() == Finding.Severity.FAULT) {
            throw finding.toFailure();
        }
        warnOnce(finding.toString());
    }

    private void warnOnce(String warning) {
        if (said.add(warning)) {
            LOG.warn("{}", warning);
        }
    }
}
