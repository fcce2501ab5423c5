package io.penstock.source.salesforce.read;

import io.penstock.source.salesforce.api.Fault;
import io.penstock.source.salesforce.object.Shape;
import io.penstock.source.salesforce.option.ReadOptions;
import io.penstock.source.salesforce.state.ObjectProgress;
import io.penstock.source.salesforce.state.Stage;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.SnapshotBoundary.Phase;
import io.penstock.spi.option.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one object in turns, each of which finishes its copy or polls it once. Turns may run on any thread, but never overlap. */
public final class ObjectReader {
    private static final Logger LOG = LoggerFactory.getLogger(ObjectReader.class);
    private static final int MOST_FRUITLESS_ATTEMPTS = 3;

    private final Org org;
    private final Track track;
    private final Copier copier;
    private final Poller poller;
    private final FieldChanges fields;
    /** The time that polls must reach before a copy that is being topped up is whole. */
    private @Nullable Instant owed;

    public ObjectReader(ObjectProgress start, Org org, Settings settings, Consumer<Step> steps) {
        this.org = org;
        Duration overlap = settings.get(ReadOptions.OVERLAP);
        DeleteLog log = new DeleteLog(org.soap(), overlap);
        track = new Track(start, settings.get(ReadOptions.OVERLAP_ROWS), steps);
        copier = new Copier(track, org, log, settings);
        poller = new Poller(track, org.queries(), log, overlap);
        fields = new FieldChanges(track, org.queries());
    }

    /** Takes a turn. It starts over from where it stands if a query's cursor expires or ends with its session, or a field is removed under it. */
    public Step.Ended turn() {
        for (int fruitless = 0; ; ) {
            ObjectProgress before = track.progress();
            try {
                return attempt();
            } catch (PenstockException e) {
                fruitless = track.progress().equals(before) ? fruitless + 1 : 0;
                if (!Fault.is(e, Fault.INVALID_QUERY_LOCATOR, Fault.INVALID_SESSION_ID, Fault.INVALID_FIELD)
                        || fruitless == MOST_FRUITLESS_ATTEMPTS) {
                    throw e;
                }
                LOG.info(
                        "{}. Reading on in {} with a new query",
                        e.getMessage(),
                        track.shape().name());
                track.flush();
            }
        }
    }

    private Step.Ended attempt() {
        Shape current = org.catalog().describe(track.shape().name());
        if (track.stage != Stage.LOADED) {
            load(current);
        }
        if (!current.polled()) {
            return new Step.Ended(current.name(), Instant.EPOCH, Instant.EPOCH, false);
        }
        if (track.stage == Stage.LOADED) {
            fields.follow(current);
        }
        Step.Ended end = poller.poll(org.soap().now());
        if (track.stage == Stage.TOPPING_UP) {
            owed = owed == null ? end.began() : owed;
            if (!end.reached().isBefore(owed)) {
                copier.finish();
            }
        }
        return end;
    }

    /** A copy keeps the fields that it began with. If one of them is gone, it gives way to a new copy. */
    private void load(Shape current) {
        if (track.stage == Stage.AWAITED) {
            track.reshape(current);
            copier.begin(Phase.STARTED);
        } else if (!track.shape().survivesIn(current)) {
            track.replaced = track.shape();
            track.reshape(current);
            owed = null;
            copier.begin(Phase.RESTARTED);
        }
        if (track.stage == Stage.COPYING) {
            copier.copy();
        }
    }
}
