package dev.sheaf.connector.file.json;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/** Caches the bytes that last preceded a member's value: a brace or comma, the key, a colon, and any spaces. */
final class KeyPrefixCache {
    private static final int MAX_BYTES = 64;

    private final long bytesAddress;
    private int length = Integer.MAX_VALUE;
    private long firstMask;
    private long secondMask;

    KeyPrefixCache(ArenaAllocator scanArena) {
        bytesAddress = scanArena.allocate(MAX_BYTES);
    }

    /** Returns {@code Integer.MAX_VALUE} if nothing is cached. */
    int getLength() {
        return length;
    }

    /** Caches the text, or clears the cache if {@code byteCount} is 0 or exceeds {@link #MAX_BYTES}. */
    void set(long textAddress, int byteCount) {
        length = byteCount == 0 || byteCount > MAX_BYTES ? Integer.MAX_VALUE : byteCount;
        if (length == byteCount) {
            Memory.copyPadded(textAddress, bytesAddress, byteCount);
            firstMask = StringViews.getLowBytesMask(Math.min(byteCount, 8));
            secondMask = StringViews.getLowBytesMask(Math.clamp(byteCount - 8L, 0, 8));
        }
    }

    boolean matchesAt(long textAddress) {
        long first = (Memory.getLong(textAddress, 0) ^ Memory.getLong(bytesAddress, 0)) & firstMask;
        long second = (Memory.getLong(textAddress, 1) ^ Memory.getLong(bytesAddress, 1)) & secondMask;
        return (first | second) == 0
                && (length <= 16 || StringViews.equalBytes(textAddress + 16, bytesAddress + 16, length - 16));
    }
}
