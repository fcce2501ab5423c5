package io.penstock.core.pipeline;

import io.penstock.core.checkpoint.Checkpoint;
import io.penstock.core.config.PipelineConfig;
import io.penstock.core.reject.Reject;
import io.penstock.core.reject.RejectStore;
import io.penstock.spi.PenstockException;
import io.penstock.spi.writer.Sifted;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Hands bad changes to a pipeline's host, and holds none. */
final class ForwardedRejects implements Rejects {
    private final Host host;
    private final Consumer<Checkpoint> saver;
    private final RejectStore none;

    ForwardedRejects(PipelineConfig config, Host host, Consumer<Checkpoint> saver) {
        this.host = host;
        this.saver = saver;
        this.none = new RejectStore(config.stateDir(), Optional.empty());
    }

    @Override
    public RejectStore store() {
        return none;
    }

    @Override
    public boolean areTaken() {
        return host.takesRejects();
    }

    /** A sealed row no longer says which of the host's records it came from. */
    @Override
    public boolean areSifted() {
        return false;
    }

    @Override
    public void passed(int records) {}

    @Override
    public void keep(Reject.Site site, Reject.Content content, Set<String> keys, PenstockException reason, Turn turn) {
        if (!(content instanceof Reject.Changed changed)) {
            throw reason;
        }
        host.reject(changed.change(), reason);
    }

    @Override
    public void expire() {}

    @Override
    public void save(Checkpoint checkpoint, RejectStore.Edits edits) {
        saver.accept(checkpoint);
    }

    @Override
    public void saveSifted(Checkpoint checkpoint, Map<Checkpoint.Pending, Sifted> sifted) {
        saver.accept(checkpoint);
    }
}
