package dev.sheaf.operators.key;

import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/**
 * The key properties that kernels specialize on. A key with strings starts with its hash, followed by the string views;
 * a key without strings is cheap to rehash. The JIT constant-folds a record's fields, so it can unroll these methods.
 */
public record KeyFormat(int wordCount, int stringCount) {
    /** Zero exactly if the keys at two addresses have the same bits, without a branch. Equal keys with long strings may not. */
    public long computeDifference(long leftAddress, long rightAddress) {
        long difference = 0;
        for (int w = 0; w < wordCount; w++) {
            difference |= Memory.getLong(leftAddress, w) ^ Memory.getLong(rightAddress, w);
        }
        return difference;
    }

    /** Whether over two thirds of a sample of the keys have a non-inline string. */
    public boolean hasMostlyLongStrings(long keysAddress, int count) {
        int sampleCount = Math.min(count, 16);
        int foundCount = 0;
        for (int i = 0; i < sampleCount && stringCount > 0; i++) {
            int maxLength = 0;
            for (int s = 0; s < stringCount; s++) {
                maxLength = Math.max(maxLength, StringViews.getLength(keysAddress + 8L * wordCount * i + 8, s));
            }
            foundCount += maxLength > StringViews.INLINE_BYTES ? 1 : 0;
        }
        return 3 * foundCount > 2 * sampleCount;
    }

    public boolean equal(long leftAddress, long rightAddress) {
        if (stringCount == 0) {
            return computeDifference(leftAddress, rightAddress) == 0;
        }
        if (Memory.getLong(leftAddress, 0) != Memory.getLong(rightAddress, 0)) {
            return false;
        }
        for (int s = 0; s < stringCount; s++) {
            if (!StringViews.equal(leftAddress + 8, s, rightAddress + 8, s)) {
                return false;
            }
        }
        for (int w = 1 + 2 * stringCount; w < wordCount; w++) {
            if (Memory.getLong(leftAddress, w) != Memory.getLong(rightAddress, w)) {
                return false;
            }
        }
        return true;
    }

    public long hash(long keyAddress) {
        if (stringCount > 0) {
            return Memory.getLong(keyAddress, 0);
        }
        long hash = Hashes.mix(Memory.getLong(keyAddress, 0));
        for (int w = 1; w < wordCount; w++) {
            hash = Hashes.mix(hash + Memory.getLong(keyAddress, w));
        }
        return hash;
    }

    /** Copies the key's long strings to {@code heap}. */
    public void retainStrings(long keyAddress, ArenaAllocator heap) {
        for (int s = 0; s < stringCount; s++) {
            StringViews.retain(keyAddress + 8, s, heap);
        }
    }
}
