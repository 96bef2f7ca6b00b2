package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.ExecutionContext;
import java.util.Arrays;

/** Fills a bit set on many threads without atomics: each sets bits in a copy of its own, and the copies are ORed. */
final class ParallelBitmapBuilder {
    /** All the copies together take at most this many words for each row. */
    private static final int WORDS_PER_ROW = 4;

    /** Sets the bits for some rows. */
    interface BitmapFiller {
        void fill(long wordsAddress, int from, int to);
    }

    private ParallelBitmapBuilder() {}

    /** The address of {@code wordCount} 64-bit words. */
    static long build(int wordCount, int rowCount, BitmapFiller filler, ExecutionContext context, Allocator allocator) {
        int maxCopyCount = Math.min(context.getThreadCount(), TaskRunner.computeRangeCount(rowCount));
        Buffer[] copies = new Buffer[Math.clamp((long) WORDS_PER_ROW * rowCount / wordCount, 1, maxCopyCount)];
        context.forEachRange(rowCount, copies.length, (copy, from, to) -> {
            copies[copy] = allocator.allocateZeroed(8L * wordCount);
            for (int start = from; start < to; start += Batch.DEFAULT_ROW_COUNT) {
                context.checkCancelled();
                filler.fill(copies[copy].getAddress(), start, Math.min(to, start + Batch.DEFAULT_ROW_COUNT));
            }
        });
        long resultAddress = copies[0].getAddress();
        if (copies.length > 1) {
            context.forEachRange(wordCount, (_, from, to) -> {
                for (int copy = 1; copy < copies.length; copy++) {
                    orInto(copies[copy].getAddress(), resultAddress, from, to);
                }
            });
            Arrays.stream(copies).skip(1).forEach(Buffer::close);
        }
        return resultAddress;
    }

    private static void orInto(long sourceAddress, long targetAddress, int from, int to) {
        for (int w = from; w < to; w++) {
            Memory.setLong(targetAddress, w, Memory.getLong(targetAddress, w) | Memory.getLong(sourceAddress, w));
        }
    }
}
