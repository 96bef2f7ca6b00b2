package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.sort.ListSorter;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Counts values in a hash table for each state, with linear probing. The state is the table's size, address and
 * capacity. A slot is a count, which is 0 if the slot is free, and then the value: a word, or 16 bytes for a wider type.
 */
record FrequencyAccumulator(ValueState valueState, boolean computesEntropy) implements Accumulator {
    private static final int TABLE_INDEX = 1;
    private static final int CAPACITY_INDEX = 2;
    private static final int INITIAL_CAPACITY = 4;

    /** From this capacity on, tables are assumed to exceed the CPU cache. */
    private static final int MIN_PREFETCH_CAPACITY = 4096;

    @Override
    public int getStateBytes() {
        return 24;
    }

    @Override
    public boolean isHolistic() {
        return true;
    }

    @Override
    public boolean canShareStates(Accumulator other) {
        return other instanceof FrequencyAccumulator;
    }

    private boolean isWide() {
        return valueState.isString() || valueState.type().layout().getWidth() == 16;
    }

    private int getSlotBytes() {
        return isWide() ? 24 : 16;
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        try (ArenaAllocator scratch = stateArena.getAllocator().region()) {
            Column.Flat values = valueState.encode(arguments.getFirst(), rowCount, scratch);
            PhysicalType layout = values.layout();
            long valuesAddress = values.valuesAddress();
            boolean isWide = isWide();
            if (!isWide
                    && rowCount > 0
                    && Memory.getLong(states.getAddress(Memory.getInt(groupIdsAddress, 0)), CAPACITY_INDEX)
                            >= MIN_PREFETCH_CAPACITY) {
                prefetchSlots(states, groupIdsAddress, layout, valuesAddress, rowCount);
            }
            for (int i = 0, width = layout.getWidth(); i < rowCount; i++) {
                long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
                if (isWide) {
                    addWide(stateAddress, valuesAddress + 16L * i, 1, true, stateArena);
                } else {
                    addWord(stateAddress, NumericTypes.toSortableLong(layout, width, valuesAddress, i), 1, stateArena);
                }
            }
        }
    }

    /** Loads each row's first slot. No branch depends on a slot, so the cache misses overlap. */
    @NoInline
    private static void prefetchSlots(
            StateVector states, long groupIdsAddress, PhysicalType layout, long valuesAddress, int rowCount) {
        for (int i = 0, width = layout.getWidth(); i < rowCount; i++) {
            long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
            long capacity = Memory.getLong(stateAddress, CAPACITY_INDEX);
            if (capacity > 0) {
                long slot = Hashes.mix(NumericTypes.toSortableLong(layout, width, valuesAddress, i)) & (capacity - 1);
                Memory.touch(Memory.getLong(stateAddress, TABLE_INDEX) + 16 * slot, 1);
            }
        }
    }

    private void addWord(long stateAddress, long word, long count, ArenaAllocator stateArena) {
        long mask = reserveSlot(stateAddress, stateArena) - 1;
        long tableAddress = Memory.getLong(stateAddress, TABLE_INDEX);
        for (long slot = Hashes.mix(word); ; slot++) {
            long slotAddress = tableAddress + 16 * (slot & mask);
            long previousCount = Memory.getLong(slotAddress, 0);
            if (previousCount == 0) {
                Memory.setLong(slotAddress, 1, word);
                Memory.setLong(stateAddress, 0, Memory.getLong(stateAddress, 0) + 1);
            } else if (Memory.getLong(slotAddress, 1) != word) {
                continue;
            }
            Memory.setLong(slotAddress, 0, previousCount + count);
            return;
        }
    }

    /** @param retainsString whether a new string must be copied to {@code stateArena} */
    private void addWide(
            long stateAddress, long valueAddress, long count, boolean retainsString, ArenaAllocator stateArena) {
        long mask = reserveSlot(stateAddress, stateArena) - 1;
        long tableAddress = Memory.getLong(stateAddress, TABLE_INDEX);
        long low = Int128.getLow(valueAddress, 0);
        long high = Int128.getHigh(valueAddress, 0);
        boolean isString = valueState.isString();
        for (long slot = isString ? Hashes.hashString(0, valueAddress) : Hashes.mix(low ^ Hashes.mix(high)); ; slot++) {
            long slotAddress = tableAddress + 24 * (slot & mask);
            long previousCount = Memory.getLong(slotAddress, 0);
            if (previousCount == 0) {
                Int128.set(slotAddress + 8, 0, low, high);
                if (isString && retainsString) {
                    StringViews.retain(slotAddress + 8, 0, stateArena);
                }
                Memory.setLong(stateAddress, 0, Memory.getLong(stateAddress, 0) + 1);
            } else if (isString
                    ? !StringViews.equal(slotAddress + 8, 0, valueAddress, 0)
                    : Memory.getLong(slotAddress, 1) != low || Memory.getLong(slotAddress, 2) != high) {
                continue;
            }
            Memory.setLong(slotAddress, 0, previousCount + count);
            return;
        }
    }

    /** Keeps the table at most half full after one more insertion, and returns its capacity. */
    private long reserveSlot(long stateAddress, ArenaAllocator stateArena) {
        if (2 * Memory.getLong(stateAddress, 0) >= Memory.getLong(stateAddress, CAPACITY_INDEX)) {
            resize(
                    stateAddress,
                    Math.max(2 * Memory.getLong(stateAddress, CAPACITY_INDEX), INITIAL_CAPACITY),
                    stateArena);
        }
        return Memory.getLong(stateAddress, CAPACITY_INDEX);
    }

    private void resize(long stateAddress, long capacity, ArenaAllocator stateArena) {
        long oldTableAddress = Memory.getLong(stateAddress, TABLE_INDEX);
        long oldCapacity = Memory.getLong(stateAddress, CAPACITY_INDEX);
        long tableAddress = stateArena.allocatePacked(capacity * getSlotBytes());
        Memory.fill(tableAddress, capacity * getSlotBytes(), 0);
        Int128.set(stateAddress, 0, 0, tableAddress);
        Memory.setLong(stateAddress, CAPACITY_INDEX, capacity);
        addSlots(stateAddress, oldTableAddress, oldCapacity, false, stateArena);
    }

    private void addSlots(
            long stateAddress, long tableAddress, long capacity, boolean retainsStrings, ArenaAllocator stateArena) {
        for (long slot = 0; slot < capacity; slot++) {
            QueryScope.checkCancelledAt((int) slot);
            long slotAddress = tableAddress + slot * getSlotBytes();
            long count = Memory.getLong(slotAddress, 0);
            if (count != 0 && isWide()) {
                addWide(stateAddress, slotAddress + 8, count, retainsStrings, stateArena);
            } else if (count != 0) {
                addWord(stateAddress, Memory.getLong(slotAddress, 1), count, stateArena);
            }
        }
    }

    @Override
    public void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount,
            ArenaAllocator stateArena) {
        for (int i = 0; i < stateCount; i++) {
            long targetAddress = targetStates.getAddress(Memory.getInt(targetIndexesAddress, i));
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            // The source table is never adopted, as a window merges a state many times.
            // Values arrive in the order of their hashes, which would form long clusters in a table that is too small.
            long sourceCapacity = Memory.getLong(sourceAddress, CAPACITY_INDEX);
            long maxSize = Memory.getLong(targetAddress, 0) + Memory.getLong(sourceAddress, 0);
            if (sourceCapacity > Memory.getLong(targetAddress, CAPACITY_INDEX)
                    || 4 * maxSize > 3 * Memory.getLong(targetAddress, CAPACITY_INDEX)) {
                resize(targetAddress, 2 * Long.highestOneBit(2 * maxSize - 1), stateArena);
            }
            addSlots(targetAddress, Memory.getLong(sourceAddress, TABLE_INDEX), sourceCapacity, false, stateArena);
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        return computesEntropy ? computeEntropies(states, stateCount, arena) : buildMaps(states, stateCount, arena);
    }

    private Column.Flat computeEntropies(StateVector states, int stateCount, ArenaAllocator arena) {
        long resultsAddress = arena.allocateZeroed(8L * stateCount);
        for (int i = 0; i < stateCount; i++) {
            long stateAddress = states.getAddress(i);
            double total = 0;
            double weightedLogs = 0;
            for (long slot = 0; slot < Memory.getLong(stateAddress, CAPACITY_INDEX); slot++) {
                double count = Memory.getLong(Memory.getLong(stateAddress, TABLE_INDEX) + slot * getSlotBytes(), 0);
                total += count;
                weightedLogs += count > 1 ? count * Math.log(count) : 0;
            }
            if (Memory.getLong(stateAddress, 0) > 1) {
                Memory.setDouble(resultsAddress, i, (Math.log(total) - weightedLogs / total) / Math.log(2));
            }
        }
        return new Column.Flat(PhysicalType.F64, resultsAddress, 0);
    }

    private Column.Flat buildMaps(StateVector states, int stateCount, ArenaAllocator arena) {
        int entryCount = Columns.checkRowCount(IntStream.range(0, stateCount)
                .mapToLong(i -> Memory.getLong(states.getAddress(i), 0))
                .sum());
        long rangesAddress = arena.allocate(8L * stateCount);
        long valuesAddress = arena.allocateZeroed(
                isWide() ? 16L * entryCount : valueState.type().layout().getByteCount(entryCount));
        long countsAddress = arena.allocate(16L * entryCount);
        for (int i = 0, entry = 0; i < stateCount; i++) {
            long stateAddress = states.getAddress(i);
            ListColumns.set(rangesAddress, i, entry, (int) Memory.getLong(stateAddress, 0));
            for (long slot = 0; slot < Memory.getLong(stateAddress, CAPACITY_INDEX); slot++) {
                long slotAddress = Memory.getLong(stateAddress, TABLE_INDEX) + slot * getSlotBytes();
                if (Memory.getLong(slotAddress, 0) != 0) {
                    Int128.set(countsAddress, entry, Memory.getLong(slotAddress, 0), 0);
                    copyValue(slotAddress, valuesAddress, entry++);
                }
            }
        }
        Column.Flat values =
                valueState.decode(valuesAddress, Bitmaps.allocateFilled(entryCount, true, arena), entryCount, arena);
        Column.Flat entries = new Column.Flat(
                PhysicalType.STRUCT, 0, 0, List.of(values, new Column.Flat(PhysicalType.I128, countsAddress, 0)));
        Column.Flat maps = new Column.Flat(
                PhysicalType.LIST, rangesAddress, states.computeNonZeroBitmap(0, stateCount, arena), List.of(entries));
        return new ListSorter(maps, stateCount, valueState.type(), values, false, false, arena).getSortedLists();
    }

    private void copyValue(long slotAddress, long valuesAddress, int index) {
        PhysicalType layout = valueState.type().layout();
        long word = Memory.getLong(slotAddress, 1);
        if (isWide()) {
            Int128.set(valuesAddress, index, word, Memory.getLong(slotAddress, 2));
        } else if (layout == PhysicalType.F64) {
            Memory.setDouble(valuesAddress, index, NumericTypes.fromSortableLong(word));
        } else if (layout == PhysicalType.F32) {
            Memory.setFloat(valuesAddress, index, (float) NumericTypes.fromSortableLong(word));
        } else if (layout == PhysicalType.BIT) {
            Bitmaps.copy(slotAddress + 8, 0, valuesAddress, index, 1);
        } else {
            Memory.setInteger(valuesAddress, index, layout.getWidth(), word);
        }
    }
}
