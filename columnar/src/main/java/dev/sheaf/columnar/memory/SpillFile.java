package dev.sheaf.columnar.memory;

import dev.sheaf.columnar.error.FaultInjector;
import dev.sheaf.columnar.error.SheafException;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * A temporary file that only this user can read, and that the system removes however the process ends. Threads may
 * append and read at the same time.
 */
public final class SpillFile implements AutoCloseable {
    private static final int MAX_TRANSFER_BYTES = 8 << 20;

    private final Path directory;
    private final String owner;
    private final FileChannel channel;
    private final LongConsumer writeListener;
    private final AtomicLong size = new AtomicLong();

    SpillFile(Path directory, String owner, LongConsumer writeListener) {
        this.writeListener = writeListener;
        this.directory = directory;
        this.owner = owner;
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            channel = FileChannel.open(
                    Files.createTempFile(directory, "sheaf", ".spill"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw translateException("creating the file", e);
        }
    }

    /** Returns the file offset at which the bytes were written. */
    public long append(long address, long byteCount) {
        long position = size.getAndAdd(byteCount);
        writeListener.accept(byteCount);
        try {
            if (FaultInjector.SPILL_WRITE.shouldFail()) {
                throw new IOException("No space left on device");
            }
            for (long transferredBytes = 0; transferredBytes < byteCount; ) {
                transferredBytes += channel.write(
                        getTransferBuffer(address, transferredBytes, byteCount), position + transferredBytes);
            }
        } catch (IOException e) {
            throw translateException("writing " + byteCount + " bytes at offset " + position, e);
        }
        return position;
    }

    public void read(long position, long address, long byteCount) {
        try {
            for (long transferredBytes = 0; transferredBytes < byteCount; ) {
                int count = FaultInjector.READ.shouldFail()
                        ? -1
                        : channel.read(
                                getTransferBuffer(address, transferredBytes, byteCount), position + transferredBytes);
                if (count < 0) {
                    throw new EOFException("the file ends too soon, at offset " + (position + transferredBytes));
                }
                transferredBytes += count;
            }
        } catch (IOException e) {
            throw translateException("reading " + byteCount + " bytes at offset " + position, e);
        }
    }

    private static ByteBuffer getTransferBuffer(long address, long transferredBytes, long byteCount) {
        return Memory.segment(address + transferredBytes, Math.min(byteCount - transferredBytes, MAX_TRANSFER_BYTES))
                .asByteBuffer();
    }

    /**
     * Maps the file's contents as memory that outlives this object. It is mapped on another thread, because an
     * interrupt would leak the mapping.
     */
    MemorySegment map(Arena arena) {
        try {
            return CompletableFuture.supplyAsync(
                            () -> {
                                try {
                                    return channel.map(FileChannel.MapMode.READ_WRITE, 0, size.get(), arena);
                                } catch (IOException e) {
                                    throw new CompletionException(e);
                                }
                            },
                            Thread.ofPlatform().daemon()::start)
                    .join();
        } catch (CompletionException e) {
            throw translateException("mapping " + size.get() + " bytes", Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** Only an interrupt closes the channel under a running query. */
    private SheafException translateException(String operation, Throwable cause) {
        return cause instanceof ClosedChannelException
                ? SheafException.cancelled()
                : new SheafException(
                        SheafException.Code.FILE,
                        "%s does not fit in memory, and cannot spill to \"%s\": %s failed with %s. Free some space, or SET temp_directory or memory_limit"
                                .formatted(owner, directory, operation, cause),
                        cause);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw translateException("closing the file", e);
        }
    }
}
