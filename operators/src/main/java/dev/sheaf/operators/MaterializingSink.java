package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Materializes its input as one batch of flat columns, in source order. It is the first step of joins, sorts and
 * windows.
 */
public final class MaterializingSink implements Sink<Batch> {
    /** The number of batches that one task copies into the result. */
    private static final int BATCHES_PER_TASK = 32;

    private final List<Type> types;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final Queue<LocalState> localStates = new ConcurrentLinkedQueue<>();
    private final AtomicLong totalRowCount = new AtomicLong();
    private @Nullable SpillTarget spillTarget;
    private int workingBytesPerRow;

    /** The bytes that a worker buffers before each spill write, or 0 while not spilling. */
    private volatile long chunkBytes;

    /** The result lives as long as {@code allocator}. */
    public MaterializingSink(List<Type> types, ExecutionContext context, Allocator allocator) {
        this.types = types;
        this.context = context;
        this.allocator = allocator;
    }

    /**
     * Spills all rows to {@code target} if they exceed the allocator's budget, in which case the result is empty.
     *
     * @param bytesPerRow the operator's working memory per row, excluding the row itself
     */
    public MaterializingSink enableSpilling(SpillTarget target, int bytesPerRow) {
        spillTarget = target;
        workingBytesPerRow = bytesPerRow;
        return this;
    }

    /** Spills all rows to {@code target} unconditionally. */
    public MaterializingSink forceSpilling(SpillTarget target) {
        spillTarget = target;
        startSpilling(target);
        return this;
    }

    /** Estimates the peak memory needed to materialize and then process rows that total {@code bytes}. */
    public static long estimatePeakBytes(long bytes, long rowCount, int workingBytesPerRow) {
        return bytes + Math.max(bytes, rowCount * workingBytesPerRow);
    }

    private void startSpilling(SpillTarget target) {
        chunkBytes = Math.max(1, target.getChunkBytes(allocator.budget() / context.getThreadCount()));
    }

    /** One worker's batches. Each column has a separate arena, freed as soon as that column has been concatenated. */
    private final class LocalState implements LocalSink {
        private final List<Batch> batches = new ArrayList<>();
        private final Allocator localAllocator = allocator.child(allocator.owner());
        private final List<ArenaAllocator> columnArenas =
                types.stream().map(_ -> localAllocator.region()).toList();
        private final ArenaAllocator heap = localAllocator.region();
        private long bufferedRowCount;

        @Override
        public void accept(Batch batch) {
            List<Column> copies = new ArrayList<>(types.size());
            for (int c = 0; c < types.size(); c++) {
                copies.add(Columns.copy(batch.getColumn(c), batch.rowCount(), columnArenas.get(c), heap));
            }
            batches.add(batch.withColumns(copies));
            bufferedRowCount += batch.rowCount();
            if (spillTarget == null) {
                return;
            }
            if (chunkBytes == 0
                    && estimatePeakBytes(
                                    allocator.usedBytes(),
                                    totalRowCount.addAndGet(batch.rowCount()),
                                    workingBytesPerRow)
                            > allocator.budget()) {
                startSpilling(spillTarget);
            }
            if (chunkBytes > 0
                    && estimatePeakBytes(getBufferedBytes(), bufferedRowCount, workingBytesPerRow) >= chunkBytes) {
                finish();
            }
        }

        private long getBufferedBytes() {
            return 1
                    + heap.getUsedBytes()
                    + columnArenas.stream()
                            .mapToLong(ArenaAllocator::getUsedBytes)
                            .sum();
        }

        @Override
        public void finish() {
            if (spillTarget != null && chunkBytes > 0 && !batches.isEmpty()) {
                spillTarget.write(batches, getBufferedBytes());
                batches.clear();
                bufferedRowCount = 0;
                columnArenas.forEach(ArenaAllocator::close);
                heap.close();
            }
        }
    }

    @Override
    public LocalSink createLocalSink() {
        LocalState localState = new LocalState();
        localStates.add(localState);
        return localState;
    }

    @Override
    public Batch finish() {
        List<Batch> batches = new ArrayList<>();
        localStates.forEach(localState -> batches.addAll(localState.batches));
        if (batches.size() == 1) {
            return batches.getFirst();
        }
        batches.sort(Comparator.comparingLong(Batch::ordinal));
        int[] startRows = new int[batches.size() + 1];
        for (int b = 0; b < batches.size(); b++) {
            startRows[b + 1] =
                    Columns.checkRowCount((long) startRows[b] + batches.get(b).rowCount());
        }
        ArenaAllocator arena = allocator.region();
        List<Column> columns = new ArrayList<>();
        for (int c = 0; c < types.size(); c++) {
            columns.add(
                    batches.isEmpty()
                            ? Columns.createNulls(types.get(c), 0, arena)
                            : concat(batches, c, startRows, arena));
            for (LocalState localState : localStates) {
                localState.columnArenas.get(c).close();
            }
        }
        return new Batch(startRows[batches.size()], columns, 0);
    }

    private Column.Flat concat(List<Batch> batches, int column, int[] startRows, ArenaAllocator arena) {
        List<Column.Flat> chunks =
                batches.stream().map(batch -> batch.getColumn(column).base()).toList();
        int[] rowCounts = batches.stream().mapToInt(Batch::rowCount).toArray();
        PhysicalType physicalType = types.get(column).layout();
        if (physicalType == PhysicalType.BIT || physicalType.isNested()) {
            return Columns.concat(chunks, rowCounts, arena);
        }
        long valuesAddress = arena.allocate(physicalType.getByteCount(startRows[rowCounts.length]));
        context.forEach(Math.ceilDiv(rowCounts.length, BATCHES_PER_TASK), taskIndex -> {
            for (int p = taskIndex * BATCHES_PER_TASK;
                    p < Math.min(rowCounts.length, (taskIndex + 1) * BATCHES_PER_TASK);
                    p++) {
                Memory.copy(
                        chunks.get(p).valuesAddress(),
                        valuesAddress + physicalType.getByteCount(startRows[p]),
                        physicalType.getByteCount(rowCounts[p]));
            }
        });
        long validityAddress = 0;
        if (chunks.stream().anyMatch(Column::mayHaveNulls)) {
            validityAddress = Bitmaps.allocate(startRows[rowCounts.length], arena);
            for (int p = 0; p < rowCounts.length; p++) {
                Bitmaps.copy(chunks.get(p).validityAddress(), 0, validityAddress, startRows[p], rowCounts[p]);
            }
        }
        return new Column.Flat(physicalType, valuesAddress, validityAddress);
    }
}
