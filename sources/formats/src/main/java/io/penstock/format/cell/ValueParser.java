package io.penstock.format.cell;

/** Parses cells that are not NULL into values of one type. It may hold scratch state, so each column has its own. */
@FunctionalInterface
interface ValueParser {
    /**
     * Gives the value that the cell holds.
     *
     * @throws Misfit if the type cannot hold it exactly
     */
    Object parse(Cell cell);
}
