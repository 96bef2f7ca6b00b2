package dev.sheaf.operators.window;

import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.util.List;

/** For each distinct value in a range of rows, the ascending list of the rows that have it. */
final class ValueOccurrences {
    /** The list of value {@code v} is at the indexes from {@code offsets[v]} up to {@code offsets[v + 1]}. */
    private final long offsetsAddress;

    private final long rowsAddress;

    /** @param valueIdsAddress for each row from {@code startRow} up to {@code endRow}, an integer below {@code valueCount} */
    ValueOccurrences(long valueIdsAddress, int startRow, int endRow, int valueCount, ArenaAllocator arena) {
        int rowCount = endRow - startRow;
        offsetsAddress = arena.allocateZeroed(4 * (valueCount + 1L));
        rowsAddress = SelectionVectors.allocate(rowCount, arena);
        // A counting sort: offsets become the lists' ends, and filling backward moves them to the starts.
        for (int index = 0; index < rowCount; index++) {
            addToOffset(Memory.getInt(valueIdsAddress, index), 1);
        }
        for (int valueId = 1; valueId <= valueCount; valueId++) {
            addToOffset(valueId, Memory.getInt(offsetsAddress, valueId - 1));
        }
        for (int index = rowCount - 1; index >= 0; index--) {
            Memory.setInt(rowsAddress, addToOffset(Memory.getInt(valueIdsAddress, index), -1), startRow + index);
        }
    }

    private int addToOffset(int valueId, int delta) {
        int offset = Memory.getInt(offsetsAddress, valueId) + delta;
        Memory.setInt(offsetsAddress, valueId, offset);
        return offset;
    }

    /** The first row with the value in the frame at {@code frameIndex}, or {@link Integer#MAX_VALUE}. The runs are ascending. */
    int findFirstRow(int valueId, List<FrameBoundsCalculator.FrameRange> frameRanges, int frameIndex) {
        int listEnd = Memory.getInt(offsetsAddress, valueId + 1);
        for (FrameBoundsCalculator.FrameRange range : frameRanges) {
            int low = Memory.getInt(offsetsAddress, valueId);
            for (int high = listEnd; low < high; ) {
                int middle = (low + high) >>> 1;
                if (Memory.getInt(rowsAddress, middle) < range.getStart(frameIndex)) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            if (low < listEnd && Memory.getInt(rowsAddress, low) < range.getEnd(frameIndex)) {
                return Memory.getInt(rowsAddress, low);
            }
        }
        return Integer.MAX_VALUE;
    }
}
