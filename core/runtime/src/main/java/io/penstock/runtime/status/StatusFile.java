package io.penstock.runtime.status;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.checkpoint.PipelineState;
import io.penstock.runtime.checkpoint.StateNames;
import io.penstock.runtime.checkpoint.ThisProcess;
import io.penstock.runtime.status.PipelineStatus.State;
import io.penstock.runtime.table.TableLedger;
import io.penstock.spi.PenstockException;
import io.penstock.spi.store.StateOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a pipeline's status, through its state, to other processes and past the end of its own. */
public final class StatusFile {
    /** How often a running pipeline saves its status. */
    public static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(StatusFile.class);
    private static final int FORMAT = 1;
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(15);

    private record Saved(int format, PipelineStatus status) {}

    private record Standby(String name, Instant seenAt) {}

    private StatusFile() {}

    /** A failure is only logged. If the store is at fault, the next checkpoint will say so. */
    public static void save(PipelineStatus status, PipelineState state) {
        tryTo(() -> state.store().notes().put(StateNames.STATUS, StatusJson.write(new Saved(FORMAT, status))));
    }

    /** Says that this process stands by. It must say so again every few seconds. */
    public static void announceStandby(PipelineState state) {
        String note = StatusJson.write(new Standby(ThisProcess.name(), Instant.now()));
        tryTo(() -> state.store().notes().put(StateNames.STANDBY, note));
    }

    public static void withdrawStandby(PipelineState state) {
        tryTo(() -> state.store().notes().remove(StateNames.STANDBY));
    }

    private static void tryTo(Runnable change) {
        try {
            change.run();
        } catch (PenstockException e) {
            LOG.debug("Could not save the status: {}", e.getMessage());
        }
    }

    /** The process that has lately said that it stands by. */
    public static Optional<String> standbyOf(PipelineState state) {
        return state.store()
                .notes()
                .read(StateNames.STANDBY)
                .map(json -> StatusJson.read(json, Standby.class))
                .filter(standby -> standby.seenAt().plus(LONGEST_SILENCE).isAfter(Instant.now()))
                .map(Standby::name);
    }

    /** What a run last saved. Empty also if it is damaged or of another release. */
    public static Optional<PipelineStatus> load(PipelineState state) {
        Optional<String> text = state.retry(() -> state.store().notes().read(StateNames.STATUS));
        try {
            return text.map(json -> StatusJson.read(withNewerKeys(json), Saved.class))
                    .filter(saved -> saved.format() == FORMAT)
                    .map(Saved::status);
        } catch (PenstockException e) {
            LOG.warn(
                    "The status.json in {} is passed over, since {}. The next run writes it anew",
                    state.store().location(),
                    e.getMessage());
            return Optional.empty();
        } catch (RuntimeException e) {
            LOG.debug("Could not read the saved status: {}", e.toString());
            return Optional.empty();
        }
    }

    /** Release 0.1.0 saved no states of tables, no owner or standby, and no counts of values out of range. */
    private static String withNewerKeys(String json) {
        JsonObject saved = JsonParser.parseString(json).getAsJsonObject();
        if (saved.get("status") instanceof JsonObject status && !status.has("tables")) {
            status.add("tables", new JsonArray());
        }
        if (saved.get("status") instanceof JsonObject status && !status.has("owner")) {
            status.add("owner", null);
            status.add("standby", null);
        }
        if (saved.get("status") instanceof JsonObject status
                && status.get("run") instanceof JsonObject run
                && !run.has("out-of-range")) {
            run.add("out-of-range", new JsonArray());
        }
        return saved.toString();
    }

    /** The status of a pipeline that another process runs, or none does. */
    public static PipelineStatus inspect(String name, PipelineState state) throws InterruptedException {
        Optional<StateOwner> owner = state.store().owner();
        Optional<PipelineStatus> saved = load(state);
        if (owner.isPresent()
                != saved.filter(status -> isFresh(status, Instant.now())).isPresent()) {
            // A run may be starting or ending just now.
            Thread.sleep(INTERVAL.toMillis());
            owner = state.store().owner();
            saved = load(state);
        }
        PipelineStatus status = resolveStatus(name, owner.isPresent(), saved, state.lastCheckpoint(), Instant.now());
        return state.isOnServer() ? status.runBy(owner.map(StateOwner::name), standbyOf(state)) : status;
    }

    private static boolean isFresh(PipelineStatus status, Instant now) {
        return status.state().isLive() && silence(status, now).compareTo(LONGEST_SILENCE) <= 0;
    }

    private static Duration silence(PipelineStatus status, Instant now) {
        return status.run() == null
                ? Duration.ZERO
                : Duration.between(status.run().updatedAt(), now);
    }

    /** The lock says whether a process lives, and the checkpoint what has been written. The saved status says the rest. */
    static PipelineStatus resolveStatus(
            String name, boolean locked, Optional<PipelineStatus> saved, Optional<Checkpoint> checkpoint, Instant now) {
        Optional<PipelineStatus> live = saved.filter(status -> status.state().isLive());
        State state;
        String reason = null;
        if (!locked) {
            state = live.isPresent()
                    ? State.KILLED
                    : saved.map(PipelineStatus::state).orElse(checkpoint.isPresent() ? State.STOPPED : State.NEVER_RUN);
        } else if (live.isPresent() && !isFresh(live.get(), now)) {
            state = State.STUCK;
            reason = "The process holds the state, but has not reported for "
                    + QuantityText.duration(silence(live.get(), now));
        } else {
            state = live.map(PipelineStatus::state).orElse(State.RUNNING);
            reason = live.map(PipelineStatus::reason).orElse(null);
        }
        return new PipelineStatus(
                name,
                state,
                reason,
                null,
                null,
                checkpoint.map(Checkpoint::position).orElse(null),
                checkpoint.map(Checkpoint::rowsWritten).orElse(0L),
                saved.map(PipelineStatus::lastError).orElse(null),
                live.filter(status -> locked)
                        .map(PipelineStatus::tables)
                        // A run that is starting has yet to read its checkpoint.
                        .filter(tables -> !tables.isEmpty())
                        .orElseGet(() -> PipelineStatus.TableStatus.of(new TableLedger(checkpoint))),
                (locked ? live : saved).map(PipelineStatus::run).orElse(null));
    }
}
