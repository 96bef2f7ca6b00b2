package dev.sheaf.operators.sort;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.SpillTarget;
import dev.sheaf.operators.spill.BatchSpillFile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An external sort. Each worker writes sorted runs of blocks, and the first row of each block stays in memory.
 *
 * <p>There is no row-by-row merge. Each step reads the next blocks in order of their first rows and sorts them in
 * parallel. No unread row precedes the first row of the next block, so the rows before that row are final. The
 * remaining rows, at most one block per run, are carried over to the next step.
 */
public final class ExternalSorter implements SpillTarget {
    private static final long BLOCK_BYTES = 128 << 10;

    private final List<Symbol> inputSymbols;
    private final List<SortKey> keys;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final BatchSpillFile file;
    private final List<BatchSpillFile.SpilledBlock> blocks = new ArrayList<>();

    /** For each run, the first rows of its blocks. */
    private final List<Batch> firstRowsByRun = new ArrayList<>();

    private final ArenaAllocator firstRowArena;

    public ExternalSorter(
            List<Symbol> inputSymbols, List<SortKey> keys, ExecutionContext context, Allocator allocator) {
        this.inputSymbols = inputSymbols;
        this.keys = keys;
        this.context = context;
        this.allocator = allocator;
        file = new BatchSpillFile(Symbol.getTypes(inputSymbols), allocator);
        firstRowArena = allocator.region();
    }

    @Override
    public long getChunkBytes(long maxBytes) {
        return maxBytes;
    }

    @Override
    public void write(List<Batch> batches, long bytes) {
        try (Allocator runAllocator = allocator.child(allocator.owner())) {
            ArenaAllocator arena = runAllocator.region();
            Batch combinedBatch = Batch.concat(batches, arena);
            long permutationAddress = BatchSorter.sortRows(
                    combinedBatch, inputSymbols, keys, context.createSingleThreadedChild(), runAllocator);
            int blockRowCount =
                    Math.clamp(BLOCK_BYTES * combinedBatch.rowCount() / bytes, 1, context.getBatchRowCount());
            int count = Math.ceilDiv(combinedBatch.rowCount(), blockRowCount);
            long firstRowsAddress = SelectionVectors.allocate(count, arena);
            List<BatchSpillFile.SpilledBlock> writtenBlocks = file.write(count, block -> {
                context.checkCancelled();
                Memory.setInt(firstRowsAddress, block, Memory.getInt(permutationAddress, block * blockRowCount));
                return combinedBatch.select(
                        permutationAddress + 4L * block * blockRowCount,
                        Math.min(blockRowCount, combinedBatch.rowCount() - block * blockRowCount),
                        arena);
            });
            synchronized (this) {
                firstRowsByRun.add(
                        combinedBatch.select(firstRowsAddress, count, arena).copy(firstRowArena));
                blocks.addAll(writtenBlocks);
            }
        }
    }

    @Override
    public boolean hasSpilled() {
        return file.hasSpilled();
    }

    /** All the rows in order, once they have been written. */
    public Pipeline createMergePipeline() {
        return Pipeline.concatLazily(new RunMerger()::mergeNextBlocks, allocator);
    }

    private final class RunMerger {
        private final Batch firstRows = Batch.concat(firstRowsByRun, firstRowArena);
        private final long blockOrderAddress = BatchSorter.sortRows(firstRows, inputSymbols, keys, context, allocator);
        private final ArenaAllocator carryOverArena = allocator.region();
        private Batch carryOverRows = firstRows.slice(0, 0, firstRowArena);
        private int nextBlockIndex;

        @Nullable
        Pipeline mergeNextBlocks() {
            if (nextBlockIndex == blocks.size()) {
                return null;
            }
            Allocator stepAllocator = allocator.child(allocator.owner());
            Batch batch = context.drain(
                    createMergeInput(stepAllocator.child(stepAllocator.owner())),
                    new MaterializingSink(Symbol.getTypes(inputSymbols), context, stepAllocator));
            long permutationAddress = BatchSorter.sortRows(batch, inputSymbols, keys, context, stepAllocator);
            int outputRowCount = batch.rowCount();
            if (nextBlockIndex < blocks.size()) {
                do {
                    outputRowCount--;
                } while (Memory.getInt(permutationAddress, outputRowCount) != batch.rowCount() - 1);
                carryOverArena.reset();
                carryOverRows = batch.select(
                                permutationAddress + 4 * (outputRowCount + 1L),
                                batch.rowCount() - outputRowCount - 1,
                                carryOverArena)
                        .copy(carryOverArena);
            }
            return Pipeline.of(
                    SortOperator.ofPermutation(permutationAddress, outputRowCount, batch, context, stepAllocator),
                    stepAllocator);
        }

        /** Returns the carried-over rows, the next blocks, and finally the first row of the following block. */
        private Pipeline createMergeInput(Allocator inputAllocator) {
            List<BatchSpillFile.SpilledBlock> selectedBlocks = new ArrayList<>();
            for (long remainingBytes = allocator.budget();
                    nextBlockIndex < blocks.size()
                            && (remainingBytes > 0 || selectedBlocks.size() < firstRowsByRun.size()); ) {
                BatchSpillFile.SpilledBlock block = blocks.get(Memory.getInt(blockOrderAddress, nextBlockIndex++));
                remainingBytes -= MaterializingSink.estimatePeakBytes(
                        block.decodedBytes(), block.rowCount(), SortOperator.WORKING_BYTES_PER_ROW);
                selectedBlocks.add(block);
            }
            Batch boundaryRow = firstRows.select(
                    blockOrderAddress + 4L * nextBlockIndex,
                    nextBlockIndex < blocks.size() ? 1 : 0,
                    inputAllocator.region());
            return Pipeline.concat(Stream.of(
                            Source.of(carryOverRows, context, inputAllocator),
                            file.createSource(selectedBlocks, context, inputAllocator),
                            Source.of(boundaryRow, context, inputAllocator))
                    .map(source -> Pipeline.of(source, inputAllocator))
                    .toList());
        }
    }
}
