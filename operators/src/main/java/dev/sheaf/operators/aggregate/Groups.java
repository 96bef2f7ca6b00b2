package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.key.KeyFormat;

/** The keys and states of the groups that an {@link AggregateStrategy} has found. They are numbered from 1. */
public final class Groups {
    private final KeyFormat keyFormat;
    private final int stride;
    private final ArenaAllocator heap;
    private Buffer rowBuffer;
    private int size;

    Groups(KeyFormat keyFormat, int stride, Allocator allocator) {
        this.keyFormat = keyFormat;
        this.stride = stride;
        heap = allocator.region();
        rowBuffer = allocator.allocateZeroed(stride);
    }

    public int size() {
        return size;
    }

    public int keyBytes() {
        return 8 * keyFormat.wordCount();
    }

    /** Whether the group has the key at this address. */
    public boolean has(int group, long keyAddress) {
        return keyFormat.equal(getRowAddress(group), keyAddress);
    }

    public long hash(int group) {
        return keyFormat.hash(getRowAddress(group));
    }

    /** Adds a group for the key at {@code keyAddress}, and returns its ID. */
    public int add(long keyAddress) {
        long rowAddress = getRowAddress(++size);
        for (int word = 0; word < keyFormat.wordCount(); word++) {
            Memory.setLong(rowAddress, word, Memory.getLong(keyAddress, word));
        }
        keyFormat.retainStrings(rowAddress, heap);
        return size;
    }

    /** Reserves capacity for {@code additionalCount} groups, with zeroed states. */
    void reserve(int additionalCount) {
        long usedBytes = (size + 1L) * stride;
        rowBuffer = rowBuffer.ensureCapacity(
                (Columns.checkRowCount((long) size + additionalCount) + 1L) * stride, usedBytes);
        Memory.fill(rowBuffer.getAddress() + usedBytes, (long) additionalCount * stride, 0);
    }

    long getRowAddress(int group) {
        return rowBuffer.getAddress() + (long) group * stride;
    }
}
