package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.Type;
import java.math.BigInteger;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A chained hash table over the key columns of a {@link ColumnBlock}, built on first use. It takes 6 to 8 bytes per row.
 * Keys are in the representation of {@link ScalarValues}. Thread-safe.
 */
final class BlockHashIndex {
    /** Up to this row count, a linear search is used and no hash table is built. */
    private static final int MAX_LINEAR_ROW_COUNT = 16;

    /** Building the hash table costs about as much as this many vectorized scans. */
    private static final int SCANS_BEFORE_BUILD = 32;

    private final List<Type> types;
    private final Batch keys;
    private final Allocator allocator;
    private final int bucketCount;
    private final AtomicInteger scanCount = new AtomicInteger();

    /** 32-bit entries: the first row of each bucket, then each row's successor. -1 ends a chain. 0 until built. */
    private volatile long tableAddress;

    BlockHashIndex(List<Type> types, Batch keys, Allocator allocator) {
        this.types = types;
        this.keys = keys;
        this.allocator = allocator;
        bucketCount = Integer.highestOneBit(keys.rowCount());
    }

    /** Records that a scan could use this index, and returns whether it should. A scan does not fail for lack of memory to build it. */
    boolean prepareForScan() {
        if (tableAddress != 0 || keys.rowCount() <= MAX_LINEAR_ROW_COUNT) {
            return true;
        }
        if (scanCount.incrementAndGet() <= SCANS_BEFORE_BUILD) {
            return false;
        }
        try {
            buildTable();
            return true;
        } catch (SheafException e) {
            if (e.code() != SheafException.Code.LIMIT) {
                throw e;
            }
            scanCount.set(0);
            return false;
        }
    }

    /** Passes each row that equals {@code key} to {@code visitor}. Stops and returns false when {@code visitor} returns false. */
    boolean visitMatches(List<?> key, IntPredicate visitor) {
        if (keys.rowCount() <= MAX_LINEAR_ROW_COUNT) {
            for (int row = 0; row < keys.rowCount(); row++) {
                if (isMatch(row, key) && !visitor.test(row)) {
                    return false;
                }
            }
            return true;
        }
        long address = tableAddress != 0 ? tableAddress : buildTable();
        for (int row = Memory.getInt(address, getBucket(addToHash(0, key)));
                row >= 0;
                row = Memory.getInt(address, bucketCount + row)) {
            if (isMatch(row, key) && !visitor.test(row)) {
                return false;
            }
        }
        return true;
    }

    private boolean isMatch(int row, List<?> key) {
        for (int c = 0; c < types.size(); c++) {
            if (ScalarValues.compare(ScalarValues.get(types.get(c), keys.getColumn(c), row), key.get(c)) != 0) {
                return false;
            }
        }
        return true;
    }

    private synchronized long buildTable() {
        if (tableAddress == 0) {
            long address =
                    allocator.allocate(4L * (bucketCount + keys.rowCount())).getAddress();
            Memory.fill(address, 4L * bucketCount, -1);
            for (int row = 0; row < keys.rowCount(); row++) {
                long hash = 0;
                boolean hasNull = false;
                for (int c = 0; c < types.size(); c++) {
                    Object value = ScalarValues.get(types.get(c), keys.getColumn(c), row);
                    hasNull |= value == null;
                    hash = addToHash(hash, value);
                }
                if (!hasNull) {
                    int bucket = getBucket(hash);
                    Memory.setInt(address, bucketCount + row, Memory.getInt(address, bucket));
                    Memory.setInt(address, bucket, row);
                }
            }
            tableAddress = address;
        }
        return tableAddress;
    }

    private int getBucket(long hash) {
        return (int) (hash >>> 32) & (bucketCount - 1);
    }

    /** Values that {@link ScalarValues#compare} finds equal give equal hashes. */
    private static long addToHash(long seed, @Nullable Object value) {
        long hash = seed;
        switch (value) {
            case null -> hash = addWord(hash, -1);
            case Long integer -> hash = addWord(hash, integer);
            case Double doubleValue -> hash = addWord(hash, Double.doubleToLongBits(doubleValue + 0.0));
            case BigInteger integer ->
                hash = addWord(
                        addWord(hash, integer.longValue()),
                        integer.shiftRight(64).longValue());
            case Interval interval -> hash = addToHash(hash, interval.getTotalMicros());
            case ByteString bytes -> {
                for (byte byteValue : bytes.getBytes()) {
                    hash = (hash + byteValue + 1) * Hashes.FIRST_FACTOR;
                }
                hash = addWord(hash, bytes.getBytes().length);
            }
            case List<?> items -> {
                for (Object item : items) {
                    hash = addToHash(hash, item);
                }
            }
            default -> hash = addWord(hash, value.hashCode());
        }
        return hash;
    }

    private static long addWord(long hash, long word) {
        return Hashes.mix(hash + word + Hashes.SECOND_FACTOR);
    }
}
