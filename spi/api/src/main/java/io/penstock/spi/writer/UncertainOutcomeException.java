package io.penstock.spi.writer;

/**
 * The cause that a writer gives a failure when it cannot find out whether an earlier attempt at a commit landed. The runtime then lets
 * a person {@linkplain Writer#settle decide}.
 */
public final class UncertainOutcomeException extends Exception {
    private static final long serialVersionUID = 1L;

    /** What becomes of the rows in doubt. */
    public enum Decision {
        RESEND,
        SKIP
    }

    public UncertainOutcomeException() {
        super("The outcome of a commit is unknown");
    }
}
