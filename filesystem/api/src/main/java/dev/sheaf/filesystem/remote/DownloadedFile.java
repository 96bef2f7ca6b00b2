package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.memory.ResourceCleaner;
import dev.sheaf.columnar.memory.SpillFile;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.UrlLocation;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Instant;

/**
 * An object that has no version or no range requests, and so is consistent only within one response. It is downloaded
 * to a spill file, which is deleted when the query ends.
 */
final class DownloadedFile implements LocatedInputFile, RandomAccessInput {
    private static final int CHUNK_BYTES = 256 << 10;

    private final UrlLocation location;
    private final Allocator allocator = MemoryPool.createScratchAllocator();
    private final Buffer chunk = allocator.allocate(CHUNK_BYTES);
    private final Instant modificationTime;
    private SpillFile spillFile = allocator.spillFile();
    private long size;
    private boolean closed;

    DownloadedFile(ObjectStore store, StorageSettings settings, UrlLocation location) throws IOException {
        this.location = location;
        // The listener must not keep this object reachable, or it would never be cleaned outside a query.
        java.lang.ref.WeakReference<DownloadedFile> self = new java.lang.ref.WeakReference<>(this);
        allocator.setCloseListener(() -> {
            if (self.get() instanceof DownloadedFile file) {
                file.markClosed();
            }
        });
        ResourceCleaner.register(this, allocator::close);
        modificationTime =
                new RemoteRequest<>(settings, location, reportProgress -> download(store, reportProgress)).await();
    }

    private Instant download(ObjectStore store, Runnable reportProgress) throws IOException {
        ObjectStore.ObjectContent content = store.openRange(location, 0, -1, null);
        try (InputStream stream = content.stream()) {
            truncate();
            byte[] bytes = new byte[CHUNK_BYTES];
            for (int count = stream.read(bytes); count >= 0; count = stream.read(bytes)) {
                reportProgress.run();
                append(bytes, count);
            }
        }
        if (content.info().size() >= 0 && content.info().size() != getSize()) {
            throw new EOFException("the response has " + getSize() + " bytes instead of "
                    + content.info().size());
        }
        return content.info().modificationTime();
    }

    private synchronized void truncate() {
        if (size > 0) {
            spillFile.close();
            spillFile = allocator.spillFile();
            size = 0;
        }
    }

    private synchronized void append(byte[] bytes, int count) throws IOException {
        getChunk(count).put(bytes, 0, count);
        spillFile.append(chunk.getAddress(), count);
        size += count;
        QueryScope.getCurrentRemoteIoMetrics().byteCount().add(count);
    }

    private ByteBuffer getChunk(int byteCount) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        return Memory.segment(chunk.getAddress(), byteCount).asByteBuffer();
    }

    private synchronized void markClosed() {
        closed = true;
    }

    @Override
    public synchronized void read(long position, ByteBuffer target) throws IOException {
        for (long end = position + target.remaining(); target.hasRemaining(); ) {
            ByteBuffer bytes = getChunk(Math.min(CHUNK_BYTES, target.remaining()));
            spillFile.read(end - target.remaining(), chunk.getAddress(), bytes.remaining());
            target.put(bytes);
        }
    }

    @Override
    public Location getLocation() {
        return location;
    }

    @Override
    public synchronized long getSize() {
        return size;
    }

    @Override
    public FileStatus getStatus() {
        return new FileStatus(FileStatus.Kind.FILE, getSize(), modificationTime, this);
    }

    @Override
    public RandomAccessInput open() {
        return this;
    }

    @Override
    public InputStream openStream() {
        return new BulkInputStream() {
            private long position;

            @Override
            int readSome(byte[] target, int offset, int length) throws IOException {
                int count = (int) Math.min(length, getSize() - position);
                DownloadedFile.this.read(position, ByteBuffer.wrap(target, offset, count));
                position += count;
                return count == 0 ? -1 : count;
            }
        };
    }

    @Override
    public boolean identifiesContent() {
        return false;
    }

    @Override
    public void requireUnchanged() {}

    @Override
    public void close() {}
}
