package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.type.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;

/**
 * A file to load.
 *
 * @param name its path below the folder that was searched, by which positions know it, so that the folder may move
 * @param stamp how it looked when it was found, before any of it was read
 */
record DataFile(Path path, String name, TableName table, RecordFormat format, Stamp stamp) implements RecordInput {
    /** What tells, with no reading, that a file is as it was. */
    record Stamp(long size, long modifiedNanos) {
        static Stamp of(Path path) throws IOException {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            return new Stamp(attributes.size(), attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS));
        }
    }

    @Override
    public InputStream open() {
        try {
            return Files.newInputStream(path);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    static PenstockException unreadable(Path path, IOException e) {
        String reason = e.getMessage();
        if (e instanceof AccessDeniedException) {
            reason = "permission denied";
        } else if (e instanceof NoSuchFileException) {
            reason = "it is gone";
        }
        return PenstockException.external("Cannot read " + path + ": " + reason)
                .remedy("Make it readable to the user who runs Penstock, or leave it out of path. Then run again.")
                .because(e);
    }
}
