package dev.sheaf.operators.spill;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.SpillTarget;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Spilled rows, partitioned by the top bits of their key hashes so that a few partitions can be processed at a time.
 */
public final class PartitionedSpiller implements SpillTarget {
    private static final int PARTITION_BITS = 8;
    public static final int PARTITION_COUNT = 1 << PARTITION_BITS;

    /** The bytes partitioned at a time: large enough to amortize one read per block, and small enough for the cache. */
    private static final long CHUNK_BYTES = 8 << 20;

    private final List<Symbol> inputSymbols;
    private final List<? extends Expr> keyExpressions;
    private final KeyLayout keyLayout;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final BatchSpillFile file;
    private final List<List<BatchSpillFile.SpilledBlock>> blocks = Stream.<List<BatchSpillFile.SpilledBlock>>generate(
                    ArrayList::new)
            .limit(PARTITION_COUNT)
            .toList();
    private volatile boolean hasNullKey;

    /** Equal keys of the same types go to the same partition, in any instance. */
    public PartitionedSpiller(
            List<Symbol> inputSymbols,
            List<? extends Expr> keyExpressions,
            ExecutionContext context,
            Allocator allocator) {
        this(
                inputSymbols,
                keyExpressions,
                new KeyLayout(keyExpressions.stream()
                        .map(key -> new KeyField(key.type().layout(), true, null))
                        .toList()),
                context,
                allocator);
    }

    public PartitionedSpiller(
            List<Symbol> inputSymbols,
            List<? extends Expr> keyExpressions,
            KeyLayout keyLayout,
            ExecutionContext context,
            Allocator allocator) {
        this.inputSymbols = inputSymbols;
        this.keyExpressions = keyExpressions;
        this.keyLayout = keyLayout;
        this.context = context;
        this.allocator = allocator;
        file = new BatchSpillFile(Symbol.getTypes(inputSymbols), allocator);
    }

    /** The partition of a hash. */
    public static int getPartition(long hash) {
        return (int) (hash >>> (Long.SIZE - PARTITION_BITS));
    }

    @Override
    public long getChunkBytes(long maxBytes) {
        return Math.min(maxBytes / 4, CHUNK_BYTES);
    }

    @Override
    public void write(List<Batch> batches, long bytes) {
        int batchesPerChunk = Math.ceilDiv(batches.size(), (int) Math.max(1, bytes / (CHUNK_BYTES / 2)));
        batchesPerChunk = bytes < 2 * CHUNK_BYTES ? batches.size() : batchesPerChunk;
        for (int from = 0; from < batches.size(); from += batchesPerChunk) {
            context.checkCancelled();
            try (Allocator chunkAllocator = allocator.child(allocator.owner())) {
                partitionAndWrite(
                        batches.subList(from, Math.min(from + batchesPerChunk, batches.size())), chunkAllocator);
            }
        }
    }

    private void partitionAndWrite(List<Batch> batches, Allocator chunkAllocator) {
        ArenaAllocator arena = chunkAllocator.region();
        Batch combinedBatch = Batch.concat(batches, arena);
        long partitionsAddress = computePartitions(combinedBatch, chunkAllocator);
        int[] ends = new int[PARTITION_COUNT + 1];
        for (int row = 0; row < combinedBatch.rowCount(); row++) {
            ends[(Memory.getByte(partitionsAddress, row) & 0xFF) + 1]++;
        }
        int[] nonEmptyPartitions =
                IntStream.range(0, PARTITION_COUNT).filter(p -> ends[p + 1] > 0).toArray();
        Arrays.parallelPrefix(ends, Integer::sum);
        int[] starts = ends.clone();
        long permutationAddress = SelectionVectors.allocate(combinedBatch.rowCount(), arena);
        for (int row = 0; row < combinedBatch.rowCount(); row++) {
            Memory.setInt(permutationAddress, ends[Memory.getByte(partitionsAddress, row) & 0xFF]++, row);
        }
        List<BatchSpillFile.SpilledBlock> writtenBlocks = file.write(
                nonEmptyPartitions.length,
                i -> combinedBatch.select(
                        permutationAddress + 4L * starts[nonEmptyPartitions[i]],
                        ends[nonEmptyPartitions[i]] - starts[nonEmptyPartitions[i]],
                        arena));
        synchronized (this) {
            for (int i = 0; i < nonEmptyPartitions.length; i++) {
                blocks.get(nonEmptyPartitions[i]).add(writtenBlocks.get(i));
            }
        }
    }

    /** A byte for each row. */
    private long computePartitions(Batch combinedBatch, Allocator chunkAllocator) {
        long partitionsAddress =
                chunkAllocator.allocate(combinedBatch.rowCount()).getAddress();
        ExpressionExecutor evaluator = new ExpressionExecutor(keyExpressions, inputSymbols, chunkAllocator);
        ArenaAllocator scratch = chunkAllocator.region();
        for (int from = 0; from < combinedBatch.rowCount(); from += Batch.DEFAULT_ROW_COUNT) {
            scratch.reset();
            int rowCount = Math.min(Batch.DEFAULT_ROW_COUNT, combinedBatch.rowCount() - from);
            List<Column> columns = evaluator.evaluate(combinedBatch.slice(from, rowCount, scratch), scratch);
            long validityAddress = Columns.getValidity(columns.getFirst(), rowCount, scratch);
            if (validityAddress != 0 && Bitmaps.countSetBits(validityAddress, rowCount) < rowCount) {
                hasNullKey = true;
            }
            long hashesAddress =
                    keyLayout.hash(keyLayout.encode(columns, rowCount, scratch), keyLayout.bytes(), rowCount, scratch);
            for (int row = 0; row < rowCount; row++) {
                Memory.setByte(partitionsAddress, from + row, (byte) getPartition(Memory.getLong(hashesAddress, row)));
            }
        }
        return partitionsAddress;
    }

    @Override
    public boolean hasSpilled() {
        return file.hasSpilled();
    }

    /** Whether the first key was null in any row. */
    public boolean hasNullKey() {
        return hasNullKey;
    }

    /** The partitions from {@code from} up to {@code to}. */
    public record PartitionRange(int from, int to) {}

    /** Makes the pipeline of some partitions, with memory that is freed once it has run. */
    public interface PartitionPipelineFactory {
        Pipeline create(PartitionRange range, Allocator rangeAllocator);
    }

    /**
     * Processes ranges of partitions sequentially. Each range has as many partitions as fit in memory, and at least
     * one.
     *
     * @param workingBytesPerRow the working memory per row, excluding the row itself
     */
    public Pipeline processPartitions(int workingBytesPerRow, PartitionPipelineFactory factory) {
        AtomicInteger nextPartition = new AtomicInteger();
        return Pipeline.concatLazily(
                () -> {
                    int from = nextPartition.get();
                    long remainingBytes = allocator.budget();
                    for (int to = from; to < PARTITION_COUNT; to++) {
                        for (BatchSpillFile.SpilledBlock block : blocks.get(to)) {
                            remainingBytes -= MaterializingSink.estimatePeakBytes(
                                    block.decodedBytes(), block.rowCount(), workingBytesPerRow);
                        }
                        if (remainingBytes < 0 && to > from) {
                            break;
                        }
                        nextPartition.incrementAndGet();
                    }
                    if (from == PARTITION_COUNT) {
                        return null;
                    }
                    Allocator rangeAllocator = allocator.child(allocator.owner());
                    return factory.create(new PartitionRange(from, nextPartition.get()), rangeAllocator)
                            .withAllocator(rangeAllocator);
                },
                allocator);
    }

    /** Some partitions' rows, once all have been written. */
    public Pipeline read(PartitionRange range, Allocator parent) {
        Allocator readAllocator = parent.child(parent.owner());
        return Pipeline.of(
                file.createSource(
                        blocks.subList(range.from, range.to).stream()
                                .flatMap(List::stream)
                                .toList(),
                        context,
                        readAllocator),
                readAllocator);
    }

    /** Reads some partitions into one batch, which lasts as long as {@code allocator}. */
    public Batch collectRows(PartitionRange range, Allocator allocator) {
        return context.drain(
                read(range, allocator), new MaterializingSink(Symbol.getTypes(inputSymbols), context, allocator));
    }

    /** Gives one partition's rows to {@code reader}, on this thread. */
    public void forEach(int partition, ArenaAllocator scratch, Consumer<Batch> reader) {
        for (BatchSpillFile.SpilledBlock block : blocks.get(partition)) {
            context.checkCancelled();
            scratch.reset();
            reader.accept(file.read(block, scratch));
        }
    }
}
