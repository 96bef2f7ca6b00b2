package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Distributes the text of files in fixed-size chunks. Record boundaries are not speculated: the reader of a chunk
 * receives the partial last record of the previous chunk. Only finding that record is sequential; reading, indexing and
 * parsing are parallel.
 */
public final class TextSplitSource {
    public static final int CHUNK_BYTES = 128 << 10;

    /** A file, from an offset at which a record starts. */
    public record TextFileRange(TextFile file, long start) {}

    /**
     * @param previousTail supplies the partial record at the end of the previous chunk
     * @param nextTail receives the partial record at the end of this chunk
     */
    record TextSplit(
            int fileIndex,
            long ordinal,
            long offset,
            int size,
            boolean isLast,
            CompletableFuture<byte[]> previousTail,
            CompletableFuture<byte[]> nextTail) {}

    private final List<TextFileRange> fileRanges;
    private final int[] fileIndexes;
    private final int chunkBytes;
    private final boolean isSample;
    private final boolean usesOneSplitPerFile;
    private final AtomicInteger nextFileOrdinal = new AtomicInteger();
    private final SplitCursor sharedCursor = new SplitCursor();

    /**
     * @param fileIndexes the indexes in {@code fileRanges} of the files to read, in ascending order
     * @param isSample whether to read only the first records of each file
     */
    public TextSplitSource(List<TextFileRange> fileRanges, int[] fileIndexes, int chunkBytes, boolean isSample) {
        this.fileRanges = fileRanges;
        this.fileIndexes = fileIndexes;
        this.chunkBytes = chunkBytes;
        this.isSample = isSample;
        // A stream is read by one thread at a time, so with several files each is assigned to one worker.
        usesOneSplitPerFile = isSample
                || (fileIndexes.length > 1
                        && !IntStream.of(fileIndexes)
                                .allMatch(fileIndex -> getFile(fileIndex).isSeekable()));
    }

    /** Returns the maximum useful parallelism. */
    public int getMorselCount() {
        return usesOneSplitPerFile
                ? fileIndexes.length
                : (int) Math.min(
                        fileIndexes.length + estimateBytes(fileRanges, fileIndexes) / chunkBytes, Integer.MAX_VALUE);
    }

    static long estimateBytes(List<TextFileRange> fileRanges, int[] fileIndexes) {
        long byteCount = 0;
        for (int fileIndex : fileIndexes) {
            byteCount += fileRanges.get(fileIndex).file.estimateBytes();
        }
        return byteCount;
    }

    TextFile getFile(int fileIndex) {
        return fileRanges.get(fileIndex).file;
    }

    int getChunkBytes() {
        return chunkBytes;
    }

    boolean isSample() {
        return isSample;
    }

    /** Returns the cursor from which one worker claims its chunks. */
    SplitCursor getCursor() {
        return usesOneSplitPerFile ? new SplitCursor() : sharedCursor;
    }

    /** A read position that advances through the files. */
    final class SplitCursor {
        /** A shared stream is closed by the last of its workers, as the others may still need it. */
        private int referenceCount;

        private int fileOrdinal;
        private int fileIndex;
        private boolean isOpen;
        private long position;
        private long ordinal;
        private @Nullable InputStream stream;
        private byte[] buffer = {};
        private CompletableFuture<byte[]> tail = new CompletableFuture<>();

        /**
         * Returns the next split, or null at the end. For a non-seekable file, its bytes have already been read to
         * {@code targetAddress}.
         */
        synchronized @Nullable TextSplit nextSplit(long targetAddress) {
            if (!isOpen) {
                fileOrdinal = nextFileOrdinal.getAndIncrement();
                if (fileOrdinal >= fileIndexes.length) {
                    return null;
                }
                fileIndex = fileIndexes[fileOrdinal];
                isOpen = true;
                position = fileRanges.get(fileIndex).start;
                tail = CompletableFuture.completedFuture(new byte[0]);
            }
            TextFile file = getFile(fileIndex);
            int size = file.isSeekable()
                    ? Math.clamp(file.inputFile().getSize() - position, 0, chunkBytes)
                    : readChunk(file, targetAddress);
            boolean isLast =
                    file.isSeekable() ? position + size >= file.inputFile().getSize() : size < chunkBytes;
            TextSplit split = new TextSplit(
                    fileIndex,
                    usesOneSplitPerFile ? fileOrdinal : ordinal++,
                    position,
                    size,
                    isLast,
                    tail,
                    new CompletableFuture<>());
            position += size;
            tail = split.nextTail;
            if (isLast) {
                closeFile();
            }
            return split;
        }

        private int readChunk(TextFile file, long targetAddress) {
            try {
                if (stream == null) {
                    stream = file.open();
                    stream.skipNBytes(position);
                    buffer = buffer.length == 0 ? new byte[chunkBytes] : buffer;
                }
                int size = stream.readNBytes(buffer, 0, chunkBytes);
                Memory.copyFromArray(buffer, 0, targetAddress, size);
                return size;
            } catch (IOException | CorruptFileException e) {
                throw file.wrapException(e);
            }
        }

        /** Skips the remainder of the current file. */
        synchronized void closeFile() {
            isOpen = false;
            try (InputStream _ = stream) {
                stream = null;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        synchronized void retain() {
            referenceCount++;
        }

        synchronized void release() {
            if (--referenceCount == 0) {
                closeFile();
            }
        }
    }
}
