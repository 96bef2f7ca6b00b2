package dev.sheaf.operators.spill;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.SpillFile;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Batches in a spill file, which is created on the first write. Thread-safe. */
public final class BatchSpillFile {
    private static final int WRITE_BYTES = 256 << 10;

    /**
     * A batch in the file.
     *
     * @param decodedBytes its size in memory
     */
    public record SpilledBlock(long position, long serializedBytes, long decodedBytes, int rowCount, long ordinal) {}

    private final List<Type> types;
    private final Allocator allocator;
    private @Nullable SpillFile file;

    /** The file lasts as long as {@code allocator}. */
    public BatchSpillFile(List<Type> types, Allocator allocator) {
        this.types = types;
        this.allocator = allocator;
    }

    private synchronized SpillFile getOrCreateFile() {
        file = file != null ? file : allocator.spillFile();
        return file;
    }

    public synchronized boolean hasSpilled() {
        return file != null;
    }

    /** Writes {@code count} batches, in any column encoding, and returns the block of each. */
    public List<SpilledBlock> write(int count, IntFunction<Batch> batches) {
        List<SpilledBlock> blocks = new ArrayList<>();
        try (Allocator writeAllocator = allocator.child(allocator.owner())) {
            GrowableBuffer buffer = new GrowableBuffer(writeAllocator);
            ArenaAllocator scratch = writeAllocator.region();
            while (blocks.size() < count) {
                List<SpilledBlock> bufferedBlocks = new ArrayList<>();
                for (buffer.clear(); blocks.size() + bufferedBlocks.size() < count && buffer.size() < WRITE_BYTES; ) {
                    Batch batch = batches.apply(blocks.size() + bufferedBlocks.size());
                    long position = buffer.size();
                    long decodedBytes = BatchSerde.encode(batch, buffer, scratch);
                    bufferedBlocks.add(new SpilledBlock(
                            position, buffer.size() - position, decodedBytes, batch.rowCount(), batch.ordinal()));
                }
                long start = getOrCreateFile().append(buffer.getAddress(), buffer.size());
                bufferedBlocks.forEach(block -> blocks.add(new SpilledBlock(
                        start + block.position,
                        block.serializedBytes,
                        block.decodedBytes,
                        block.rowCount,
                        block.ordinal)));
            }
        }
        return blocks;
    }

    public Batch read(SpilledBlock block, ArenaAllocator arena) {
        long serializedAddress = arena.allocate(block.serializedBytes);
        getOrCreateFile().read(block.position, serializedAddress, block.serializedBytes);
        try {
            return new Batch(
                    block.rowCount,
                    BatchSerde.decode(types, serializedAddress, block.serializedBytes, arena)
                            .columns(),
                    block.ordinal);
        } catch (SheafException e) {
            if (e.code() != SheafException.Code.FILE) {
                throw e;
            }
            throw new SheafException(
                    SheafException.Code.FILE,
                    allocator.owner() + " cannot decode the block at offset " + block.position + " of its spill file: "
                            + e.getMessage(),
                    e);
        }
    }

    /** The blocks' rows, in order. */
    public Source createSource(List<SpilledBlock> blocks, ExecutionContext context, Allocator readAllocator) {
        return Source.of(blocks.size(), context, readAllocator, () -> (index, arena) -> read(blocks.get(index), arena));
    }
}
