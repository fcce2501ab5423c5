package io.penstock.spi.format;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import java.io.IOException;
import java.util.List;

/**
 * Turns bytes into changes. A source creates a format when it opens, and calls it from {@code poll}, so calls never
 * overlap. For each table it first calls {@link #infer}, then {@link #open} for each input.
 *
 * <p>A fault in the data is a {@link PenstockException} that names its place. An {@link IOException} is a failure of the
 * input itself, which the source explains.
 */
public interface RecordFormat {
    /**
     * Finds the columns that the inputs of one table hold, from a bounded sample. A bad record is left for the reader
     * to report in its turn.
     *
     * @param known the columns that the table is known to have, in its order. One that a field names is returned as
     *     it is given; one that no field names is left out. The other fields are guessed.
     * @return nothing if the inputs name no field
     */
    List<InputColumn> infer(List<? extends RecordInput> inputs, List<InputColumn> known) throws IOException;

    /**
     * Starts reading an input at its first record.
     *
     * @param origin what each change is to carry, with its line or other offset in the input
     * @param columns the known columns, then the guessed ones. A field that names none of them is an error.
     */
    RecordReader open(RecordInput input, Origin origin, List<InputColumn> columns) throws IOException;
}
