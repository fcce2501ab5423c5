package io.penstock.spi.reject;

/** By what a change takes the place of a stored row. */
public enum Identity {
    /** By nothing: each change adds a row. */
    NONE,
    /** By the schema's key, so that changes to different keys never meet. */
    SCHEMA_KEY,
    /** By something else, or it is not known. */
    OTHER
}
