package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.Memory;

/** Appends runs of bits to a bitmap, from bit 0. It may write one word into the padding. */
public final class BitmapWriter {
    private final long bitmapAddress;
    private long pendingWord;
    private int bitCount;

    public BitmapWriter(long bitmapAddress) {
        this.bitmapAddress = bitmapAddress;
    }

    /** Appends the low {@code count} bits of {@code word}, whose other bits must be zero. */
    public void append(long word, int count) {
        pendingWord |= word << bitCount;
        if ((bitCount & 63) + count >= 64) {
            Memory.setLong(bitmapAddress, bitCount >>> 6, pendingWord);
            pendingWord = word >>> 1 >>> ~bitCount;
        }
        bitCount += count;
    }

    /** Flushes the last word and returns the bitmap's address. */
    public long finish() {
        Memory.setLong(bitmapAddress, bitCount >>> 6, pendingWord);
        return bitmapAddress;
    }
}
