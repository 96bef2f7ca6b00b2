package dev.sheaf.filesystem.local;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An exclusive lock on a uniquely named file.
 *
 * <p>Closing any descriptor of a file releases all of the process's fcntl locks on it. So a class loader opens a lock
 * file at most once at a time, and if the JDK's JVM-wide lock table shows that another class loader holds the lock, the
 * channel stays open until that lock is released.
 */
final class LocalFileLock implements Closeable {
    /**
     * Makes locking and closing atomic across class loaders, which share string literals. Without it, another class
     * loader could acquire the lock just before a channel is closed. Do not change the text.
     */
    private static final Object JVM_MUTEX = "dev.sheaf.filesystem.local.LocalFileLock";

    private static final int POLL_MILLIS = 20;

    /** The names of the files that this class loader has open. Guarded by {@link #JVM_MUTEX}. */
    private static final Set<String> OPEN_FILE_NAMES = new HashSet<>();

    private final String fileName;
    private final FileChannel channel;

    private LocalFileLock(String fileName, FileChannel channel) {
        this.fileName = fileName;
        this.channel = channel;
    }

    /** Returns null if {@code file} is locked or absent. */
    static @Nullable LocalFileLock tryAcquire(Path file) throws IOException {
        String fileName = String.valueOf(file.getFileName());
        synchronized (JVM_MUTEX) {
            if (OPEN_FILE_NAMES.contains(fileName)) {
                return null;
            }
            LocalFileLock lock;
            try {
                lock = new LocalFileLock(fileName, FileChannel.open(file, StandardOpenOption.WRITE));
            } catch (NoSuchFileException absent) {
                return null;
            }
            OPEN_FILE_NAMES.add(fileName);
            boolean staysOpen = false;
            try {
                // The previous holder may have deleted the file after it was opened here.
                staysOpen = lock.channel.tryLock() != null
                        && LocalFileVersion.readStatus(file, LinkOption.NOFOLLOW_LINKS) != null;
                return staysOpen ? lock : null;
            } catch (OverlappingFileLockException heldInThisJvm) {
                staysOpen = true;
                // The thread also keeps the channel from being closed by the garbage collector.
                Thread.ofPlatform().daemon().name("sheaf-lock-closer").start(lock::closeWhenUnlocked);
                return null;
            } finally {
                if (!staysOpen) {
                    lock.close();
                }
            }
        }
    }

    private void closeWhenUnlocked() {
        while (!tryCloseUnlocked()) {
            // An interrupt must not end the wait, and would keep the thread from parking.
            Thread.interrupted();
            LockSupport.parkNanos(Duration.ofMillis(POLL_MILLIS).toNanos());
        }
    }

    private boolean tryCloseUnlocked() {
        synchronized (JVM_MUTEX) {
            try {
                try {
                    channel.tryLock();
                } catch (IOException e) {
                    // The lock table is checked before the system call, so this JVM does not hold the lock.
                }
                close();
            } catch (OverlappingFileLockException stillHeld) {
                return false;
            } catch (IOException e) {
                // Nothing was written, and the descriptor is released even if closing fails.
            }
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (JVM_MUTEX) {
            if (channel.isOpen()) {
                OPEN_FILE_NAMES.remove(fileName);
                channel.close();
            }
        }
    }
}
