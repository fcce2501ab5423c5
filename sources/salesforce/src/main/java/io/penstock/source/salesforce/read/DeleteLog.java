package io.penstock.source.salesforce.read;

import com.google.common.collect.Comparators;
import com.sforce.soap.partner.GetDeletedResult;
import io.penstock.source.salesforce.api.SalesforceFault;
import io.penstock.source.salesforce.api.SoapApi;
import io.penstock.source.salesforce.object.ObjectSchema;
import io.penstock.spi.PenstockException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads Salesforce's log of deleted records, which also says how far back transactions are still open. */
record DeleteLog(SoapApi api, Duration overlap) {
    private static final Duration RETENTION = Duration.ofDays(15);
    /** The API drops seconds, and takes only a span of more than a minute. */
    private static final long FEWEST_MINUTES = 2;
    /** An open transaction may be another org's on the same instance, so it cannot hold polls back for ever. */
    private static final Duration LONGEST_TRANSACTION = Duration.ofHours(2);

    /** One delete. */
    record Entry(Instant time, String id) {
        static final Comparator<Entry> ORDER = Comparator.comparing(Entry::time).thenComparing(Entry::id);

        long digest() {
            return time.toEpochMilli();
        }
    }

    /**
     * A stretch of the log.
     *
     * @param entries the last delete of each record, oldest first
     * @param end where the stretch ends; before now, if the rest would be too much for one answer
     * @param settled the time before which no more changes will become visible
     */
    record Segment(List<Entry> entries, Instant end, Instant settled) {}

    /** The stretch before a copy. The log soon reaches that far back again after a purge, so a gap only suspends the object. */
    Segment recent(ObjectSchema schema, Instant now) {
        return read(
                schema,
                settled(now, now),
                now,
                reason -> PenstockException.external(
                                "The delete log of " + schema.name() + " does not cover the overlap yet: " + reason)
                        .remedy("Wait until the overlap has passed. A running pipeline tries again by itself."));
    }

    Segment since(ObjectSchema schema, Instant from, Instant now) {
        return read(
                schema,
                from,
                now,
                reason -> PenstockException.external("Salesforce can no longer say which records of " + schema.name()
                                + " were deleted since " + from + ": " + reason)
                        .remedy("A new copy also removes those. Run: penstock resync FILE TABLE")
                        .untracked());
    }

    private Segment read(ObjectSchema schema, Instant from, Instant now, Function<String, PenstockException> gap) {
        if ((schema.logsDeletes() || schema.hasRecycleBin()) && from.isBefore(now.minus(RETENTION))) {
            throw gap.apply("it keeps them for " + RETENTION.toDays() + " days");
        }
        if (!schema.logsDeletes() || from.isAfter(now)) {
            return new Segment(List.of(), Instant.MAX, settled(now, now));
        }
        Instant start = from.truncatedTo(ChronoUnit.MINUTES);
        long minutes = Math.max(FEWEST_MINUTES, Duration.between(start, now).toMinutes() + 1);
        for (; ; minutes = Math.max(FEWEST_MINUTES, minutes / 2)) {
            Instant end = start.plus(Duration.ofMinutes(minutes));
            GetDeletedResult result;
            try {
                result = api.deleted(schema.name(), start, end, minutes > FEWEST_MINUTES);
            } catch (PenstockException e) {
                boolean tooMany =
                        SalesforceFault.is(e, SalesforceFault.EXCEEDED_ID_LIMIT, SalesforceFault.ANSWER_TOO_LARGE);
                if (tooMany && minutes > FEWEST_MINUTES) {
                    continue;
                }
                throw tooMany || SalesforceFault.is(e, SalesforceFault.INVALID_REPLICATION_DATE)
                        ? gap.apply(e.getMessage())
                        : e;
            }
            if (result.getEarliestDateAvailable() != null
                    && result.getEarliestDateAvailable().toInstant().isAfter(from)) {
                throw gap.apply(
                        "its log starts at " + result.getEarliestDateAvailable().toInstant());
            }
            Instant covered = result.getLatestDateCovered() == null
                    ? now
                    : result.getLatestDateCovered().toInstant();
            return new Segment(entries(result), end, settled(now, covered));
        }
    }

    private Instant settled(Instant now, Instant covered) {
        return Comparators.min(now.minus(overlap), Comparators.max(covered, now.minus(LONGEST_TRANSACTION)))
                .truncatedTo(ChronoUnit.SECONDS);
    }

    private static List<Entry> entries(GetDeletedResult result) {
        Map<String, Instant> last = new HashMap<>();
        Arrays.stream(result.getDeletedRecords())
                .forEach(record ->
                        last.merge(record.getId(), record.getDeletedDate().toInstant(), Comparators::max));
        return last.entrySet().stream()
                .map(entry -> new Entry(entry.getValue(), entry.getKey()))
                .sorted(Entry.ORDER)
                .toList();
    }
}
