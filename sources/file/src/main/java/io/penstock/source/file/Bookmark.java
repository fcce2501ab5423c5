package io.penstock.source.file;

import org.jspecify.annotations.Nullable;

/**
 * How much of one file has been loaded.
 *
 * @param checksum the format's checksum of those records
 * @param finishedAs the file's stamp if it was read to its end; otherwise null
 */
record Bookmark(String file, long records, long checksum, DataFile.@Nullable Stamp finishedAs) {
    boolean isFinished() {
        return finishedAs != null;
    }
}
