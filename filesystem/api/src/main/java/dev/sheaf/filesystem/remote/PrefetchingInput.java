package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CoalescingInput.ByteRange;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.RangeCache;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Serves reads of a remote file from planned ranges, which are fetched in few, concurrent requests. A read outside the
 * plan is a request of its own. Planning is not concurrent with reading; reads of different ranges may be concurrent.
 */
public final class PrefetchingInput implements RandomAccessInput {
    /** A part of a planned range, and the request that contains it. */
    private record Piece(long end, RangeBlock block) {}

    private final RemoteInputFile file;
    private final Allocator allocator;
    private final NavigableMap<Long, Piece> piecesByStart = new TreeMap<>();
    private final List<RangeBlock> blocks = new ArrayList<>();
    private boolean closed;

    /** @param parentAllocator for the fetched bytes; closing it cancels the requests */
    public PrefetchingInput(RemoteInputFile file, Allocator parentAllocator) {
        this.file = file;
        allocator = parentAllocator.child("prefetching");
        allocator.setCloseListener(this::cancelRequests);
    }

    /** One request's bytes. */
    private final class RangeBlock {
        private final long start;
        private final long end;

        /** The blocks that are requested when this one is first read. */
        private List<RangeBlock> companions = List.of();

        /** The block that is freed when this one is first read. */
        private @Nullable RangeBlock obsoleteBlock;

        /** Whether this is the {@link #obsoleteBlock} of another. */
        private boolean isFreedEarly;

        private @Nullable Buffer buffer;
        private @Nullable RangeRead read;
        private boolean isRead;

        RangeBlock(long start, long end) {
            this.start = start;
            this.end = end;
            blocks.add(this);
        }

        RangeRead startFetch() throws IOException {
            if (read == null) {
                buffer = allocator.allocate(end - start);
                read = new RangeRead(file, start, getBytes(start, end));
            }
            return read;
        }

        long getAddress(long position) {
            return Objects.requireNonNull(buffer).getAddress() + position - start;
        }

        ByteBuffer getBytes(long from, long to) {
            return Memory.segment(getAddress(from), to - from).asByteBuffer();
        }

        void free() {
            if (read != null) {
                read.cancel();
                Objects.requireNonNull(buffer).close();
                read = null;
            }
        }
    }

    /** Whether {@code range} is likely to be in the disk cache. */
    public boolean isCached(ByteRange range) throws IOException {
        return file.findCachedObject() instanceof RangeCache.CachedObject object
                && object.contains(range.start(), range.end());
    }

    /**
     * Plans {@code ranges} to be fetched together, when the first is read or passed to {@link #startBatch}.
     *
     * @param requests cover the ranges, as those of {@link RangeCoalescer} do
     */
    public synchronized void planBatch(List<ByteRange> ranges, List<ByteRange> requests) {
        List<RangeBlock> batch = requests.stream()
                .map(request -> new RangeBlock(request.start(), request.end()))
                .toList();
        batch.forEach(block -> block.companions = batch);
        int blockIndex = 0;
        for (ByteRange range : RangeCoalescer.mergeOverlaps(ranges)) {
            for (long start = range.start(), end; start < range.end(); start = end) {
                while (batch.get(blockIndex).end <= start) {
                    blockIndex++;
                }
                end = Math.min(range.end(), batch.get(blockIndex).end);
                piecesByStart.put(start, new Piece(end, batch.get(blockIndex)));
            }
        }
    }

    /** Starts the requests of the batch that contains {@code position}, if any does. */
    public void startBatch(long position) throws IOException {
        if (findPiece(position) instanceof Piece piece) {
            var _ = requestBlock(piece.block);
        }
    }

    public boolean isPlanned(long position) {
        return findPiece(position) != null;
    }

    private @Nullable Piece findPiece(long position) {
        Map.Entry<Long, Piece> entry = piecesByStart.floorEntry(position);
        return entry == null || position >= entry.getValue().end ? null : entry.getValue();
    }

    @Override
    public long getReadAheadLimit(long position) {
        return findPiece(position) instanceof Piece piece ? piece.end : Long.MAX_VALUE;
    }

    /** Plans {@code range} to be requested block by block as it is read, one block ahead. Passed blocks are freed. */
    public void planSequence(ByteRange range, int blockBytes) {
        planSequence(range, blockBytes, blockBytes, 1);
    }

    /** Blocks double in size up to {@code maxBlockBytes}, and the read-ahead grows up to {@code maxDepth} blocks. */
    synchronized void planSequence(ByteRange range, int firstBlockBytes, int maxBlockBytes, int maxDepth) {
        List<RangeBlock> sequence = new ArrayList<>();
        for (long start = range.start(), size = firstBlockBytes;
                start < range.end();
                start += size, size = Math.min(2 * size, maxBlockBytes)) {
            sequence.add(new RangeBlock(start, Math.min(range.end(), start + size)));
            piecesByStart.put(start, new Piece(sequence.getLast().end, sequence.getLast()));
        }
        for (int index = 0; index < sequence.size(); index++) {
            RangeBlock block = sequence.get(index);
            block.companions =
                    sequence.subList(index, Math.min(sequence.size(), index + 1 + Math.min(index, maxDepth)));
            // The previous block stays, because a reader returns to a dictionary after reading the next page's header.
            block.obsoleteBlock = index < 2 ? null : sequence.get(index - 2);
            block.isFreedEarly = index + 2 < sequence.size();
        }
    }

    @Override
    public void read(long start, ByteBuffer target) throws IOException {
        long end = start + target.remaining();
        for (long position = start; position < end; position = end - target.remaining()) {
            Piece piece = findPiece(position);
            if (piece == null) {
                new RangeRead(file, position, target).await();
                target.position(target.limit());
                return;
            }

            requestBlock(piece.block).await();
            copyBytes(piece.block, position, Math.min(end, piece.end), target);
        }
    }

    @Override
    public long findAddress(long position, int byteCount) throws IOException {
        Piece piece = findPiece(position);
        if (piece == null || piece.block.isFreedEarly || position + byteCount > piece.end) {
            return 0;
        }
        requestBlock(piece.block).await();
        return piece.block.getAddress(position);
    }

    private synchronized RangeRead requestBlock(RangeBlock block) throws IOException {
        requireOpen();
        if (!block.isRead) {
            block.isRead = true;
            if (block.obsoleteBlock != null) {
                block.obsoleteBlock.free();
            }
            for (RangeBlock companion : block.companions) {
                companion.startFetch();
            }
        }
        return block.startFetch();
    }

    private synchronized void copyBytes(RangeBlock block, long from, long to, ByteBuffer target) throws IOException {
        requireOpen();
        CorruptFileException.require(block.read != null, "column chunks overlap at offset %d", from);
        target.put(block.getBytes(from, to));
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    private synchronized void cancelRequests() {
        closed = true;
        blocks.forEach(RangeBlock::free);
    }

    @Override
    public void close() {
        allocator.close();
    }
}
