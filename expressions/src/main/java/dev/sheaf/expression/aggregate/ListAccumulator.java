package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.ListSorter;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import java.util.stream.IntStream;

/** The accumulator of {@code list}. An entry is a key of 16 bytes, a byte that is 0 for null, and the value. */
final class ListAccumulator implements Accumulator {
    private static final int VALIDITY_OFFSET = 16;
    private static final int VALUE_OFFSET = 17;

    private final ValueState valueState;
    private final Type keyType;
    private final PhysicalType physicalType;
    private final int width;
    private final ChunkedListState entries;

    ListAccumulator(Type type, Type keyType) {
        this.keyType = keyType;
        valueState = new ValueState(type);
        physicalType = type.layout().isNested() ? PhysicalType.STRING : type.layout();
        width = Math.max(physicalType.getWidth(), 1);
        entries = new ChunkedListState(VALUE_OFFSET + width);
    }

    @Override
    public int getStateBytes() {
        return ChunkedListState.STATE_BYTES;
    }

    @Override
    public boolean ignoresNulls() {
        return false;
    }

    @Override
    public boolean isHolistic() {
        return true;
    }

    private static void copy128Bits(long sourceAddress, int sourceIndex, long targetAddress, int targetIndex) {
        Int128.set(
                targetAddress,
                targetIndex,
                Int128.getLow(sourceAddress, sourceIndex),
                Int128.getHigh(sourceAddress, sourceIndex));
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long keysAddress = arguments.getLast().valuesAddress();
        boolean hasStringKeys = keyType.layout() == PhysicalType.STRING;
        try (ArenaAllocator scratch = stateArena.getAllocator().region()) {
            Column.Flat column = valueState.encode(arguments.getFirst(), rowCount, scratch);
            long valuesAddress = column.valuesAddress();
            for (int i = 0; i < rowCount; i++) {
                long entryAddress =
                        entries.allocateEntry(states.getAddress(Memory.getInt(groupIdsAddress, i)), stateArena);
                copy128Bits(keysAddress, i, entryAddress, 0);
                Memory.setByte(entryAddress, VALIDITY_OFFSET, (byte)
                        (column.mayHaveNulls() ? Bitmaps.getBit(column.validityAddress(), i) : 1));
                if (width == 16) {
                    copy128Bits(valuesAddress, i, entryAddress + VALUE_OFFSET, 0);
                } else {
                    Memory.setInteger(
                            entryAddress + VALUE_OFFSET,
                            0,
                            width,
                            physicalType == PhysicalType.BIT
                                    ? Bitmaps.getBit(valuesAddress, i)
                                    : Memory.getInteger(valuesAddress, i, width));
                }
                if (hasStringKeys) {
                    StringViews.retain(entryAddress, 0, stateArena);
                }
                if (physicalType == PhysicalType.STRING) {
                    StringViews.retain(entryAddress + VALUE_OFFSET, 0, stateArena);
                }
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
        ChunkedListState.merge(targetStates, targetIndexesAddress, sourceStates, sourceIndexesAddress, stateCount);
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        int elementCount = Columns.checkRowCount(IntStream.range(0, stateCount)
                .mapToLong(i -> ChunkedListState.getEntryCount(states.getAddress(i)))
                .sum());
        long rangesAddress = arena.allocate(8L * stateCount);
        long keysAddress = arena.allocate(16L * elementCount);
        long valuesAddress = arena.allocate(physicalType.getByteCount(elementCount));
        long validityAddress = Bitmaps.allocateFilled(elementCount, true, arena);
        for (int i = 0, start = 0; i < stateCount; start += ListColumns.getLength(rangesAddress, i++)) {
            entries.prefetch(states, i, stateCount);
            ListColumns.set(rangesAddress, i, start, (int) ChunkedListState.getEntryCount(states.getAddress(i)));
            int lastIndex = start + ListColumns.getLength(rangesAddress, i) - 1;
            entries.forEach(states.getAddress(i), (chunkAddress, entryCount, newerCount) -> {
                arena.getAllocator().checkCancelled();
                unpackEntries(
                        chunkAddress, entryCount, lastIndex - newerCount, keysAddress, valuesAddress, validityAddress);
            });
        }
        Column.Flat lists = new Column.Flat(
                PhysicalType.LIST,
                rangesAddress,
                states.computeNonZeroBitmap(0, stateCount, arena),
                List.of(valueState.decode(valuesAddress, validityAddress, elementCount, arena)));
        return new ListSorter(
                        lists,
                        stateCount,
                        keyType,
                        new Column.Flat(keyType.layout(), keysAddress, 0),
                        false,
                        false,
                        arena)
                .getSortedLists();
    }

    /** Writes a chunk's entries to descending indexes, starting at {@code lastIndex}. */
    private void unpackEntries(
            long chunkAddress,
            int entryCount,
            int lastIndex,
            long keysAddress,
            long valuesAddress,
            long validityAddress) {
        for (int i = 0; i < entryCount; i++) {
            long entryAddress = chunkAddress + (long) i * (VALUE_OFFSET + width);
            copy128Bits(entryAddress, 0, keysAddress, lastIndex - i);
            if (width == 16) {
                copy128Bits(entryAddress + VALUE_OFFSET, 0, valuesAddress, lastIndex - i);
            } else if (physicalType == PhysicalType.BIT) {
                Bitmaps.copy(entryAddress + VALUE_OFFSET, 0, valuesAddress, lastIndex - i, 1);
            } else {
                Memory.setInteger(
                        valuesAddress, lastIndex - i, width, Memory.getInteger(entryAddress + VALUE_OFFSET, 0, width));
            }
            if (Memory.getByte(entryAddress, VALIDITY_OFFSET) == 0) {
                Bitmaps.clear(validityAddress, lastIndex - i);
            }
        }
    }
}
