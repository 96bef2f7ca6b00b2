package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/** Decodes BYTE_STREAM_SPLIT by transposing blocks of eight values by eight streams. */
final class ByteStreamSplitDecoder {
    private ByteStreamSplitDecoder() {}

    /**
     * Returns the address of the contiguous values. A word may overwrite the start of the next value, so the streams
     * are processed from last to first.
     */
    static long interleave(long streamsAddress, int width, int count, ArenaAllocator arena) {
        long valuesAddress = arena.allocate((count + 8L) * width);
        for (int firstStream = (width - 1) & -8; firstStream >= 0; firstStream -= 8) {
            transpose(
                    streamsAddress + (long) firstStream * count,
                    Math.min(width - firstStream, 8) - 1,
                    count,
                    valuesAddress + firstStream,
                    width);
        }
        return valuesAddress;
    }

    /** The bits of {@code a} under the mask, and those of {@code b} above them. */
    private static long interleaveEven(long a, long b, long mask, int shift) {
        return (a & mask) | (b & mask) << shift;
    }

    private static long interleaveOdd(long a, long b, long mask, int shift) {
        return (a >>> shift & mask) | (b & ~mask);
    }

    private static void transpose(long streamsAddress, int lastStream, int count, long valuesAddress, int width) {
        long byteMask = 0x00FF_00FF_00FF_00FFL;
        long shortMask = 0x0000_FFFF_0000_FFFFL;
        long intMask = 0xFFFF_FFFFL;
        for (int i = 0; i < count; i += 8) {
            long s0 = Memory.readLong(streamsAddress, i);
            long s1 = Memory.readLong(streamsAddress, i + Math.min(1, lastStream) * count);
            long s2 = Memory.readLong(streamsAddress, i + Math.min(2, lastStream) * count);
            long s3 = Memory.readLong(streamsAddress, i + Math.min(3, lastStream) * count);
            long s4 = Memory.readLong(streamsAddress, i + Math.min(4, lastStream) * count);
            long s5 = Memory.readLong(streamsAddress, i + Math.min(5, lastStream) * count);
            long s6 = Memory.readLong(streamsAddress, i + Math.min(6, lastStream) * count);
            long s7 = Memory.readLong(streamsAddress, i + lastStream * count);
            long e0 = interleaveEven(s0, s1, byteMask, 8);
            long e1 = interleaveEven(s2, s3, byteMask, 8);
            long e2 = interleaveEven(s4, s5, byteMask, 8);
            long e3 = interleaveEven(s6, s7, byteMask, 8);
            long o0 = interleaveOdd(s0, s1, byteMask, 8);
            long o1 = interleaveOdd(s2, s3, byteMask, 8);
            long o2 = interleaveOdd(s4, s5, byteMask, 8);
            long o3 = interleaveOdd(s6, s7, byteMask, 8);
            long low0 = interleaveEven(e0, e1, shortMask, 16);
            long low1 = interleaveEven(o0, o1, shortMask, 16);
            long low2 = interleaveOdd(e0, e1, shortMask, 16);
            long low3 = interleaveOdd(o0, o1, shortMask, 16);
            long high0 = interleaveEven(e2, e3, shortMask, 16);
            long high1 = interleaveEven(o2, o3, shortMask, 16);
            long high2 = interleaveOdd(e2, e3, shortMask, 16);
            long high3 = interleaveOdd(o2, o3, shortMask, 16);
            long outputAddress = valuesAddress + (long) i * width;
            Memory.writeLong(outputAddress, 0, interleaveEven(low0, high0, intMask, 32));
            Memory.writeLong(outputAddress, width, interleaveEven(low1, high1, intMask, 32));
            Memory.writeLong(outputAddress, 2 * width, interleaveEven(low2, high2, intMask, 32));
            Memory.writeLong(outputAddress, 3 * width, interleaveEven(low3, high3, intMask, 32));
            Memory.writeLong(outputAddress, 4 * width, interleaveOdd(low0, high0, intMask, 32));
            Memory.writeLong(outputAddress, 5 * width, interleaveOdd(low1, high1, intMask, 32));
            Memory.writeLong(outputAddress, 6 * width, interleaveOdd(low2, high2, intMask, 32));
            Memory.writeLong(outputAddress, 7 * width, interleaveOdd(low3, high3, intMask, 32));
        }
    }
}
