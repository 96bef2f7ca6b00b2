package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The shared start of a pipeline. Each worker opens its own operator chain. A chain claims morsels in ascending order
 * of {@link Batch#ordinal}, and each morsel is claimed by exactly one chain.
 *
 * @param morselCount the maximum useful number of workers
 */
public record Source(int morselCount, Supplier<Operator> operatorFactory) {
    /** Produces the batches of one morsel after another, for one worker. */
    public interface MorselReader {
        /** Returns the morsel's batch, or null if it has no rows. {@code arena} has just been reset. */
        @Nullable
        Batch read(int morsel, ArenaAllocator arena);
    }

    /** A source in which each morsel is one batch. {@code readerFactory} is called once for each worker. */
    public static Source of(
            int morselCount, ExecutionContext context, Allocator allocator, Supplier<MorselReader> readerFactory) {
        AtomicInteger nextIndex = new AtomicInteger();
        return new Source(morselCount, () -> {
            MorselReader reader = readerFactory.get();
            ArenaAllocator arena = allocator.region();
            return () -> {
                for (int morsel = nextIndex.getAndIncrement();
                        morsel < morselCount;
                        morsel = nextIndex.getAndIncrement()) {
                    context.startMorsel();
                    arena.reset();
                    Batch batch = reader.read(morsel, arena);
                    if (batch != null && batch.rowCount() > 0) {
                        return new Batch(batch.rowCount(), batch.columns(), morsel);
                    }
                }
                return null;
            };
        });
    }

    /** Reads {@code count} rows starting at row {@code from}. */
    public interface RangeReader {
        @Nullable
        Batch read(int from, int count, ArenaAllocator arena);
    }

    /** A source over {@code rowCount} rows that can be read in any order, a batch at a time. */
    public static Source ofRows(
            int rowCount, ExecutionContext context, Allocator allocator, Supplier<RangeReader> readerFactory) {
        int morselRowCount = context.getBatchRowCount();
        return of(Math.ceilDiv(rowCount, morselRowCount), context, allocator, () -> {
            RangeReader reader = readerFactory.get();
            return (morsel, arena) -> reader.read(
                    morsel * morselRowCount, Math.min(morselRowCount, rowCount - morsel * morselRowCount), arena);
        });
    }

    /** A source over rows that are in memory. */
    public static Source of(Batch batch, ExecutionContext context, Allocator allocator) {
        return ofRows(batch.rowCount(), context, allocator, () -> batch::slice);
    }

    /** This source with one more operator at the end of each chain. */
    public Source addOperator(UnaryOperator<Operator> decorator) {
        return new Source(morselCount, () -> decorator.apply(operatorFactory.get()));
    }
}
