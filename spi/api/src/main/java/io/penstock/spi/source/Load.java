package io.penstock.spi.source;

import java.util.OptionalLong;

/** The size of one table's bounded load, which may be an estimate. */
public final class Load {
    private final Amount size;
    private final OptionalLong done;

    private Load(Amount size, OptionalLong done) {
        this.size = size;
        this.done = done;
    }

    /** A load of about so many rows, or 0 if that is unknown. The runtime counts how many of them have come. */
    public static Load ofRows(long estimate) {
        return new Load(new Amount(estimate, Amount.Unit.ROWS), OptionalLong.empty());
    }

    /** A load whose progress the source measures itself, in the unit of its size. All of a source's loads share a unit. */
    public static Load of(Amount size, long done) {
        return new Load(size, OptionalLong.of(done));
    }

    public Amount size() {
        return size;
    }

    /** Empty if the runtime is to count. */
    public OptionalLong done() {
        return done;
    }
}
