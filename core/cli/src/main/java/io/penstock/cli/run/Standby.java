package io.penstock.cli.run;

import io.penstock.cli.http.StatusServer;
import io.penstock.runtime.checkpoint.LockedState;
import io.penstock.runtime.checkpoint.PipelineState;
import io.penstock.runtime.checkpoint.StateGuard;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.context.StopSignal;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.runtime.status.StatusFile;
import io.penstock.spi.PenstockException;
import io.penstock.spi.store.StateOwner;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits until the process that runs a pipeline has stopped, or has let its lease lapse. Meanwhile it answers over HTTP, and touches no source. */
public final class Standby {
    private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
    private static final int LOOKS_PER_ANNOUNCEMENT = 10;

    private final PipelineConfig config;
    private final PipelineState state;
    private String lastSaid = "";

    public Standby(PipelineConfig config, PipelineState state) {
        this.config = config;
        this.state = state;
    }

    /** Empty if this process is asked to stop while it stands by. An owner's calls to the state are retried from then on. */
    public Optional<LockedState> awaitTurn(StopSignal stop) {
        Retrier retrier = new Retrier(config.state().server().orElseThrow().target(), stop, failure -> {});
        Optional<LockedState> turn = retrier.repeat(state::tryLock).or(() -> standBy(stop));
        state.retryBy(retrier::repeat);
        return turn;
    }

    private Optional<LockedState> standBy(StopSignal stop) {
        Optional<LockedState> locked = Optional.empty();
        PipelineMonitor monitor = new PipelineMonitor(config, InstantSource.system());
        monitor.standsBy();
        Optional<StatusServer> server = StatusServer.of(config, monitor);
        try {
            for (long looks = 0; locked.isEmpty() && !stop.isRaised(); looks++) {
                locked = look(looks % LOOKS_PER_ANNOUNCEMENT == 0, stop);
            }
        } finally {
            server.ifPresent(StatusServer::close);
            StatusFile.withdrawStandby(state);
        }
        locked.ifPresent(unused -> LOG.info("Taking {} over", config.name()));
        return locked;
    }

    /** A store that is down is waited for, since the owner cannot go on without it either. */
    private Optional<LockedState> look(boolean announces, StopSignal stop) {
        try {
            if (announces) {
                state.store().owner().ifPresent(this::announce);
            }
            return stop.awaitAtMost(state.lookInterval()) ? Optional.empty() : state.tryLock();
        } catch (PenstockException e) {
            if (!Retrier.isTransient(e)) {
                throw e;
            }
            say("Still on standby. " + e.getMessage());
            stop.awaitAtMost(state.lookInterval());
            return Optional.empty();
        }
    }

    private void announce(StateOwner owner) {
        new StateGuard(config, state).requireSameAsOwner();
        StatusFile.announceStandby(state);
        say(config.name() + " is run by " + owner.name() + ". This process is its standby");
    }

    private void say(String news) {
        if (!news.equals(lastSaid)) {
            LOG.info("{}", news);
            lastSaid = news;
        }
    }
}
