package dev.sheaf.connector.file.table;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.SpillFile;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.RandomAccessInput;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The standard input of the process as a file. Readers make several passes, so it is copied to a spill file on first
 * use, which lasts until the engine closes. Thread-safe.
 */
final class StandardInput {
    static final String PATH = "/dev/stdin";

    private static final int BUFFER_BYTES = 256 << 10;

    private @Nullable SpooledFile file;
    private boolean isConsumed;

    synchronized LocatedInputFile getFile(ConnectorContext context) {
        Location location = GlobExpander.parseLocation(context.fileSystem(), PATH);
        if (file == null) {
            if (isConsumed) {
                throw new SheafException(
                        SheafException.Code.FILE,
                        "cannot read \"" + PATH + "\": a failed statement consumed part of it");
            }
            isConsumed = true;
            file = spoolInput(location, context);
        }
        return file;
    }

    private static SpooledFile spoolInput(Location location, ConnectorContext context) {
        Allocator allocator = context.tableAllocator().child("standard input");
        try (Buffer buffer = context.allocator().allocate(BUFFER_BYTES)) {
            SpillFile spillFile = allocator.spillFile();
            byte[] bytes = new byte[BUFFER_BYTES];
            long size = 0;
            for (int count; (count = System.in.read(bytes)) >= 0; size += count) {
                context.executionContext().checkCancelled();
                Memory.copyFromArray(bytes, 0, buffer.getAddress(), count);
                long _ = spillFile.append(buffer.getAddress(), count);
            }
            return new SpooledFile(
                    location,
                    new FileStatus(FileStatus.Kind.FILE, size, Instant.now(), spillFile),
                    spillFile,
                    allocator);
        } catch (IOException | RuntimeException e) {
            allocator.close();
            throw e instanceof SheafException failure ? failure : FileExceptions.of("\"" + PATH + "\"", e);
        }
    }

    private record SpooledFile(Location getLocation, FileStatus getStatus, SpillFile spillFile, Allocator allocator)
            implements LocatedInputFile, RandomAccessInput {
        @Override
        public RandomAccessInput open() {
            return this;
        }

        @Override
        public void read(long position, ByteBuffer target) {
            int byteCount = target.remaining();
            try (Buffer buffer = allocator.allocate(byteCount)) {
                spillFile.read(position, buffer.getAddress(), byteCount);
                target.put(Memory.segment(buffer.getAddress(), byteCount).asByteBuffer());
            }
        }

        @Override
        public InputStream openStream() {
            return new BufferedInputStream(new InputStream() {
                private long position;

                @Override
                public int read(byte[] target, int offset, int length) {
                    int count = (int) Math.min(length, getSize() - position);
                    SpooledFile.this.read(position, ByteBuffer.wrap(target, offset, count));
                    position += count;
                    return count == 0 && length > 0 ? -1 : count;
                }

                @Override
                public int read() {
                    byte[] singleByte = new byte[1];
                    return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xFF;
                }
            });
        }

        @Override
        public void requireUnchanged() {}

        @Override
        public void close() {}
    }
}
