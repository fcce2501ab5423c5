package io.penstock.spi;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A failure that can be explained to the user: what went wrong, where, and what to do next. It is printed with no stack
 * trace. Any other exception from a plugin counts as a {@link Kind#BUG}. No part of it may hold a secret.
 *
 * <pre>{@code
 * throw PenstockException.data("'abc' is not an integer").at("orders.csv line 7").remedy("Correct the line.");
 * }</pre>
 */
public final class PenstockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The cause of a failure, which decides what the runtime does about it. */
    public enum Kind {
        /** The pipeline file is wrong, or does not suit the source or target. Exit status 2. */
        CONFIG,
        /** A record cannot be read or written exactly. */
        DATA,
        /** The same call may succeed later. The runtime retries it, with back-off. */
        TRANSIENT,
        /** Another system refuses, or is in a state that a person must put right. */
        EXTERNAL,
        /** A fault in Penstock or a plugin. Printed with its stack trace. */
        BUG
    }

    private final Kind kind;
    private @Nullable String place;
    private @Nullable String remedy;

    public PenstockException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public static PenstockException config(String message) {
        return new PenstockException(Kind.CONFIG, message);
    }

    public static PenstockException data(String message) {
        return new PenstockException(Kind.DATA, message);
    }

    public static PenstockException transientFailure(String message) {
        return new PenstockException(Kind.TRANSIENT, message);
    }

    public static PenstockException external(String message) {
        return new PenstockException(Kind.EXTERNAL, message);
    }

    public static PenstockException bug(String message) {
        return new PenstockException(Kind.BUG, message);
    }

    /** Says where: a file and line, a table and column, a log position. */
    public PenstockException at(String place) {
        this.place = place;
        return this;
    }

    /** Says what to do next, in whole sentences. */
    public PenstockException remedy(String remedy) {
        this.remedy = remedy;
        return this;
    }

    /** Adds sentences after the remedy, if there is one. */
    public PenstockException addToRemedy(String sentences) {
        return remedy(remedy == null ? sentences : remedy + " " + sentences);
    }

    /** Keeps the cause, which only {@code --verbose} prints. */
    public PenstockException because(Throwable cause) {
        initCause(cause);
        return this;
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    public Optional<String> place() {
        return Optional.ofNullable(place);
    }

    public Optional<String> remedy() {
        return Optional.ofNullable(remedy);
    }
}
