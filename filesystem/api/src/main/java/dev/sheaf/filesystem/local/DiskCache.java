package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.RangeCache;
import dev.sheaf.filesystem.StorageSettings;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.UserPrincipal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RangeCache} in a directory that only this user can read, and that any number of processes may share.
 *
 * <p>An object is stored in sparse segment files, named by the hash of its identity and the segment's index. A segment
 * starts with one checksum for each of its blocks. A block counts only if its checksum matches, and all writers of a
 * block write the same bytes, so neither a crash nor a concurrent writer needs a lock. Only the creation of a segment
 * takes one: it adds the segment's full length to the total in the file {@code size}, after evicting the least
 * recently used segments.
 */
public final class DiskCache implements RangeCache {
    private static final int BLOCKS_PER_SEGMENT = 64;
    private static final int SEGMENT_BYTES = BLOCKS_PER_SEGMENT * BLOCK_BYTES;

    /** One page, so that blocks are aligned. */
    private static final int HEADER_BYTES = 4096;

    private static final int MAX_LOCK_WAIT_MILLIS = 200;
    private static final String SEGMENT_SUFFIX = ".segment";

    private final Path directory;
    private final StorageSettings settings;

    /** Creates a private subdirectory of {@code parentDirectory}. Throws if it exists and is not private. */
    public static RangeCache open(String parentDirectory, StorageSettings settings) throws IOException {
        return new DiskCache(parentDirectory, settings);
    }

    private DiskCache(String parentDirectory, StorageSettings settings) throws IOException {
        this.settings = settings;
        try {
            Path parent = Files.createDirectories(Path.of(parentDirectory)).toRealPath();
            Path probe = Files.createTempDirectory(parent, ".sheaf-");
            try {
                UserPrincipal user = Files.getOwner(probe);
                directory = parent.resolve("sheaf-cache-" + user.getName().replaceAll("\\W", "_"));
                createPrivateDirectory(probe, user);
            } finally {
                Files.deleteIfExists(probe);
            }
        } catch (IOException e) {
            throw LocalExceptions.translate(e);
        }
    }

    /** @param probe a new temporary directory, which is private */
    private void createPrivateDirectory(Path probe, UserPrincipal user) throws IOException {
        try {
            Files.move(probe, directory);
        } catch (FileSystemException exists) {
            boolean isPrivate = Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(user)
                    && (!LocalPermissions.isUnix(directory)
                            || Files.getPosixFilePermissions(directory).equals(Files.getPosixFilePermissions(probe)));
            if (!isPrivate) {
                throw new IOException(
                        "\"" + directory + "\" must be a directory that only its owner, this user, can access", exists);
            }
        }
    }

    @Override
    public CachedObject open(String identity, long size) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256")
                    .digest((size + " " + identity).getBytes(StandardCharsets.UTF_8));
            return new SegmentedObject(HexFormat.of().formatHex(hash, 0, 20), size);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private final class SegmentedObject implements CachedObject {
        private final String name;
        private final long size;

        /** The segments whose modification time this instance has set. */
        private final Set<Path> touchedSegments = ConcurrentHashMap.newKeySet();

        SegmentedObject(String name, long size) {
            this.name = name;
            this.size = size;
        }

        private Path getSegment(long position) {
            return directory.resolve(name + "-" + position / SEGMENT_BYTES + SEGMENT_SUFFIX);
        }

        /**
         * The checksum of the block at {@code offset} in {@code blocks}, which starts at the object's offset {@code start}.
         * It depends on the object and the position too, and is never 0, which marks a missing block.
         */
        private long computeChecksum(long start, ByteBuffer blocks, int offset) {
            CRC32C crc = new CRC32C();
            crc.update(blocks.slice(offset, Math.min(BLOCK_BYTES, blocks.limit() - offset)));
            return (long) (name.hashCode() + (int) ((start + offset) / BLOCK_BYTES)) << 33 | 1L << 32 | crc.getValue();
        }

        @Override
        public boolean contains(long start, long end) {
            for (long position = start - start % BLOCK_BYTES; position < end; ) {
                try (FileChannel channel = FileChannel.open(getSegment(position))) {
                    ByteBuffer checksums = readChecksums(channel);
                    for (long stop = Math.min(end, getSegmentEnd(position)); position < stop; position += BLOCK_BYTES) {
                        if (checksums.getLong(getChecksumOffset(position)) == 0) {
                            return false;
                        }
                    }
                } catch (IOException miss) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public void read(long start, ByteBuffer target) {
            long end = start + target.remaining();
            while (target.hasRemaining()) {
                Path segment = getSegment(end - target.remaining());
                try (FileChannel channel = FileChannel.open(segment)) {
                    if (!readSegment(channel, end, target)) {
                        return;
                    }
                    if (touchedSegments.add(segment)) {
                        Files.setLastModifiedTime(segment, FileTime.from(Instant.now()));
                    }
                } catch (IOException miss) {
                    return;
                }
            }
        }

        /** Reads up to {@code end} or the segment's end. Returns false at a missing or damaged block. */
        private boolean readSegment(FileChannel channel, long end, ByteBuffer target) throws IOException {
            ByteBuffer checksums = readChecksums(channel);
            long position = end - target.remaining();
            for (long stop = Math.min(end, getSegmentEnd(position));
                    position < stop;
                    position = end - target.remaining()) {
                int skippedBytes = (int) (position % BLOCK_BYTES);
                int wholeBlockBytes = skippedBytes > 0 ? 0 : (int) (stop - position) / BLOCK_BYTES * BLOCK_BYTES;
                long blockStart = position - skippedBytes;
                ByteBuffer blocks = wholeBlockBytes > 0
                        ? target.slice(target.position(), wholeBlockBytes)
                        : ByteBuffer.allocate((int) Math.min(BLOCK_BYTES, size - blockStart));
                readFully(channel, blocks, HEADER_BYTES + blockStart % SEGMENT_BYTES);
                int validBytes = countValidBytes(blockStart, blocks, checksums);
                if (wholeBlockBytes > 0) {
                    target.position(target.position() + validBytes);
                } else if (validBytes > 0) {
                    target.put(blocks.slice(skippedBytes, Math.min(target.remaining(), validBytes - skippedBytes)));
                }
                if (validBytes < blocks.limit()) {
                    return false;
                }
            }
            return true;
        }

        /** The length of the leading blocks whose checksums match. {@code blocks} starts at the offset {@code start}. */
        private int countValidBytes(long start, ByteBuffer blocks, ByteBuffer checksums) {
            for (int offset = 0; offset < blocks.limit(); offset += BLOCK_BYTES) {
                if (computeChecksum(start, blocks, offset) != checksums.getLong(getChecksumOffset(start + offset))) {
                    return offset;
                }
            }
            return blocks.limit();
        }

        @Override
        public void write(long start, byte[] bytes, int length) {
            for (long position = start; position < start + length; ) {
                Path segment = getSegment(position);
                long segmentBytes = Math.min(SEGMENT_BYTES, size - (position - position % SEGMENT_BYTES));
                try {
                    if (!Files.exists(segment) && !createSegment(segment, HEADER_BYTES + segmentBytes)) {
                        return;
                    }
                    long stop = Math.min(start + length, getSegmentEnd(position));
                    writeBlocks(
                            segment,
                            position,
                            ByteBuffer.wrap(bytes, (int) (position - start), (int) (stop - position))
                                    .slice());
                    position = stop;
                } catch (IOException notCached) {
                    return;
                }
            }
        }

        private void writeBlocks(Path segment, long position, ByteBuffer blocks) throws IOException {
            ByteBuffer checksums = ByteBuffer.allocate(BLOCKS_PER_SEGMENT * Long.BYTES);
            for (int offset = 0; offset < blocks.limit(); offset += BLOCK_BYTES) {
                checksums.putLong(computeChecksum(position, blocks, offset));
            }
            try (FileChannel channel = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                // A short write leaves a block whose checksum does not match.
                channel.write(blocks, HEADER_BYTES + position % SEGMENT_BYTES);
                channel.write(checksums.flip(), getChecksumOffset(position));
            }
        }
    }

    private static long getSegmentEnd(long position) {
        return position - position % SEGMENT_BYTES + SEGMENT_BYTES;
    }

    private static int getChecksumOffset(long position) {
        return (int) (position % SEGMENT_BYTES / BLOCK_BYTES) * Long.BYTES;
    }

    private static ByteBuffer readChecksums(FileChannel channel) throws IOException {
        ByteBuffer checksums = ByteBuffer.allocate(BLOCKS_PER_SEGMENT * Long.BYTES);
        readFully(channel, checksums, 0);
        return checksums;
    }

    private static void readFully(FileChannel channel, ByteBuffer target, long position) throws IOException {
        while (target.hasRemaining()) {
            if (channel.read(target, position + target.position()) < 0) {
                throw new EOFException();
            }
        }
    }

    /** Returns false if the segment does not fit, or another process holds the lock for too long. */
    private synchronized boolean createSegment(Path segment, long length) throws IOException {
        long capacity = settings.getCacheBytes();
        if (length > capacity) {
            return false;
        }
        try (LocalFileLock lock = acquireLock();
                FileChannel sizeFile = FileChannel.open(
                        directory.resolve("size"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            if (lock == null || Files.exists(segment)) {
                return lock != null;
            }
            ByteBuffer total = ByteBuffer.allocate(Long.BYTES);
            long totalBytes = sizeFile.read(total, 0) == Long.BYTES ? total.getLong(0) : -1;
            if (totalBytes < 0 || totalBytes > capacity - length) {
                totalBytes = evictSegments(Math.min(capacity - length, capacity - capacity / 10));
            }
            // The total grows first, so that a crash leaves it too high, which the next eviction corrects.
            sizeFile.write(total.clear().putLong(0, totalBytes + length), 0);
            try (FileChannel channel = FileChannel.open(
                    segment, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SPARSE)) {
                channel.write(ByteBuffer.allocate(1), length - 1);
            }
            return true;
        }
    }

    private @Nullable LocalFileLock acquireLock() throws IOException {
        Path lockFile = directory.resolve("cache.lock");
        if (!Files.exists(lockFile)) {
            try {
                Files.createFile(lockFile);
            } catch (FileAlreadyExistsException createdByAnother) {
                // Any process may create it.
            }
        }
        for (int waitMillis = 0; waitMillis < MAX_LOCK_WAIT_MILLIS; waitMillis++) {
            if (LocalFileLock.tryAcquire(lockFile) instanceof LocalFileLock lock) {
                return lock;
            }
            LockSupport.parkNanos(1_000_000);
        }
        return null;
    }

    /** Returns the total length of the remaining segments. */
    private long evictSegments(long targetBytes) throws IOException {
        Map<Path, BasicFileAttributes> segments = new HashMap<>();
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(directory, "*" + SEGMENT_SUFFIX)) {
            for (Path path : paths) {
                segments.put(path, Files.readAttributes(path, BasicFileAttributes.class));
            }
        }
        long totalBytes =
                segments.values().stream().mapToLong(BasicFileAttributes::size).sum();
        List<Map.Entry<Path, BasicFileAttributes>> oldestFirst = new ArrayList<>(segments.entrySet());
        oldestFirst.sort(Comparator.comparing(entry -> entry.getValue().lastModifiedTime()));
        for (int index = 0; totalBytes > targetBytes; index++) {
            Files.deleteIfExists(oldestFirst.get(index).getKey());
            totalBytes -= oldestFirst.get(index).getValue().size();
        }
        return totalBytes;
    }
}
