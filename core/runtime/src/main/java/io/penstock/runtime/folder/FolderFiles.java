package io.penstock.runtime.folder;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.toSet;

import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** What the parts of the folder store do alike. */
final class FolderFiles {
    /** Ends the name of a file that is yet to be renamed into place. */
    static final String DRAFT = ".new";

    private static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private FolderFiles() {}

    /** Only the owner may read a new file, since commits, rejects and the reasons for failures hold the source's values. */
    static FileChannel openPrivate(Path file, long keptBytes) throws IOException {
        FileChannel channel = FileChannel.open(file, Set.of(CREATE, WRITE), OWNER_ONLY);
        try {
            return channel.truncate(keptBytes).position(keptBytes);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            if (Files.exists(folder) && !Files.isDirectory(folder)) {
                throw new IOException(folder + " is a file");
            }
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    /** The files whose names, from the folder on, start with a prefix. Drafts are left out. */
    static Set<String> list(Path folder, String prefix) {
        String subfolder = prefix.substring(0, prefix.indexOf('/') + 1);
        try (Stream<Path> files = Files.list(folder.resolve(subfolder))) {
            return files.map(file -> subfolder + file.getFileName())
                    .filter(name -> name.startsWith(prefix) && !name.endsWith(DRAFT))
                    .collect(toSet());
        } catch (NoSuchFileException e) {
            return Set.of();
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** A disk that is full or failing may recover, where a wrong path or permission will not. */
    static PenstockException unusable(Path folder, IOException cause) {
        String reason = cause instanceof AccessDeniedException
                ? "permission denied for " + cause.getMessage()
                : cause.getMessage();
        boolean isLasting = cause instanceof AccessDeniedException || cause instanceof NoSuchFileException;
        return new PenstockException(
                        isLasting ? PenstockException.Kind.EXTERNAL : PenstockException.Kind.TRANSIENT,
                        "Cannot use the state folder: " + reason)
                .at(folder.toString())
                .remedy("Check its permissions and free space, or set state-dir.")
                .because(cause)
                .stoppingPipeline();
    }
}
