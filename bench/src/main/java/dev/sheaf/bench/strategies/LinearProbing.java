package dev.sheaf.bench.strategies;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.aggregate.AggregateStrategy;
import dev.sheaf.operators.aggregate.Groups;

public final class LinearProbing implements AggregateStrategy {
    @Override
    public String name() {
        return "linear";
    }

    @Override
    public Finder open(Groups groups, Allocator allocator) {
        return new Finder() {
            private int[] slots = new int[1];

            @Override
            public void find(long keys, long hashes, int count, long out) {
                while (slots.length < 2L * (groups.size() + count)) {
                    grow();
                }
                for (int i = 0; i < count; i++) {
                    long key = keys + (long) i * groups.keyBytes();
                    int slot = first(Memory.getLong(hashes, i));
                    while (slots[slot] != 0 && !groups.has(slots[slot], key)) {
                        slot = (slot + 1) & (slots.length - 1);
                    }
                    if (slots[slot] == 0) {
                        slots[slot] = groups.add(key);
                    }
                    Memory.setInt(out, i, slots[slot]);
                }
            }

            private int first(long hash) {
                return (int) (hash >>> 32) & (slots.length - 1);
            }

            private void grow() {
                slots = new int[2 * slots.length];
                for (int group = 1; group <= groups.size(); group++) {
                    int slot = first(groups.hash(group));
                    while (slots[slot] != 0) {
                        slot = (slot + 1) & (slots.length - 1);
                    }
                    slots[slot] = group;
                }
            }
        };
    }
}
