package io.penstock.spi.format;

import io.penstock.spi.type.Bytes;

/**
 * A bad record that was taken out of its file.
 *
 * @param text the record as it was written
 * @param offset its line, or whatever else the format's offsets count
 * @param message the record with all else that {@link RecordFormat#openSetAside} needs to read it, such as a header
 */
public record SetAside(String text, long offset, Bytes message) {}
