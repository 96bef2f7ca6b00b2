package dev.sheaf.operators.join;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;

/**
 * Bucket chaining, as in Boncz et al., "MonetDB/X100": an array of heads, and a link for each row. One thread builds it.
 * A probe takes one step along all its chains in each pass, so that their cache misses overlap.
 */
public final class ChainedHashJoinStrategy implements JoinStrategy {
    @Override
    public String name() {
        return "chained";
    }

    @Override
    public KeyIndex index(Keys keys, ExecutionContext context, Allocator allocator) {
        return new ChainedKeyIndex(keys, allocator.region());
    }

    /** A key's rank is the first row that has it. A head or link is a row, or -1. */
    private static final class ChainedKeyIndex implements KeyIndex {
        private final KeyLayout keyLayout;
        private final int rowCount;
        private final int mask;
        private final long keysAddress;
        private final long headsAddress;
        private final long linksAddress;
        private final long rankOfRowsAddress;
        private boolean unique = true;

        ChainedKeyIndex(Keys buildKeys, ArenaAllocator arena) {
            keyLayout = buildKeys.layout();
            rowCount = buildKeys.rows();
            mask = (int) Math.min(Integer.MAX_VALUE, 4L * Integer.highestOneBit(rowCount | 1) - 1);
            keysAddress = keyLayout.encode(buildKeys.columns(), rowCount, arena);
            headsAddress = arena.allocate(4 * (mask + 1L));
            Memory.fill(headsAddress, 4 * (mask + 1L), -1);
            linksAddress = arena.allocate(4L * rowCount);
            rankOfRowsAddress = arena.allocate(4L * rowCount);
            for (int row = 0; row < rowCount; row++) {
                Memory.setInt(rankOfRowsAddress, row, Bitmaps.isValid(buildKeys.validity(), row) ? insert(row) : -1);
            }
        }

        private long getKeyAddress(long baseAddress, int row) {
            return baseAddress + (long) row * keyLayout.bytes();
        }

        private int getBucket(long hash) {
            return (int) (hash >>> 32) & mask;
        }

        private int insert(int row) {
            int bucket = getBucket(keyLayout.shape().hash(getKeyAddress(keysAddress, row)));
            for (int other = Memory.getInt(headsAddress, bucket);
                    other >= 0;
                    other = Memory.getInt(linksAddress, other)) {
                if (keyLayout.shape().equal(getKeyAddress(keysAddress, other), getKeyAddress(keysAddress, row))) {
                    unique = false;
                    return other;
                }
            }
            Memory.setInt(linksAddress, row, Memory.getInt(headsAddress, bucket));
            Memory.setInt(headsAddress, bucket, row);
            return row;
        }

        @Override
        public int ranks() {
            return rowCount;
        }

        @Override
        public boolean isUnique() {
            return unique;
        }

        @Override
        public long rankOfRows() {
            return unique ? 0 : rankOfRowsAddress;
        }

        @Override
        public int lookUp(
                List<Column.Flat> columns, int count, long hitsAddress, long ranksAddress, ArenaAllocator scratch) {
            long probesAddress = keyLayout.encode(List.copyOf(columns), count, scratch);
            long hashesAddress = keyLayout.hash(probesAddress, keyLayout.bytes(), count, scratch);
            int pendingCount = 0;
            for (int i = 0; i < count; i++) {
                int head = Memory.getInt(headsAddress, getBucket(Memory.getLong(hashesAddress, i)));
                Memory.setInt(ranksAddress, i, head);
                Memory.setInt(hitsAddress, pendingCount, i);
                pendingCount += ~head >>> 31;
            }
            while (pendingCount > 0) {
                pendingCount = advanceProbes(probesAddress, hitsAddress, pendingCount, ranksAddress);
            }
            return KeyIndex.compact(ranksAddress, count, hitsAddress);
        }

        /**
         * Advances each pending probe whose key does not match to the next link, and returns the number still pending.
         */
        private int advanceProbes(long probesAddress, long pendingAddress, int count, long candidateRowsAddress) {
            int remainingCount = 0;
            for (int p = 0; p < count; p++) {
                int probe = Memory.getInt(pendingAddress, p);
                int row = Memory.getInt(candidateRowsAddress, probe);
                if (!keyLayout.shape().equal(getKeyAddress(keysAddress, row), getKeyAddress(probesAddress, probe))) {
                    int next = Memory.getInt(linksAddress, row);
                    Memory.setInt(candidateRowsAddress, probe, next);
                    Memory.setInt(pendingAddress, remainingCount, probe);
                    remainingCount += ~next >>> 31;
                }
            }
            return remainingCount;
        }
    }
}
