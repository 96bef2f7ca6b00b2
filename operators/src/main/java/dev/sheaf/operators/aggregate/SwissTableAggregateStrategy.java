package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;

/** A Swiss table: a bucket has eight groups and a word with seven bits of each one's hash, which are compared at once. */
public final class SwissTableAggregateStrategy implements AggregateStrategy {
    @Override
    public String name() {
        return "swiss";
    }

    @Override
    public Finder open(Groups groups, Allocator allocator) {
        return new SwissTable(groups, allocator);
    }

    /** The top bit of a tag marks its slot as occupied. Slots fill from the lowest byte up. */
    private static final class SwissTable implements Finder {
        private static final long LOW_BITS = 0x0101_0101_0101_0101L;
        private static final long TOP_BITS = 0x8080_8080_8080_8080L;
        private static final int BUCKET_BYTES = 8 + 8 * 4;
        private static final int MAX_GROUPS_PER_BUCKET = 6;

        private final Groups groups;
        private Buffer buckets;
        private int mask;

        SwissTable(Groups groups, Allocator allocator) {
            this.groups = groups;
            buckets = allocator.allocateZeroed(BUCKET_BYTES);
        }

        @Override
        public void find(long keysAddress, long hashesAddress, int count, long outputAddress) {
            reserve(groups.size() + count);
            for (int i = 0; i < count; i++) {
                Memory.setInt(
                        outputAddress,
                        i,
                        find(keysAddress + (long) i * groups.keyBytes(), Memory.getLong(hashesAddress, i)));
            }
        }

        private long getBucketAddress(long hash, int probeDistance) {
            return buckets.getAddress() + (long) BUCKET_BYTES * (((int) (hash >>> 32) + probeDistance) & mask);
        }

        private static long computeTag(long hash) {
            return (hash >>> 24 & 0x7F) | 0x80;
        }

        private int find(long keyAddress, long hash) {
            for (int probeDistance = 0; ; probeDistance++) {
                long bucketAddress = getBucketAddress(hash, probeDistance);
                long tags = Memory.getLong(bucketAddress, 0);
                long differences = tags ^ computeTag(hash) * LOW_BITS;
                for (long matchBits = (differences - LOW_BITS) & ~differences & TOP_BITS;
                        matchBits != 0;
                        matchBits &= matchBits - 1) {
                    int group = Memory.getInt(bucketAddress + 8, Long.numberOfTrailingZeros(matchBits) >>> 3);
                    if (groups.has(group, keyAddress)) {
                        return group;
                    }
                }
                if (tags >= 0) {
                    return insert(bucketAddress, hash, groups.add(keyAddress));
                }
            }
        }

        private static int insert(long bucketAddress, long hash, int group) {
            long tags = Memory.getLong(bucketAddress, 0);
            int slot = Long.bitCount(tags & TOP_BITS);
            Memory.setLong(bucketAddress, 0, tags | computeTag(hash) << (8 * slot));
            Memory.setInt(bucketAddress + 8, slot, group);
            return group;
        }

        private void reserve(int requiredCount) {
            if (requiredCount <= MAX_GROUPS_PER_BUCKET * (mask + 1L)) {
                return;
            }
            mask = 2 * Integer.highestOneBit(requiredCount / MAX_GROUPS_PER_BUCKET) - 1;
            buckets = buckets.ensureCapacity(BUCKET_BYTES * (mask + 1L), 0);
            Memory.fill(buckets.getAddress(), BUCKET_BYTES * (mask + 1L), 0);
            for (int group = 1; group <= groups.size(); group++) {
                long hash = groups.hash(group);
                int probeDistance = 0;
                while (Memory.getLong(getBucketAddress(hash, probeDistance), 0) < 0) {
                    probeDistance++;
                }
                insert(getBucketAddress(hash, probeDistance), hash, group);
            }
        }
    }
}
