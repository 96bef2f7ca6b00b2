package dev.sheaf.connector.file.text.simd;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import java.lang.invoke.MethodHandles;

/** Computes a bitmap of the bytes that equal either of two values. */
public abstract class SimdByteMatcher {
    private static final KernelSpecializer<Boolean, SimdByteMatcher> LOOPS =
            new KernelSpecializer<>(MethodHandles.lookup(), SimdByteMatcher.class, SimdByteMatcherTemplate.class);

    private final SimdWarmupThrottle warmupThrottle = new SimdWarmupThrottle();

    SimdByteMatcher() {}

    /** Writes one bitmap word for every 64 bytes. Processes an even number of leading words, and returns that count. */
    public static int match(long dataAddress, int wordCount, byte first, byte second, long bitmapAddress) {
        SimdByteMatcher loop = LOOPS.get(first != second);
        int bitmapBytes = loop.warmupThrottle.run(Long.BYTES * (wordCount & -2), allowedBytes -> {
            loop.run(dataAddress, allowedBytes / Long.BYTES, first, second, bitmapAddress);
            return allowedBytes;
        });
        return bitmapBytes / Long.BYTES;
    }

    abstract void run(long dataAddress, int wordCount, byte first, byte second, long bitmapAddress);
}
