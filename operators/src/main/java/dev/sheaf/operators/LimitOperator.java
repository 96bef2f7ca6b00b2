package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import org.jspecify.annotations.Nullable;

/** Skips {@code offset} rows of an ordered input, then returns at most {@code count} rows. */
public final class LimitOperator implements Operator {
    private final Operator input;
    private final ArenaAllocator arena;
    private long remainingOffset;
    private long remainingLimit;

    public LimitOperator(Operator input, long offset, long count, Allocator allocator) {
        this.input = input;
        this.remainingOffset = offset;
        this.remainingLimit = count;
        this.arena = allocator.region();
    }

    @Override
    public @Nullable Batch next() {
        for (Batch batch; remainingLimit > 0 && (batch = input.next()) != null; ) {
            int skippedRowCount = (int) Math.min(remainingOffset, batch.rowCount());
            int count = (int) Math.min(remainingLimit, batch.rowCount() - skippedRowCount);
            remainingOffset -= skippedRowCount;
            remainingLimit -= count;
            if (count > 0) {
                arena.reset();
                return batch.slice(skippedRowCount, count, arena);
            }
        }
        return null;
    }

    @Override
    public void close() {
        input.close();
    }
}
