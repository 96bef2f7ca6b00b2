package dev.sheaf.filesystem;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * Coalesces small nearby ranges into one read, which is issued when the first of them is requested. Reads are
 * synchronized.
 */
public final class CoalescingInput implements RandomAccessInput {
    /** A larger range gets its own request, and may be needed only in part. */
    private static final int MAX_COALESCED_RANGE_BYTES = 64 << 10;

    private static final int MAX_GAP_BYTES = 8 << 10;
    private static final int MAX_REQUEST_BYTES = 1 << 20;

    public record ByteRange(long start, long end) {
        public long getLength() {
            return end - start;
        }

        public static long sumLengths(List<ByteRange> ranges) {
            return ranges.stream().mapToLong(ByteRange::getLength).sum();
        }
    }

    private final RandomAccessInput file;
    private final ArenaAllocator arena;
    private final LongConsumer bytesReadListener;
    private final NavigableMap<Long, ByteRange> requests = new TreeMap<>();
    private final Map<ByteRange, ByteBuffer> fetchedBuffers = new HashMap<>();

    /** @param bytesReadListener receives the size of each read from {@code file} */
    public CoalescingInput(RandomAccessInput file, ArenaAllocator arena, LongConsumer bytesReadListener) {
        this.file = file;
        this.arena = arena;
        this.bytesReadListener = bytesReadListener;
    }

    /** Sets the ranges that the next reads are likely to fall in, and discards the earlier ones. */
    public void planReads(List<ByteRange> ranges) {
        requests.clear();
        fetchedBuffers.clear();
        arena.reset();
        List<ByteRange> smallRanges = new ArrayList<>(ranges);
        smallRanges.removeIf(range -> range.end - range.start > MAX_COALESCED_RANGE_BYTES);
        smallRanges.sort(Comparator.comparingLong(ByteRange::start));
        ByteRange request = null;
        for (ByteRange range : smallRanges) {
            if (request != null
                    && range.start - request.end <= MAX_GAP_BYTES
                    && range.end - request.start <= MAX_REQUEST_BYTES) {
                request = new ByteRange(request.start, Math.max(request.end, range.end));
                requests.put(request.start, request);
            } else {
                request = range;
            }
        }
    }

    @Override
    public synchronized void read(long position, ByteBuffer target) throws IOException {
        Map.Entry<Long, ByteRange> floorEntry = requests.floorEntry(position);
        if (floorEntry == null || position + target.remaining() > floorEntry.getValue().end) {
            fetch(position, target);
            return;
        }
        ByteRange request = floorEntry.getValue();
        ByteBuffer buffer = fetchedBuffers.get(request);
        if (buffer == null) {
            long size = request.end - request.start;
            buffer = Memory.segment(arena.allocate(size), size).asByteBuffer();
            fetch(request.start, buffer);
            fetchedBuffers.put(request, buffer);
        }
        target.put(buffer.slice((int) (position - request.start), target.remaining()));
    }

    @Override
    public long findAddress(long position, int byteCount) throws IOException {
        long address = file.findAddress(position, byteCount);
        if (address != 0) {
            synchronized (this) {
                bytesReadListener.accept(byteCount);
            }
        }
        return address;
    }

    @Override
    public boolean shouldReadIndex(long offset) {
        return file.shouldReadIndex(offset);
    }

    @Override
    public long getReadAheadLimit(long position) {
        return file.getReadAheadLimit(position);
    }

    private void fetch(long position, ByteBuffer target) throws IOException {
        bytesReadListener.accept(target.remaining());
        file.read(position, target);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
