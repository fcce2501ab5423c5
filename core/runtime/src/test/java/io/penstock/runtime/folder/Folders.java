package io.penstock.runtime.folder;

import com.google.common.reflect.Reflection;
import io.penstock.runtime.checkpoint.LockedState;
import io.penstock.runtime.checkpoint.PipelineState;
import io.penstock.spi.Lease;
import io.penstock.spi.store.StateLock;
import java.nio.file.Path;
import java.util.Optional;

/** State folders for tests. */
public final class Folders {
    private Folders() {}

    public static LockedState lock(Path folder) {
        return PipelineState.inFolder(folder).lock();
    }

    /** Changes a folder that nobody has locked. It is not to be closed. */
    public static StateLock withNoLock(Path folder) {
        return new FolderLock(folder, null);
    }

    /** A lock that does as another, under a lease. */
    public static StateLock leased(StateLock lock, Lease lease) {
        return Reflection.newProxy(
                StateLock.class,
                (proxy, method, arguments) ->
                        method.getName().equals("lease") ? Optional.of(lease) : method.invoke(lock, arguments));
    }
}
