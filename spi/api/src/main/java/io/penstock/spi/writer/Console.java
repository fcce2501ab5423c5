package io.penstock.spi.writer;

import java.io.OutputStream;
import java.util.Optional;

/** A connection to a target for people's own queries. A server that it had to start runs until it is closed. */
public interface Console extends AutoCloseable {
    /** Where other clients can reach the target, with no secret in it. */
    String address();

    /** How another client logs in at that address, in lines for a person, with no secret in them. */
    default Optional<String> loginHelp() {
        return Optional.empty();
    }

    /**
     * Runs one statement, and streams its result.
     *
     * @param forPeople whether to lay the result out as a table, and not for a program, unless the statement says how
     */
    void query(String statement, boolean forPeople, OutputStream result);

    @Override
    void close();
}
