package io.penstock.spi.writer;

import java.io.OutputStream;

/** A connection to a target for people's own queries. A server that it had to start runs until it is closed. */
public interface Console extends AutoCloseable {
    /** Where other clients can reach the target, with no secret in it. */
    String address();

    /**
     * Runs one statement, and streams its result.
     *
     * @param forPeople whether to lay the result out as a table, and not for a program, unless the statement says how
     */
    void query(String statement, boolean forPeople, OutputStream result);

    @Override
    void close();
}
