package io.penstock.spi;

import io.penstock.spi.type.Bytes;

/**
 * Bytes that a plugin hands to a checkpoint, and gets back after a restart. They must hold no secret.
 *
 * @param version the plugin's own number for the layout of the bytes; its later releases must still read this one
 */
public record SavedState(int version, Bytes bytes) {
    /** The bytes, or a clear failure when a newer release of the plugin wrote them. */
    public Bytes readableUpTo(int newestVersion) {
        if (version > newestVersion) {
            throw PenstockException.external("The state folder holds plugin state of version " + version
                            + ", but the installed plugin reads only up to version " + newestVersion)
                    .remedy("Run the release that wrote the state folder, or a newer one.");
        }
        return bytes;
    }
}
