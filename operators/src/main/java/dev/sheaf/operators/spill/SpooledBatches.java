package dev.sheaf.operators.spill;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.SpillTarget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Spilled rows that keep their order, to be read any number of times. */
public final class SpooledBatches implements SpillTarget {
    private static final long CHUNK_BYTES = 1 << 20;

    private final BatchSpillFile file;
    private final List<BatchSpillFile.SpilledBlock> blocks = new ArrayList<>();

    public SpooledBatches(List<Type> types, Allocator allocator) {
        file = new BatchSpillFile(types, allocator);
    }

    @Override
    public long getChunkBytes(long maxBytes) {
        return Math.min(maxBytes, CHUNK_BYTES);
    }

    @Override
    public void write(List<Batch> batches, long bytes) {
        List<BatchSpillFile.SpilledBlock> writtenBlocks = file.write(batches.size(), batches::get);
        synchronized (this) {
            blocks.addAll(writtenBlocks);
        }
    }

    @Override
    public boolean hasSpilled() {
        return file.hasSpilled();
    }

    public synchronized Source read(ExecutionContext context, Allocator allocator) {
        return file.createSource(
                blocks.stream()
                        .sorted(Comparator.comparingLong(BatchSpillFile.SpilledBlock::ordinal))
                        .toList(),
                context,
                allocator);
    }
}
