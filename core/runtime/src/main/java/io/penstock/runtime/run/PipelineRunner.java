package io.penstock.runtime.run;

import io.penstock.runtime.checkpoint.CheckpointStore;
import io.penstock.runtime.config.CommandText;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.context.PipelineModule;
import io.penstock.runtime.context.Retrier;
import io.penstock.runtime.context.StopSignal;
import io.penstock.runtime.context.Wiring;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.runtime.suspend.ReturnToCheckpoint;
import io.penstock.runtime.table.FaultPolicy;
import io.penstock.runtime.table.TableStateMachine;
import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a pipeline, and takes it back to its last checkpoint whenever a table must be held back from there on, or an outage has been waited out. */
public record PipelineRunner(
        PipelineConfig config,
        PluginCatalog catalog,
        CheckpointStore store,
        PipelineMonitor monitor,
        CommandText commands) {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineRunner.class);

    /** It fails if the run is complete but for tables that are left suspended. */
    public Pipeline.Outcome run(Pipeline.Until until, StopSignal stop, InstantSource clock)
            throws InterruptedException {
        Optional<Lease> lease = store.lock().lease();
        lease.ifPresent(held -> held.onLoss(stop::raise));
        config.state()
                .server()
                .ifPresent(server ->
                        store.state().retryBy(new Retrier(server.target(), stop, monitor.retriesOf("state"))::repeat));
        try {
            return runAttempts(until, stop, clock);
        } catch (PenstockException e) {
            if (!Retrier.isTransient(e)) {
                lease.ifPresent(PipelineRunner::lookForLoss);
            }
            throw commands.complete(e);
        } finally {
            // Whatever else a process met after it lost its lease, that loss is why it ends.
            lease.ifPresent(PipelineRunner::reportLoss);
        }
    }

    /** A process that was frozen may meet its successor's work before its next renewal. */
    private static void lookForLoss(Lease lease) {
        try {
            lease.confirm();
        } catch (PenstockException e) {
            LOG.debug("The lease could not be confirmed", e);
        }
    }

    private static void reportLoss(Lease lease) {
        if (lease.isLost()) {
            lease.confirm();
        }
    }

    private Pipeline.Outcome runAttempts(Pipeline.Until until, StopSignal stop, InstantSource clock)
            throws InterruptedException {
        TableStateMachine tables = new TableStateMachine(FaultPolicy.of(config), commands, clock);
        OutageWaiter outages = new OutageWaiter(config, until, monitor, stop, clock);
        while (true) {
            monitor.attemptBegun();
            try {
                Pipeline.Outcome outcome = Wiring.create(
                                Pipeline.class,
                                new PipelineModule(config, catalog),
                                new RunModule(store, monitor, stop.newFollower(), tables))
                        .run(until);
                tables.ledger().suspensionOf(table -> outcome.complete()).ifPresent(failure -> {
                    throw failure;
                });
                return outcome;
            } catch (ReturnToCheckpoint back) {
                LOG.debug("Going back to the last checkpoint", back);
            } catch (PenstockException e) {
                if (!outages.waitOut(e)) {
                    return new Pipeline.Outcome(0, false);
                }
            }
        }
    }
}
