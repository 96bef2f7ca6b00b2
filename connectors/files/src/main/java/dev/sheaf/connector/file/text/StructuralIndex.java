package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.connector.file.text.simd.SimdByteMatcher;
import java.util.List;

/** One bitmap over a buffer for each byte class, as in Langdale and Lemire's "Parsing Gigabytes of JSON per Second". */
public final class StructuralIndex {
    private static final long ONES = 0x0101_0101_0101_0101L;

    private final List<String> byteClasses;
    private Buffer bitmaps;
    private int wordCount;
    private int firstWord;

    /** @param byteClasses each of one or two ASCII characters */
    public StructuralIndex(Allocator allocator, List<String> byteClasses) {
        this.byteClasses = byteClasses;
        bitmaps = allocator.allocate(0);
    }

    /** Returns the bitmap of {@code byteClass}, from the start of the block. The caller may overwrite it. */
    public long getBitmapAddress(int byteClass) {
        return bitmaps.getAddress() + 8 * ((long) byteClass * wordCount + firstWord);
    }

    /** Indexes an entire buffer, for byte classes that are rarely needed. */
    public void indexBuffer(long dataAddress, int byteCount) {
        reset(Bitmaps.getWordCount(byteCount));
        scan(dataAddress, 0, Bitmaps.getWordCount(byteCount));
    }

    /** Discards the bitmaps, and sizes them for a buffer of {@code bufferWords} words. */
    void reset(int bufferWords) {
        wordCount = bufferWords + 1;
        firstWord = 0;
        bitmaps = bitmaps.ensureCapacity(8L * wordCount * byteClasses.size(), 0);
    }

    void startAt(int word) {
        firstWord = word;
    }

    void scan(long bufferAddress, int fromWord, int toWord) {
        long dataAddress = bufferAddress + 64L * fromWord;
        int count = toWord - fromWord;
        for (int byteClass = 0; byteClass < byteClasses.size(); byteClass++) {
            String bytes = byteClasses.get(byteClass);
            byte first = (byte) bytes.charAt(0);
            byte second = (byte) bytes.charAt(bytes.length() - 1);
            long bitmapAddress = getBitmapAddress(byteClass) + 8L * fromWord;
            int simdWordCount = SimdSupport.shouldVectorize(8 * count)
                    ? SimdByteMatcher.match(dataAddress, count, first, second, bitmapAddress)
                    : 0;
            match(
                    dataAddress + 64L * simdWordCount,
                    8 * (count - simdWordCount),
                    first * ONES,
                    second * ONES,
                    bitmapAddress + 8L * simdWordCount);
        }
    }

    private static void match(long dataAddress, int groupCount, long first, long second, long bitmapAddress) {
        for (int group = 0; group < groupCount; group++) {
            long bytes = Memory.getLong(dataAddress, group);
            long low = bytes & 0x7F * ONES;
            long mismatchBits = (((low ^ first) + 0x7F * ONES) & ((low ^ second) + 0x7F * ONES)) | bytes;
            Memory.setByte(
                    bitmapAddress, group, (byte) (((~mismatchBits & (ONES << 7)) * 0x0002_0408_1020_4081L) >>> 56));
        }
    }

    /**
     * Returns the prefix XOR of {@code quotes}: bits are set from each opening quote up to, but excluding, the closing
     * one.
     */
    public static long computePrefixXor(long quotes) {
        long parity = quotes;
        for (int shift = 1; shift < 64; shift *= 2) {
            parity ^= parity << shift;
        }
        return parity;
    }

    /**
     * Returns the escape characters of a word that are not themselves escaped. {@code carry} is 1 if the first byte is
     * escaped.
     */
    public static long findActiveEscapes(long escapes, long carry) {
        long active = 0;
        for (long remainingBits = escapes & ~carry;
                remainingBits != 0;
                remainingBits &= ~(3 * Long.lowestOneBit(remainingBits))) {
            active |= Long.lowestOneBit(remainingBits);
        }
        return active;
    }
}
