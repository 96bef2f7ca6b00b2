package dev.sheaf.connector.file.arrow;

import dev.sheaf.columnar.arrow.ArrowArrayImporter;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.compression.ZstdCodec;
import io.airlift.compress.v3.lz4.Lz4FrameDecompressor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Lazily reads the buffers of one file's record batches. Not thread-safe. */
record ArrowIpcBufferReader(LocatedInputFile inputFile, RandomAccessInput input, LongAdder bytesRead) {
    /** Returns an importer for each of {@code fields}. Buffers are allocated in {@code arena}. */
    List<ArrowArrayImporter> createImporters(
            ArrowIpcMetadata.IpcMessage message,
            List<org.apache.arrow.vector.types.pojo.Field> fields,
            ArenaAllocator arena) {
        RecordBatch batch = message.parseRecordBatch();
        int codec = batch.compression() == null ? -1 : batch.compression().codec();
        Iterator<ArrowFieldNode> nodes = IntStream.range(0, batch.nodesLength())
                .mapToObj(n -> new ArrowFieldNode(
                        batch.nodes(n).length(), batch.nodes(n).nullCount()))
                .iterator();
        Iterator<Long> variadicBufferCounts = IntStream.range(0, batch.variadicBufferCountsLength())
                .mapToObj(batch::variadicBufferCounts)
                .iterator();
        Map<Integer, MemorySegment> loaded = new HashMap<>();
        Iterator<Supplier<MemorySegment>> buffers = IntStream.range(0, batch.buffersLength())
                .<Supplier<MemorySegment>>mapToObj(b -> () -> loaded.computeIfAbsent(
                        b,
                        _ -> loadBuffer(
                                message.bodyOffset() + batch.buffers(b).offset(),
                                batch.buffers(b).length(),
                                codec,
                                arena)))
                .iterator();
        List<ArrowArrayImporter> importers = fields.stream()
                .map(field -> ArrowArrayImporter.consumeField(field, nodes, buffers, variadicBufferCounts))
                .toList();
        // Before metadata version 5, a union had one more buffer.
        CorruptFileException.require(
                !nodes.hasNext() && !buffers.hasNext(),
                "the batch at offset %d has %d nodes and %d buffers, which is more than its schema needs",
                message.bodyOffset(),
                batch.nodesLength(),
                batch.buffersLength());
        return importers;
    }

    /** With compression, a buffer starts with its uncompressed length, or with -1 if it is stored uncompressed. */
    private MemorySegment loadBuffer(long offset, long byteCount, int codec, ArenaAllocator arena) {
        CorruptFileException.require(
                offset >= 0 && byteCount >= 0 && byteCount <= Math.min(inputFile.getSize() - offset, Integer.MAX_VALUE),
                "the buffer at offset %d with length %d exceeds the file size %d or the limit of 2 GB",
                offset,
                byteCount,
                inputFile.getSize());
        MemorySegment rawBuffer = Memory.segment(arena.allocate(byteCount), byteCount);
        bytesRead.add(byteCount);
        try {
            input.read(offset, rawBuffer.asByteBuffer());
        } catch (IOException e) {
            throw FileExceptions.of("\"" + inputFile.getName() + "\"", e);
        }
        if (codec < 0 || byteCount == 0) {
            return rawBuffer;
        }
        long uncompressedSize = rawBuffer.get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
        MemorySegment body = rawBuffer.asSlice(Long.BYTES);
        if (uncompressedSize == -1 || uncompressedSize == 0) {
            return uncompressedSize == 0 ? body.asSlice(0, 0) : body;
        }
        CorruptFileException.require(
                uncompressedSize > 0 && uncompressedSize <= Integer.MAX_VALUE,
                "the buffer at offset %d has the uncompressed length %d, which is negative or exceeds 2 GB",
                offset,
                uncompressedSize);
        MemorySegment decompressed = Memory.segment(arena.allocate(uncompressedSize), uncompressedSize);
        long decompressedSize = codec == CompressionType.ZSTD
                ? ZstdCodec.decompress(body.address(), body.byteSize(), decompressed.address(), uncompressedSize)
                : Lz4FrameDecompressor.create().decompress(body, decompressed);
        CorruptFileException.require(
                decompressedSize == uncompressedSize,
                "the buffer at offset %d with length %d does not decompress to its stated length %d",
                offset,
                byteCount,
                uncompressedSize);
        return decompressed;
    }
}
