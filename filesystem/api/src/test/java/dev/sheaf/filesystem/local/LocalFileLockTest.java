package dev.sheaf.filesystem.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class LocalFileLockTest {
    private Path file;

    /** Exits with 0 if another process holds the lock on the file that its argument names. */
    static final class LockProbe {
        private LockProbe() {}

        static void main(String[] arguments) throws IOException {
            try (FileChannel channel = FileChannel.open(Path.of(arguments[0]), StandardOpenOption.WRITE)) {
                System.exit(channel.tryLock() == null ? 0 : 2);
            }
        }
    }

    @BeforeEach
    void createLockFile(@TempDir Path directory) throws IOException {
        file = Files.createFile(directory.resolve(UUID.randomUUID() + ".lock"));
    }

    private static URL getCodeSource(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private boolean isLockedForOtherProcesses() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        Path.of(getCodeSource(LockProbe.class).toURI()).toString(),
                        LockProbe.class.getName(),
                        file.toString())
                .start();
        assertThat(process.waitFor()).isIn(0, 2);
        return process.exitValue() == 0;
    }

    @Test
    void lockIsExclusiveUntilClosed() throws IOException {
        try (Closeable lock = LocalFileLock.tryAcquire(file)) {
            assertThat(lock).isNotNull();
            assertThat(LocalFileLock.tryAcquire(file)).isNull();
        }
        try (Closeable lock = LocalFileLock.tryAcquire(file)) {
            assertThat(lock).isNotNull();
        }
    }

    @Test
    void absentFileIsNotLocked() throws IOException {
        Files.delete(file);
        assertThat(LocalFileLock.tryAcquire(file)).isNull();
        assertThat(file).doesNotExist();
    }

    @Test
    @Timeout(120)
    void attemptFromAnotherClassLoaderDoesNotReleaseTheLock() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {getCodeSource(LocalFileLock.class)}, ClassLoader.getPlatformClassLoader())) {
            Class<?> otherClass = loader.loadClass(LocalFileLock.class.getName());
            assertThat(otherClass).isNotSameAs(LocalFileLock.class);
            Method tryAcquire = otherClass.getDeclaredMethod("tryAcquire", Path.class);
            tryAcquire.setAccessible(true);
            try (Closeable lock = LocalFileLock.tryAcquire(file)) {
                assertThat(lock).isNotNull();
                assertThat(tryAcquire.invoke(null, file)).isNull();
                assertThat(tryAcquire.invoke(null, file)).isNull();
                assertThat(isLockedForOtherProcesses()).isTrue();
            }
            // The other class loader can lock the file once it has closed the channel of its first attempt.
            Object otherLock;
            while ((otherLock = tryAcquire.invoke(null, file)) == null) {
                Thread.sleep(5);
            }
            try (Closeable _ = (Closeable) otherLock) {
                assertThat(LocalFileLock.tryAcquire(file)).isNull();
                assertThat(isLockedForOtherProcesses()).isTrue();
            }
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().equals("sheaf-lock-closer")) {
                    thread.join();
                }
            }
            assertThat(isLockedForOtherProcesses()).isFalse();
        }
    }
}
